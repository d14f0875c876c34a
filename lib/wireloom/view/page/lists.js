// The side panel's lists of violations, hot spots, timing paths and modules.

const MODULE_COLOURS = ["#4e79a7", "#f28e2b", "#59a14f", "#b07aa1", "#e15759", "#76b7b2", "#c9a800",
  "#9c755f", "#ff9da7", "#6b6ecf", "#8ca252", "#d37295"];

// A button for each item, up to a limit. `describe` gives its text and a remark.
function buttonList(items, describe, onClick) {
  if (items.length === 0) return [];
  const buttons = items.slice(0, MAX_LISTED).map((item) =>
    element("button", { onclick: () => onClick(item) },
      ...describe(item).map((text) => element("span", {}, text))));
  const unlisted = items.length - MAX_LISTED;
  const rest = unlisted > 0 ? [element("p", {}, `and ${unlisted} more`)] : [];
  return [element("div", { className: "list" }, ...buttons, ...rest)];
}

// By a scene's list of findings: how much wider than one of them its view is.
const ZOOM_OUT = { violations: 8, hotSpots: 3, paths: 1.3 };

function showFindings(viewer, key, noun) {
  viewer.scenes.forEach((scene, i) => {
    if (scene[key].length === 0) return;
    const whose = viewer.scenes.length > 1 ? ` of ${paneName(i, viewer.scenes.length)}` : "";
    byId(key).append(element("h2", {}, noun + whose),
      ...buttonList(scene[key], ({ text, remark }) => [text, remark], (finding) => {
        if (key === "paths") viewer.state.path = finding;
        viewer.show(finding.points.map(([x, y]) => [x, y, x, y]).reduce(hull), ZOOM_OUT[key]);
      }));
  });
}

// Each open module lends a colour to each of its parts, and the closed ones pass theirs down.
class ModuleList {
  constructor(viewer, { names, parents, moduleOf }) {
    Object.assign(this, { viewer, names, parents, moduleOf, open: new Set() });
    this.children = names.map(() => []);
    this.sizes = names.map(() => 0);
    for (const module of moduleOf) ++this.sizes[module];
    for (let module = names.length - 1; module > 0; --module) {
      this.sizes[parents[module]] += this.sizes[module];
      this.children[parents[module]].push(module);
    }
    for (const parts of this.children) parts.sort((a, b) => this.sizes[b] - this.sizes[a]);
    this.keys = new Map();
    byId("modules").append(this.entry(0));
  }

  ownName(module) {
    return this.names[module].slice(this.names[this.parents[module]].length).replace(/^\W/, "");
  }

  entry(module) {
    const key = element("span", { className: "key" });
    this.keys.set(module, key);
    const summary = module === 0 ? element("summary", {}, "Modules")
      : element("summary", {}, key, `${this.ownName(module)} (${this.sizes[module]})`);
    const entry = element("details", { className: this.children[module].length ? "" : "leaf" }, summary);
    entry.addEventListener("toggle", () => {
      if (entry.children.length === 1) {
        entry.append(...this.children[module].slice(0, MAX_LISTED).map((part) => this.entry(part)));
      }
      this.open[entry.open ? "add" : "delete"](module);
      this.recolour();
    });
    return entry;
  }

  recolour() {
    const colours = this.names.map(() => null), shown = new Set([0]);
    let next = 0;
    for (let module = 0; module < colours.length; ++module) {
      for (const part of this.children[module]) {
        const isShown = shown.has(module) && this.open.has(module);
        if (isShown) shown.add(part);
        colours[part] = isShown ? MODULE_COLOURS[next++ % MODULE_COLOURS.length] : colours[module];
      }
    }
    for (const [module, key] of this.keys) key.style.background = colours[module] ?? "";
    this.viewer.state.colours = this.open.has(0) ? this.moduleOf.map((module) => colours[module]) : null;
    this.viewer.redraw();
  }
}

