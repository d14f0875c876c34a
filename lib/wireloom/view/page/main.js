// The controls and the side panel. Users' text enters the page only as text nodes.

const MAX_LISTED = 200;

function byId(id) {
  return document.getElementById(id);
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function short(number) {
  return String(Number(number.toPrecision(6)));
}

function paneName(index, count) {
  return count === 2 ? ["left", "right"][index] : `no. ${index + 1}`;
}

class Viewer {
  constructor(data) {
    this.scenes = data.scenes;
    this.design = new Design(data);
    this.state = {
      design: this.design, palette: data.palette, heat: 0, fullScale: 1,
      hidden: new Set(), found: [], selected: null, connections: null,
      net: null, path: null, colours: null,
    };
    const everything = this.scenes.map((scene) => scene.shown).reduce(hull);
    this.camera = new Camera(everything, () => this.redraw());
    this.panes = this.scenes.map((scene) => new Pane(scene, this.state, this.camera,
      (...where) => this.showStatus(...where), (...where) => this.select(this.nodeAt(...where))));
    byId("panes").append(...this.panes.map((pane) => pane.element));
    const columns = Math.ceil(Math.sqrt(this.panes.length));
    byId("panes").style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
    if (this.panes.length > 2) document.querySelector("aside").style.width = "480px";
    showFindings(this, "violations", "Violations");
    showFindings(this, "hotSpots", "Hot spots");
    showFindings(this, "paths", "Worst paths");
    if (data.modules.names.length > 1) new ModuleList(this, data.modules);
    this.showFigures();
    this.showLegend();
    this.addHeatControls(data.firstHeat);
    this.addViewControls();
    this.addSearch();
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      for (const pane of this.panes) pane.draw();
    });
  }

  nodeAt(pane, x, y) {
    const { hidden } = this.state;
    const kinds = [PORT, HARD, SOFT, CELL].filter((kind) => !hidden.has(KIND_STYLES[kind]));
    return this.design.nodeAt(pane.scene, x, y, 4 / pane.scale, kinds);
  }

  showStatus(pane, x, y) {
    const { scene } = pane;
    const digits = Math.min(Math.max(Math.ceil(Math.log10(pane.scale)) + 1, 0), 9);
    const parts = [`${x.toFixed(digits)}, ${y.toFixed(digits)} µm`];
    const heat = scene.heat[this.state.heat];
    if (heat && holds(heat.box, x, y)) {
      const index = (at, low, high, count) =>
        Math.min(Math.floor((at - low) / (high - low) * count), count - 1);
      const [x0, y0, x1, y1] = heat.box;
      const cell = index(y, y0, y1, heat.rows) * heat.columns + index(x, x0, x1, heat.columns);
      parts.push(`${heat.name} ${heat.values[cell].toFixed(3)}`);
    }
    const node = this.nodeAt(pane, x, y);
    if (node !== null) parts.push(this.design.nodes.name[node]);
    for (const { kind, box, label } of scene.regions) {
      if (label && holds(box, x, y) && (kind !== "halo" || node === null)) parts.push(label);
    }
    byId("status").textContent = parts.join(" · ");
  }

  showFigures() {
    const table = byId("figures"), { scenes } = this;
    const row = (tag, texts) => element("tr", {}, ...texts.map((text) => element(tag, {}, text)));
    const heads = scenes.map((_, i) => paneName(i, scenes.length));
    if (scenes.length > 1) table.append(row("th", ["", ...heads]));
    const figures = scenes.map((scene) => new Map(scene.figures));
    [...new Set(figures.flatMap((one) => [...one.keys()]))].forEach((label, i) => {
      const values = figures.map((one) => one.get(label) ?? "");
      table.appendChild(row("td", [label, ...values])).classList.toggle("total", i === 0);
    });
  }

  // Each entry switches its kind of thing on and off.
  showLegend() {
    const { scenes, state } = this;
    const legends = scenes.map((scene) => new Map(scene.legend));
    for (const style of new Set(legends.flatMap((legend) => [...legend.keys()]))) {
      const texts = new Set(legends.map((legend) => legend.get(style) ?? "none"));
      const id = `show-${style.replace(" ", "-")}`;
      const box = element("input", { type: "checkbox", checked: true, id });
      box.addEventListener("change", () => {
        state.hidden[box.checked ? "delete" : "add"](style);
        this.redraw();
      });
      byId("legend").append(element("label", {},
        box, element("span", { className: `key ${style}` }), [...texts].join(" | ")));
    }
  }

  addHeatControls(first) {
    const { scenes, state } = this, buttons = [...byId("heat").querySelectorAll("input")];
    const choose = (heat) => {
      // One scale for all panes, so that their colours compare.
      const fullScale = Math.max(...scenes.map((scene) => scene.heat[heat]?.fullScale ?? 1));
      Object.assign(state, { heat, fullScale });
      buttons[heat].checked = true;
      byId("scale").hidden = heat === 0;
      byId("full-scale").textContent = fullScale.toFixed(2);
      this.redraw();
    };
    byId("ramp").style.background = `linear-gradient(to right, ${state.palette.join()})`;
    buttons.forEach((button, heat) => {
      button.parentElement.hidden = heat > 0 && !scenes[0].heat[heat];
      button.addEventListener("change", () => choose(heat));
    });
    choose(first);
  }

  addViewControls() {
    const { camera } = this;
    const pan = (dx, dy) => () => {
      const step = 80 / this.panes[0].scale;
      camera.moveTo(camera.x + dx * step, camera.y + dy * step);
    };
    const actions = new Map([
      ["+", () => camera.zoomBy(2)], ["=", () => camera.zoomBy(2)], ["-", () => camera.zoomBy(0.5)],
      ["0", () => camera.frame(camera.everything)], ["/", () => byId("search").focus()],
      ["ArrowLeft", pan(-1, 0)], ["ArrowRight", pan(1, 0)], ["ArrowUp", pan(0, 1)],
      ["ArrowDown", pan(0, -1)], ["Escape", () => this.select(null)],
    ]);
    for (const [id, key] of [["zoom-in", "+"], ["zoom-out", "-"], ["fit", "0"]]) {
      byId(id).addEventListener("click", actions.get(key));
    }
    document.addEventListener("keydown", (event) => {
      const { key, target } = event;
      const taken =
        target.type === "search" || (target.type === "radio" && key.startsWith("Arrow"));
      if (taken || event.ctrlKey || event.metaKey || event.altKey || !actions.has(key)) return;
      event.preventDefault();
      actions.get(key)();
    });
  }

  addSearch() {
    const input = byId("search"), { design, state } = this;
    input.addEventListener("input", () => {
      const found = state.found = design.search(input.value);
      byId("results").replaceChildren(...input.value.trim() === "" ? [] : [
        element("p", {}, element("span", { className: "key found" }), `${found.length} found`),
        ...this.list(found, (node) => KIND_NOUNS[design.nodes.kind[node]]),
        ...this.netList(design.searchNets(input.value))]);
      this.redraw();
    });
    input.addEventListener("keydown", ({ key }) => {
      const { found, selected } = state;
      if (key !== "Enter" || found.length === 0) return;
      this.goTo(found[(found.indexOf(selected) + 1) % found.length]);
    });
  }

  // Buttons that go to the nodes.
  list(nodes, remarkOn) {
    return buttonList(nodes, (node) => [this.design.nodes.name[node], remarkOn(node)],
      (node) => this.goTo(node));
  }

  // Buttons that draw the nets.
  netList(nets) {
    const { name, start } = this.design.nets;
    if (name.length === 0 || nets.length === 0) return [];
    return [element("p", {}, `${nets.length} ${nets.length === 1 ? "net" : "nets"}`),
      ...buttonList(nets, (net) => [name[net], `${start[net + 1] - start[net]} pins`], (net) => {
        this.state.net = net;
        const pins = this.scenes.flatMap((scene) => this.design.pinsOf(scene, net));
        if (pins.length > 0) this.show(pins.map(([x, y]) => [x, y, x, y]).reduce(hull), 1.5);
      })];
  }

  // The box fills a part of the pane: one in `times` of its width or height.
  show(box, times) {
    const { width, height } = this.panes[0], closest = 60;
    const zoom = Camera.scaleFor(box, width, height) / times /
      Camera.scaleFor(this.camera.everything, width, height);
    this.camera.frame(box, Math.min(Math.max(zoom, 1), closest));
  }

  // Selects the node and shows it, in every pane, with some of its surroundings.
  goTo(node) {
    this.select(node);
    const boxes = this.scenes.map((scene) => this.design.box(scene, node)).filter(Boolean);
    if (boxes.length === 0) return;
    const { width, height } = this.panes[0], box = boxes.reduce(hull);
    const closeUp = Camera.scaleFor(boxes[0], width, height) / 6;
    const scale = Math.min(closeUp, Camera.scaleFor(box, width, height) / 1.2);
    const zoom = scale / Camera.scaleFor(this.camera.everything, width, height);
    this.camera.frame(box, Number.isFinite(zoom) ? Math.max(zoom, 1) : 8);
  }

  select(node) {
    const connections = node === null ? null : this.design.connections(node);
    Object.assign(this.state, { selected: node, connections, net: null });
    byId("selection").replaceChildren(...node === null ? [] : this.describe(node, connections));
    this.redraw();
  }

  describe(node, connections) {
    const { name, master, kind, width, height } = this.design.nodes;
    const size = kind[node] === PORT ? "" : `${short(width[node])} × ${short(height[node])} µm`;
    const parts = [element("h2", {}, name[node]),
      element("p", {}, [KIND_NOUNS[kind[node]], master[node], size].filter(Boolean).join(", "))];
    for (const scene of this.scenes) {
      const facts = scene.x[node] === null ? ["unplaced"] : [
        `at (${short(scene.x[node])}, ${short(scene.y[node])})`,
        kind[node] === HARD && ORIENTATIONS[scene.turn[node]],
        scene.fixed[node] && "fixed", scene.atFault[node] && "misplaced"];
      const whose = this.scenes.length > 1 ? `${scene.title}: ` : "";
      parts.push(element("p", {}, whose + facts.filter(Boolean).join(", ")));
    }
    for (const [style, verb] of [["drives", "drives"], ["driven", "is driven by"]]) {
      const { weights } = connections.sides[style];
      const heaviestFirst = [...weights.keys()].sort((a, b) => weights.get(b) - weights.get(a));
      const key = element("span", { className: `key ${style}` });
      parts.push(element("p", {}, key, `${verb} ${weights.size}`),
        ...this.list(heaviestFirst, (other) => `weight ${short(weights.get(other))}`));
    }
    return [...parts, ...this.netList(connections.nets)];
  }
}

function main() {
  const data = JSON.parse(byId("data").textContent);
  new Viewer(data);
  if (data.curves.length > 0) showCurves(data.curves);
}

