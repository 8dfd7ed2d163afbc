// A strip for each thread, process or rank, with a column for each slice of the run.
import { data, grouped, largest, unpack } from "./data.js";
import { el } from "./dom.js";
import { withCommas } from "./numbers.js";

/** @typedef {{states: number[], functions: Map<number, number>}} Activity */
/** @typedef {{label: string, members: number, slices: Activity[]}} Lane */
/** @typedef {{name: string, color: string}} Paint */

const MOST_LANES = 40;
const MOST_REGIONS = 8;
const LANE_HEIGHT = 18;
const GREY = "#8a8f9866";
// Okabe and Ito's, which stay apart in every common kind of colour blindness.
const COLORS = ["#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#0072b2", "#d55e00", "#f0e442"];

/** @type {Paint[]} */
const STATE_PAINTS = [
  { name: "running", color: "#f07a26" }, { name: "runnable", color: "#4292e6" }, { name: "blocked", color: GREY }];

/** @param {string} label @param {Strip[]} strips @param {number} members @param {number} slices @returns {Lane} */
function laneOf(label, strips, members, slices) {
  /** @type {Activity[]} */
  const sums = Array.from({ length: slices }, () => ({ states: [0, 0, 0], functions: new Map() }));
  for (const { cells } of strips) {
    for (let i = 0; i < cells.length; i += 6) {
      const { states, functions } = sums[cells[i] - 1];
      for (let state = 0; state < 3; ++state) states[state] += cells[i + 1 + state];
      if (cells[i + 5] > 0) functions.set(cells[i + 4], (functions.get(cells[i + 4]) ?? 0) + cells[i + 5]);
    }
  }
  return { label, members, slices: sums };
}

/** Of too many, neighbours share one. @param {Strip[]} strips @param {StripLevel} level @param {number} slices */
export function lanesOf(strips, level, slices) {
  const members = [...grouped(strips, (strip) => strip[level])];
  const step = Math.ceil(members.length / MOST_LANES);
  return Array.from({ length: Math.ceil(members.length / Math.max(step, 1)) }, (_, index) => {
    const group = members.slice(index * step, (index + 1) * step);
    const label = group[0][0] + (group.length > 1 ? ` and ${withCommas(group.length - 1)} more` : "");
    return laneOf(label, group.flatMap(([, own]) => own), group.length, slices);
  });
}

/** @param {Map<number, number>} samples */
function hottestFirst(samples) {
  return [...samples].sort((a, b) => b[1] - a[1]).map(([name]) => name);
}

/** @param {Lane[]} lanes @returns {Map<number, Paint>} by the number of the function's name */
function functionPaints(lanes) {
  /** @type {Map<number, number>} */
  const totals = new Map();
  for (const { functions } of lanes.flatMap((lane) => lane.slices)) {
    for (const [name, samples] of functions) totals.set(name, (totals.get(name) ?? 0) + samples);
  }
  return new Map(hottestFirst(totals).slice(0, COLORS.length)
    .map((name, index) => [name, { name: data.strings[name], color: COLORS[index] }]));
}

/** @param {string} label @param {[string, number][][]} columns each a stack of colours, with heights from 0 to 1 */
function stripRow(label, columns) {
  const canvas = el("canvas",
    { width: String(columns.length), height: String(LANE_HEIGHT), role: "img", "aria-label": label });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  columns.forEach((stack, x) => {
    let top = LANE_HEIGHT;
    for (const [color, share] of stack) {
      pen.fillStyle = color;
      pen.fillRect(x, (top -= share * LANE_HEIGHT), 1, share * LANE_HEIGHT);
    }
  });
  return [el("span", { class: "strip-label", title: label }, label), canvas];
}

/** @param {Lane[]} lanes @param {boolean} byState */
export function drawLanes(lanes, byState) {
  const paints = functionPaints(lanes);
  const totalOf = (/** @type {Activity} */ { states }) => states[0] + states[1] + states[2];
  const full = largest(lanes.map((lane) => largest(lane.slices.map(totalOf)) / lane.members));
  const rows = lanes.flatMap(({ label, members, slices }) => stripRow(label, slices.map((activity) => {
    const { states, functions } = activity;
    if (!byState) return [[paints.get(hottestFirst(functions)[0])?.color ?? GREY, states[0] / members / full]];
    return states.map((samples, state) => [STATE_PAINTS[state].color, samples / (totalOf(activity) || 1)]);
  })));
  return { rows, paints: byState ? STATE_PAINTS : [...paints.values(), { name: "others", color: GREY }] };
}

/** A row for each of the main regions, filled where any sample was in it. @param {Timeline} timeline */
export function drawRegions(timeline) {
  const cells = unpack(timeline.regions, 3, ([path, slice, samples]) => ({ path: data.strings[path], slice, samples }))
    .filter(({ path }) => path)
    .flatMap((cell) => [...cell.path.matchAll(/(?:\\.|[^\\/])+/g)].map((name) =>
      ({ ...cell, path: cell.path.slice(0, name.index + name[0].length) })));
  const weightOf = (/** @type {typeof cells} */ own) => own.reduce((sum, { samples }) => sum + samples, 0);
  return [...grouped(cells, ({ path }) => path)].sort((a, b) => weightOf(b[1]) - weightOf(a[1]))
    .slice(0, MOST_REGIONS).sort(([a], [b]) => (a < b ? -1 : 1)).flatMap(([path, own]) => {
      const slices = new Set(own.map(({ slice }) => slice));
      return stripRow(`region ${path}`, Array.from({ length: timeline.slices }, (_, index) =>
        (slices.has(index + 1) ? [["#8a8f98", 0.6]] : [])));
    });
}
