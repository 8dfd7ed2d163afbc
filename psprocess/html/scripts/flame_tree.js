// The call tree of a flame graph: its frames, their places, and what a search finds.
import { data, unpack } from "./data.js";

/** @typedef {{frame: Frame, left: number, width: number}} Box in fractions of the graph's width */
/** @typedef {(frame: Frame) => number} Weight */

const MOST_BOXES = 4000;
const TRUNK_WIDTH = 0.95;

/** The root comes first. @param {CallTree} tree */
export function framesOf(tree) {
  /** @type {Frame[]} */
  const path = [];
  return unpack(tree.frames, 6, ([depth, name, module, samples, self, before], index) => {
    path[depth] = {
      function: depth === 0 ? "all" : data.strings[name],
      module: data.strings[module],
      index, depth, samples, self, before,
      parent: path[depth - 1] ?? null,
      children: [],
    };
    path[depth - 1]?.children.push(path[depth]);
    return path[depth];
  });
}

/**
 * The callers of `zoomed`, itself, and those of its callees that are wide enough to see.
 * @param {Frame} zoomed @param {Weight} weight @param {number} leastWidth
 * @returns {Box[]} by depth, then from the left
 */
export function layOut(zoomed, weight, leastWidth) {
  const boxes = [{ frame: zoomed, left: 0, width: 1 }];
  for (const box of boxes) {
    let left = box.left;
    for (const frame of box.frame.children) {
      const width = weight(frame) / weight(zoomed);
      if (width >= leastWidth) boxes.push({ frame, left, width });
      left += width;
    }
    if (boxes.length > MOST_BOXES && leastWidth < 0.1) return layOut(zoomed, weight, 2 * leastWidth);
  }
  for (let frame = zoomed.parent; frame; frame = frame.parent) boxes.unshift({ frame, left: 0, width: 1 });
  return boxes;
}

/**
 * The depth down to which the graph is one stack with nothing to compare.
 * @param {Frame} zoomed @param {Weight} weight
 */
export function trunkDepth(zoomed, weight) {
  if (zoomed.depth > 0) return zoomed.depth;
  const spansGraph = (/** @type {Frame} */ frame) => weight(frame) > TRUNK_WIDTH * weight(zoomed);
  let depth = 0;
  for (let frame = zoomed.children.find(spansGraph); frame; frame = frame.children.find(spansGraph)) ++depth;
  return depth;
}

/** A stack counts once, however many of its frames match.
 * @param {Frame} root @param {Weight} weight @param {(frame: Frame) => boolean} matches */
export function matchingWeight(root, weight, matches) {
  let sum = 0;
  const pending = [root];
  for (const frame of pending) {
    if (matches(frame)) sum += weight(frame);
    else for (const child of frame.children) pending.push(child);
  }
  return sum;
}
