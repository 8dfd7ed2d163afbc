// Draws a call tree, callers above their callees, and lets the reader zoom and search.
import { tally } from "./data.js";
import { aside, button, el, fill, matcher, placed, searchBox } from "./dom.js";
import { framesOf, layOut, matchingWeight, trunkDepth } from "./flame_tree.js";
import { fittedName, functionName, searchedNames, shortName } from "./names.js";
import { counted, percent } from "./numbers.js";
import { remember, setting } from "./route.js";

const FRAME_HEIGHT = 21;
const FOLDED_HEIGHT = 4;
const LONGEST_UNFOLDED_TRUNK = 8;
const NARROWEST_FRAME = 2;
const NARROWEST_LABEL = 26;
const CHARACTER_WIDTH = 7;

/**
 * @typedef {object} FlameStyle
 * @property {(frame: Frame) => number} weight
 * @property {(frame: Frame) => string} figures
 * @property {(frame: Frame, element: HTMLElement) => void} paint
 * @property {(frame: Frame) => Child} [linkOf]
 * @property {number} [markLength] of what `paint` puts before a name
 */

class FlameGraph {
  /** @param {CallTree} tree @param {FlameStyle} style */
  constructor(tree, style) {
    this.style = style;
    this.frames = framesOf(tree);
    const chosen = this.frames[Number(setting("zoom"))];
    this.zoomed = chosen && style.weight(chosen) > 0 ? chosen : this.frames[0];
    this.query = setting("search");
    /** @type {Map<Frame, HTMLElement>} */
    this.drawn = new Map();
    this.graph = el("div", { class: "flame", role: "group", "aria-label": "Flame graph" });
    this.details = el("div", "flame-details");
    this.status = el("span", { class: "status", role: "status" });
    // It is of the frame that was chosen, since the pointer crosses others on its way here.
    this.link = el("span", "chosen-frame");
    this.reset = button("Reset zoom", () => this.zoomTo(this.frames[0]));
    this.unfold = button("", () => {
      remember({ callers: setting("callers") ? "" : "all" });
      this.draw();
    });
    this.width = 0;

    this.graph.addEventListener("click", (event) => this.withFrame(event, this.zoomTo));
    this.graph.addEventListener("mouseover", (event) => this.withFrame(event, this.describe));
    this.graph.addEventListener("focusin", (event) => this.withFrame(event, this.choose));
    this.graph.addEventListener("mouseleave", () => this.describe(this.zoomed));
    this.graph.addEventListener("keydown", (event) =>
      this.withFrame(event, (frame) => this.moveFrom(frame, event)));
    new ResizeObserver(() => {
      const width = this.graph.clientWidth;
      if (width > 0 && width !== this.width) requestAnimationFrame(() => this.draw());
    }).observe(this.graph);
  }

  /** @param {Event} event @param {(frame: Frame) => void} action */
  withFrame(event, action) {
    const index = /** @type {HTMLElement} */ (event.target).dataset.frame;
    if (index) action.call(this, this.frames[Number(index)]);
  }

  /** A long trunk would push the branches out of sight, so its rows are drawn thin. Returns how many. */
  foldTrunk() {
    const trunk = trunkDepth(this.zoomed, this.style.weight);
    const foldable = trunk > LONGEST_UNFOLDED_TRUNK ? trunk - 3 : 0;
    const isUnfolded = setting("callers") !== "";
    this.unfold.hidden = foldable === 0;
    this.unfold.textContent = `${isUnfolded ? "Fold" : "Unfold"} ${counted(foldable, "caller")}`;
    return isUnfolded ? 0 : foldable;
  }

