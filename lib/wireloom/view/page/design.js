// Questions about the data that page.cpp writes. A box is [x0, y0, x1, y1] in microns.

// These follow NodeKind and Orientation in the library.
const PORT = 0, HARD = 1, SOFT = 2, CELL = 4;
const KIND_STYLES = { [PORT]: "port", [HARD]: "hard", [SOFT]: "soft", [CELL]: "cell" };
const KIND_NOUNS = { [PORT]: "port", [HARD]: "hard macro", [SOFT]: "cluster", [CELL]: "cell" };
const ORIENTATIONS = ["N", "FN", "FS", "S", "FW", "W", "E", "FE"];

function turned([x, y], orientation) {
  if (orientation & 4) [x, y] = [y, x];
  return [orientation & 1 ? -x : x, orientation & 2 ? -y : y];
}

function hull(a, b) {
  return [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])];
}

function holds([x0, y0, x1, y1], x, y) {
  return x >= x0 && x <= x1 && y >= y0 && y <= y1;
}

class Design {
  constructor({ nodes, nets }) {
    this.nodes = nodes;
    this.nets = nets;
    this.ofKind = { [PORT]: [], [HARD]: [], [SOFT]: [], [CELL]: [] };
    nodes.kind.forEach((kind, node) => this.ofKind[kind].push(node));
  }

  // Null if the node is unplaced.
  box(scene, node) {
    const x = scene.x[node], y = scene.y[node];
    const dx = this.nodes.width[node] / 2, dy = this.nodes.height[node] / 2;
    return x === null ? null : [x - dx, y - dy, x + dx, y + dy];
  }

  terminalPosition(scene, terminal) {
    const [node, ...offset] = this.nets.terminals[terminal];
    if (scene.x[node] === null) return null;
    const [dx, dy] = offset.length > 0 ? turned(offset, scene.turn[node]) : [0, 0];
    return [scene.x[node] + dx, scene.y[node] + dy];
  }

  // The nodes whose names hold all the words, in any case: an exact name first, then macros.
  search(text) {
    const wanted = text.trim().toLowerCase();
    if (wanted === "") return [];
    const words = wanted.split(/\s+/);
    this.lowerNames ??= this.nodes.name.map((name) => name.toLowerCase());
    const matches = (node) => words.every((word) => this.lowerNames[node].includes(word));
    const found = [HARD, SOFT, PORT, CELL].flatMap((kind) => this.ofKind[kind].filter(matches));
    const inexact = (node) => this.lowerNames[node] !== wanted;
    return found.sort((a, b) => inexact(a) - inexact(b));
  }

  searchNets(text) {
    const wanted = text.trim().toLowerCase(), found = [];
    this.lowerNetNames ??= this.nets.name.map((name) => name.toLowerCase());
    this.lowerNetNames.forEach((name, net) => {
      if (wanted !== "" && name.includes(wanted)) found[name === wanted ? "unshift" : "push"](net);
    });
    return found;
  }

  // Those that are placed.
  pinsOf(scene, net) {
    const { start, members } = this.nets;
    return members.slice(start[net], start[net + 1])
      .map((terminal) => this.terminalPosition(scene, terminal)).filter(Boolean);
  }

  // The first of `kinds` that has a node there, and of those the one whose centre is nearest.
  // Ports are points, so they count within `reach`.
  nodeAt(scene, x, y, reach, kinds) {
    const { width, height } = this.nodes;
    for (const kind of kinds) {
      const margin = kind === PORT ? reach : 0;
      let best = null, least = Infinity;
      for (const node of this.ofKind[kind]) {
        if (scene.x[node] === null) continue;
        const dx = Math.abs(scene.x[node] - x), dy = Math.abs(scene.y[node] - y);
        if (dx > width[node] / 2 + margin || dy > height[node] / 2 + margin) continue;
        if (dx + dy < least) [best, least] = [node, dx + dy];
      }
      if (best !== null) return best;
    }
    return null;
  }

  // The wires from the node to its sinks and from its drivers, and the net weight to each of those.
  // Fellow sinks are left out, or a clock would connect everything.
  connections(node) {
    const { terminals, start, members, weight } = this.nets;
    const side = () => ({ wires: [], weights: new Map(), lastNet: new Map() });
    const result = { drives: side(), driven: side() }, nets = [];
    const add = ({ wires, weights, lastNet }, net, near, far) => {
      const other = terminals[far][0];
      if (other === node) return;
      wires.push([near, far]);
      if (lastNet.get(other) !== net) weights.set(other, (weights.get(other) ?? 0) + weight[net]);
      lastNet.set(other, net);
    };
    for (let net = 0; net < weight.length; ++net) {
      const driver = members[start[net]];
      for (let i = start[net]; i < start[net + 1]; ++i) {
        if (terminals[members[i]][0] === node && nets.at(-1) !== net) nets.push(net);
      }
      for (let i = start[net] + 1; i < start[net + 1]; ++i) {
        if (terminals[driver][0] === node) add(result.drives, net, driver, members[i]);
        else if (terminals[members[i]][0] === node) add(result.driven, net, members[i], driver);
      }
    }
    return { sides: result, nets };
  }
}

