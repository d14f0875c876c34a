// Draws one frame of one scene. A canvas, unlike SVG, stays quick with a flat netlist's cells.

const inks = new Map();

// How style.css draws the legend's key with these class names.
function inkOf(style) {
  if (!inks.has(style)) {
    const key = document.body.appendChild(element("span", { className: `key ${style}` }));
    const { backgroundColor, borderTopColor, borderTopWidth, borderTopStyle } =
      getComputedStyle(key);
    inks.set(style, {
      fillStyle: backgroundColor,
      strokeStyle: borderTopColor,
      lineWidth: parseFloat(borderTopWidth),
      dashes: borderTopStyle === "dashed" ? [5, 3] : [],
    });
    key.remove();
  }
  return inks.get(style);
}

const LAYER_COLOURS = ["#1f5fbf", "#c92a2a", "#0b7285", "#e8590c", "#9c36b5", "#5c4a00", "#d6006f",
  "#212529", "#5f3dc4", "#a68500"];

// "#rrggbb" as an opaque pixel of an ImageData, on a little-endian machine.
const pixelValues = new Map();
function pixelOf(colour) {
  if (!pixelValues.has(colour)) {
    const rgb = parseInt(colour.slice(1), 16);
    pixelValues.set(colour, 0xff << 24 | (rgb & 0xff) << 16 | rgb & 0xff00 | rgb >> 16);
  }
  return pixelValues.get(colour);
}