  draw() {
    const folded = this.foldTrunk();
    const topOf = (/** @type {number} */ depth) =>
      depth * FRAME_HEIGHT - Math.min(Math.max(depth - 1, 0), folded) * (FRAME_HEIGHT - FOLDED_HEIGHT);
    const hadFocus = this.graph.contains(document.activeElement);
    this.width = this.graph.clientWidth;
    const boxes = layOut(this.zoomed, this.style.weight, NARROWEST_FRAME / Math.max(this.width, 100));
    this.drawn = new Map(boxes.map(({ frame, left, width }) => {
      const height = topOf(frame.depth + 1) - topOf(frame.depth);
      const element = el("button", {
        type: "button",
        class: frame.depth < this.zoomed.depth ? "frame caller" : "frame",
        tabindex: frame === this.zoomed ? "0" : "-1",
        "data-frame": String(frame.index),
        "aria-label": `${functionName(frame)}: ${this.style.figures(frame)}`,
      }, height === FRAME_HEIGHT && width * this.width >= NARROWEST_LABEL &&
        fittedName(frame, (width * this.width - 6) / CHARACTER_WIDTH - (this.style.markLength ?? 0)));
      element.style.top = `${topOf(frame.depth)}px`;
      element.style.height = `${height - 1}px`;
      this.style.paint(frame, element);
      return [frame, placed(element, left, width)];
    }));
    this.graph.style.height = `${topOf(boxes[boxes.length - 1].frame.depth + 1)}px`;
    fill(this.graph, [...this.drawn.values()]);
    this.reset.disabled = this.zoomed.depth === 0;
    this.choose(this.zoomed);
    this.highlight();
    if (hadFocus) this.drawn.get(this.zoomed)?.focus();
  }

  /** @param {Frame} frame */
  zoomTo(frame) {
    if (frame === this.zoomed) return;
    this.zoomed = frame;
    remember({ zoom: frame.index ? String(frame.index) : "" }, true);
    this.draw();
    this.drawn.get(frame)?.focus();
  }

  /** @param {Frame} frame */
  describe(frame) {
    fill(this.details, el("code", { title: functionName(frame) }, shortName(frame)),
      el("span", "", this.style.figures(frame)));
  }

  /** @param {Frame} frame */
  choose(frame) {
    this.describe(frame);
    fill(this.link, this.style.linkOf?.(frame) ?? null);
  }

  /** @param {string} query */
  search(query) {
    this.query = query;
    remember({ search: query });
    this.highlight();
  }

  highlight() {
    const isSearching = this.query.trim() !== "";
    const matchesText = matcher(this.query);
    const [, whole] = /^"(.*)"$/.exec(this.query.trim()) ?? [];
    const matches = (/** @type {Frame} */ frame) => isSearching && frame.depth > 0 &&
      (whole ? whole === shortName(frame) || whole === functionName(frame) : matchesText(searchedNames(frame)));
    this.graph.classList.toggle("searching", isSearching);
    for (const [frame, element] of this.drawn) element.classList.toggle("match", matches(frame));
    const { weight } = this.style;
    const root = this.frames[0];
    this.status.textContent = isSearching
      ? `${percent(matchingWeight(root, weight, matches), weight(root))} of all ${tally.noun}s match` : "";
  }

  /** @param {Frame} frame @param {KeyboardEvent} event */
  moveFrom(frame, event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") this.zoomTo(this.frames[0]);
    const row = [...this.drawn.keys()].filter((other) => other.depth === frame.depth);
    /** @type {Record<string, Frame | null | undefined>} */
    const neighbors = {
      ArrowUp: frame.parent,
      ArrowDown: frame.children.filter((child) => this.drawn.has(child))
        .sort((a, b) => this.style.weight(b) - this.style.weight(a))[0],
      ArrowLeft: row[row.indexOf(frame) - 1],
      ArrowRight: row[row.indexOf(frame) + 1],
    };
    if (!(event.key in neighbors)) return;
    event.preventDefault();
    this.drawn.get(neighbors[event.key] ?? frame)?.focus();
  }
}

/** @param {CallTree} tree @param {FlameStyle} style @param {Child} controls */
export function flameGraph(tree, style, controls = null) {
  const flame = new FlameGraph(tree, style);
  // Its width is known once it is in the page.
  queueMicrotask(() => flame.draw());
  return [
    el("div", "toolbar", searchBox("Search functions", flame.query, (text) => flame.search(text)),
      flame.reset, flame.unfold, controls, flame.status, flame.link),
    flame.details,
    flame.graph,
    aside("Click a frame to zoom; narrow frames appear as you do. Arrow keys move, Enter zooms, Escape resets. " +
      "A search in double quotes finds only that function."),
    tree.frames_left_out > 0 && el("p", "warning",
      `To keep the page small, ${counted(tree.frames_left_out, "frame")} of fewer than ` +
      `${counted(tree.least, "sample")} are left out. Their callers' widths include them; a search does not.`),
  ];
}