// A canvas whose pixels `fill` sets, row by row from the top.
function bitmap(width, height, fill) {
  const image = new ImageData(width, height), canvas = element("canvas", { width, height });
  fill(new Int32Array(image.data.buffer));
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

class Painter {
  constructor(pane) {
    this.pane = pane;
    this.scene = pane.scene;
    this.state = pane.state;
    this.design = pane.state.design;
    this.pen = pane.canvas.getContext("2d");
  }

  paint() {
    const { pen, pane, scene, state } = this;
    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, pane.width, pane.height);
    const heat = scene.heat[state.heat];
    if (heat) this.heat(heat);
    this.grid();
    for (const { kind, box } of scene.regions) {
      if (!state.hidden.has(kind)) this.box(box, kind, { filled: !heat && kind !== "core" });
    }
    pen.globalAlpha = heat ? 0.45 : 1;
    // Tiny cells would only muddy a map.
    const cells = this.design.ofKind[CELL];
    if (!state.hidden.has("cell") && !(heat && this.areTiny(cells))) this.cells(cells, "#62b690", state.colours);
    this.nodes(SOFT, !heat);
    pen.globalAlpha = 1;
    this.nodes(HARD, !heat);
    this.nodes(PORT, true);
    const foundCells = state.found.filter((node) => this.design.nodes.kind[node] === CELL);
    const inBitmap = this.areTiny(foundCells);
    if (inBitmap) this.cells(foundCells, "#00a5c4");
    for (const node of state.found) {
      if (!inBitmap || this.design.nodes.kind[node] !== CELL) this.mark(node, "found", !heat);
    }
    for (const [style, findings] of [["hot-spot", scene.hotSpots], ["violation", scene.violations]]) {
      if (state.hidden.has(style)) continue;
      for (const { points } of findings) this.box(points.flat(), style, { least: 6 });
    }
    const path = scene.paths.includes(state.path) ? state.path : scene.paths[0];
    if (path && !state.hidden.has("path") && state.net === null) this.path(path.points);
    if (state.net !== null) this.net(state.net);
    else if (state.selected !== null) this.selection();
    this.names();
  }

  use(style) {
    if (style === this.style) return;
    this.style = style;
    const { dashes, ...colours } = inkOf(style);
    Object.assign(this.pen, colours).setLineDash(dashes);
  }

  // [left, top, width, height] in pixels, at least `least` a side. It is cut to the pane and a
  // margin, since dashing a huge outline is slow. Null if nothing of it shows.
  pixels([x0, y0, x1, y1], least = 0) {
    const { pane } = this, margin = 4;
    const growX = Math.max(0, least - (x1 - x0) * pane.scale) / 2;
    const growY = Math.max(0, least - (y1 - y0) * pane.scale) / 2;
    const left = Math.max(pane.pixelX(x0) - growX, -margin);
    const top = Math.max(pane.pixelY(y1) - growY, -margin);
    const width = Math.min(pane.pixelX(x1) + growX, pane.width + margin) - left;
    const height = Math.min(pane.pixelY(y0) + growY, pane.height + margin) - top;
    return width < 0 || height < 0 ? null : [left, top, width, height];
  }

  box(box, style, { filled = true, least = 0 } = {}) {
    const rectangle = box && this.pixels(box, least);
    if (!rectangle) return;
    this.use(style);
    if (filled) this.pen.fillRect(...rectangle);
    this.pen.strokeRect(...rectangle);
  }

  mark(node, style, filled = true) {
    this.box(this.design.box(this.scene, node), style, { least: 5, filled });
  }

  heat(map) {
    const { pen, pane, state } = this, { columns, rows, values, box: [x0, y0, x1, y1] } = map;
    const darkest = state.palette.length - 1, perUnit = darkest / state.fullScale;
    map.bitmap ??= bitmap(columns, rows, (pixels) => values.forEach((value, cell) => {
      const row = rows - 1 - Math.floor(cell / columns);
      pixels[row * columns + cell % columns] =
        pixelOf(state.palette[Math.min(Math.round(value * perUnit), darkest)]);
    }));
    pen.imageSmoothingEnabled = false;
    pen.drawImage(map.bitmap, pane.pixelX(x0), pane.pixelY(y1),
      (x1 - x0) * pane.scale, (y1 - y0) * pane.scale);
  }

  grid() {
    const { pen, pane } = this;
    const { canvas, columns, rows } = this.scene;
    const frame = this.pixels(canvas);
    if (!frame) return;
    const [left, top, width, height] = frame;
    pen.fillStyle = "#00000014";
    const pitchX = canvas[2] / columns, pitchY = canvas[3] / rows;
    if (pitchX * pane.scale > 3) {
      for (let i = 1; i < columns; ++i) pen.fillRect(pane.pixelX(i * pitchX), top, 1, height);
      for (let i = 1; i < rows; ++i) pen.fillRect(left, pane.pixelY(i * pitchY), width, 1);
    }
    Object.assign(pen, { strokeStyle: "#222", lineWidth: 1.5 }).setLineDash([]);
    pen.strokeRect(...frame);
  }

  // Many cells of a few pixels are far quicker to write into a bitmap than to draw.
  areTiny(cells) {
    return cells.length >= 5000 && this.design.nodes.height[cells[0]] * this.pane.scale <= 8;
  }

  // These loops may run a million times a frame, so they allocate nothing.
  cells(cells, tinyColour, colours) {
    const { pen, pane, scene: { x, y } } = this, { scale } = pane;
    const { width, height } = this.design.nodes;
    const left0 = pane.pixelX(0), top0 = pane.pixelY(0), paneWidth = pane.width, paneHeight = pane.height;
    const forVisible = (visit) => {
      for (const node of cells) {
        if (x[node] === null) continue;
        const w = width[node] * scale, h = height[node] * scale;
        const left = left0 + x[node] * scale - w / 2, top = top0 - y[node] * scale - h / 2;
        if (left > paneWidth || top > paneHeight || left + w < 0 || top + h < 0) continue;
        visit(colours?.[node], left, top, w, h);
      }
    };
    if (!this.areTiny(cells)) {
      this.use("cell");
      const plain = pen.fillStyle;
      forVisible((colour, left, top, w, h) => {
        if (colours) pen.fillStyle = colour ?? plain;
        pen.fillRect(left, top, w, h);
        if (h > 8) pen.strokeRect(left, top, w, h);
      });
      this.style = null;
      return;
    }
    const columns = Math.ceil(paneWidth), rows = Math.ceil(paneHeight), plain = pixelOf(tinyColour);
    pen.drawImage(bitmap(columns, rows, (pixels) => forVisible((colour, left, top, w, h) => {
      const value = colour ? pixelOf(colour) : plain;
      const first = Math.max(Math.round(left), 0), firstRow = Math.max(Math.round(top), 0);
      const end = Math.min(Math.max(Math.round(left + w), first + 1), columns);
      const endRow = Math.min(Math.max(Math.round(top + h), firstRow + 1), rows);
      for (let row = firstRow; row < endRow; ++row) {
        for (let column = first; column < end; ++column) pixels[row * columns + column] = value;
      }
    })), 0, 0);
  }

  line(points) {
    const { pen, pane } = this;
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(pane.pixelX(x), pane.pixelY(y));
    pen.stroke();
  }

  // From its start, which is marked, through each pin.
  path(points) {
    this.use("path");
    this.pen.lineJoin = "round";
    this.line(points);
    for (const pin of points) this.box([...pin, ...pin], "path", { least: 2 });
    this.box([...points[0], ...points[0]], "selected", { least: 7 });
  }

  // Its route, in a colour for each layer, or else straight lines from its driver.
  net(net) {
    const { pen, scene } = this, { x, y, side, wires, layers } = scene.routes;
    const pins = this.design.pinsOf(scene, net), numbers = JSON.parse(`[${wires[net] ?? ""}]`);
    this.use("path");
    if (numbers.length === 0) pins.forEach((pin) => this.line([pins[0], pin]));
    const byLayer = layers.map(() => []);
    for (let i = 0; i < numbers.length; i += 5) {
      const end = (at) => [x + numbers[at] * side, y + numbers[at + 1] * side];
      const [a, b] = [end(i), end(i + 2)];
      byLayer[numbers[i + 4]].push(hull([...a, ...a], [...b, ...b]));
    }
    const colourOf = (layer) => LAYER_COLOURS[layer % LAYER_COLOURS.length];
    const fill = (boxes, colour, margin) => {
      pen.fillStyle = colour;
      for (const [left, top, width, height] of boxes.map((box) => this.pixels(box)).filter(Boolean)) {
        pen.fillRect(Math.round(left) - margin, Math.round(top) - margin,
          Math.round(width) + 2 * margin, Math.round(height) + 2 * margin);
      }
    };
    pen.save();
    fill(byLayer.flat(), "#fff", 2);  // A rim keeps the wires visible on a map.
    byLayer.forEach((own, layer) => fill(own, colourOf(layer), 1));
    const dots = pins.map((pin) => [...pin, ...pin]), isCrowded = pins.length > 1000;
    fill(dots, "#000", isCrowded ? 1 : 4);
    if (!isCrowded) fill(dots, inkOf("selected").fillStyle, 2);
    Object.assign(pen, { font: "bold 13px sans-serif", textAlign: "left", textBaseline: "top" });
    [...layers.keys()].filter((layer) => byLayer[layer].length > 0).forEach((layer, row) => {
      pen.fillStyle = "#fff";
      pen.fillRect(4, 4 + 18 * row, pen.measureText(layers[layer]).width + 8, 18);
      pen.fillStyle = colourOf(layer);
      pen.fillText(layers[layer], 8, 7 + 18 * row);
    });
    pen.restore();
  }

  nodes(kind, filled) {
    const { pen, pane, scene, state } = this;
    for (const node of this.design.ofKind[kind]) {
      const box = this.design.box(scene, node);
      const style = kind === HARD && scene.fixed[node] ? "hard fixed" : KIND_STYLES[kind];
      if (!box || state.hidden.has(style)) continue;
      if (kind === PORT) {
        this.use(style);
        pen.beginPath();
        pen.arc(pane.pixelX(box[0]), pane.pixelY(box[1]), 2.5, 0, 2 * Math.PI);
        pen.fill();
        continue;
      }
      this.use(style);
      const plain = pen.fillStyle;
      pen.fillStyle = state.colours?.[node] ?? plain;
      this.box(box, style, { filled });
      pen.fillStyle = plain;
      if (kind === HARD) this.origin(box, scene.turn[node]);
      if (scene.atFault[node] && !state.hidden.has("hard illegal")) {
        this.box(box, "hard illegal", { filled: false });
      }
    }
  }

  // A triangle in the corner that is the lower left under orientation N.
  origin([x0, y0, x1, y1], orientation) {
    const { pen, pane } = this;
    const [wayX, wayY] = turned([-1, -1], orientation);
    const x = pane.pixelX(wayX < 0 ? x0 : x1), y = pane.pixelY(wayY < 0 ? y0 : y1);
    const leg = Math.min(7, Math.min(x1 - x0, y1 - y0) * pane.scale / 2);
    pen.save();
    pen.fillStyle = inkOf("hard").strokeStyle;
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(x - wayX * leg, y);
    pen.lineTo(x, y + wayY * leg);
    pen.fill();
    pen.restore();
  }

  selection() {
    const { pen, scene, state, design } = this;
    const sides = Object.entries(state.connections.sides);
    for (const [style, { weights }] of sides) {
      for (const other of weights.keys()) this.mark(other, style);
    }
    this.mark(state.selected, "selected");
    for (const [style, { wires }] of sides) {
      this.use(style);
      pen.save();
      Object.assign(pen, { lineWidth: 1, globalAlpha: wires.length > 50 ? 0.45 : 0.9 });
      for (const wire of wires) {
        const ends = wire.map((terminal) => design.terminalPosition(scene, terminal));
        if (!ends.includes(null)) this.line(ends);
      }
      pen.restore();
    }
  }

  // Inside the hard macros that have room. The end of a hierarchical name says the most.
  names() {
    const { pen, scene, state, design } = this, letterWidth = 7;
    Object.assign(pen, { font: "11px monospace", textAlign: "center", textBaseline: "middle" });
    pen.fillStyle = "#10233f";
    for (const node of design.ofKind[HARD]) {
      const box = design.box(scene, node);
      const rectangle = box && this.pixels(box);
      if (!rectangle || state.hidden.has(scene.fixed[node] ? "hard fixed" : "hard")) continue;
      const [left, top, width, height] = rectangle;
      const name = design.nodes.name[node], room = Math.floor(width / letterWidth) - 1;
      if (height < 16 || room < Math.min(name.length, 14)) continue;
      const text = name.length <= room ? name : `…${name.slice(1 - room)}`;
      pen.fillText(text, left + width / 2, top + height / 2);
    }
  }
}

