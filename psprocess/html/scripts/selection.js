// The part of the run that the reader has chosen, and the profile of that part alone.
import { UNKNOWN, data, unpack } from "./data.js";
import { el } from "./dom.js";
import { fixed } from "./numbers.js";
import { addressWith, setting } from "./route.js";

/** The time at which that many slices have passed. @param {Timeline} timeline @param {number} slices */
export function timeAfter(timeline, slices) {
  return Math.min(timeline.from + slices * timeline.slice, timeline.to);
}

/** @param {Timeline} timeline @param {Selected} selected */
export function boundsOf(timeline, { first, last }) {
  return { from: fixed(timeAfter(timeline, first - 1), 3), to: fixed(timeAfter(timeline, last), 3) };
}

/** The slices between the nearest bounds; null for the whole run. @param {Timeline | undefined} timeline */
export function selectionOf(timeline) {
  if (!timeline || (!setting("from") && !setting("to"))) return null;
  /** @param {string} name @param {number} otherwise */
  const slicesBefore = (name, otherwise) => {
    const time = Number(setting(name) || otherwise);
    // The last slice is short.
    if (time >= timeline.to - 0.0005) return timeline.slices;
    return Math.max(Math.round((time - timeline.from) / timeline.slice), 0);
  };
  const first = Math.min(slicesBefore("from", 0) + 1, timeline.slices);
  const last = Math.max(slicesBefore("to", Infinity), first);
  return last >= first ? { first, last } : null;
}

/** @param {number[]} packed rows of an item, a slice and samples @param {Selected} selected @param {number} items */
function samplesWithin(packed, { first, last }, items) {
  const sums = new Array(items).fill(0);
  for (let i = 0; i < packed.length; i += 3) {
    if (packed[i + 1] >= first && packed[i + 1] <= last) sums[packed[i]] += packed[i + 2];
  }
  return sums;
}

/** @param {number[][]} lines @param {(row: number[]) => number[]} keyOf its module, file, function and line */
function summedTable(lines, keyOf) {
  /** @type {Map<string, number[]>} */
  const rows = new Map();
  for (const line of lines) {
    const key = keyOf(line);
    const row = rows.get(String(key)) ?? [0, ...key];
    row[0] += line[0];
    rows.set(String(key), row);
  }
  return [...rows.values()].sort((a, b) => b[0] - a[0]).flat();
}

/** Its frames keep their numbers, so a zoom holds. @param {CallTree} tree @param {Selected} selected */
function cutTree(tree, selected) {
  const rows = unpack(tree.frames, 6, (row) => row);
  const own = samplesWithin(tree.times ?? [], selected, rows.length);
  const leftOut = samplesWithin(tree.times_left_out ?? [], selected, rows.length);
  // Backwards, a frame comes right after all its callees.
  /** @type {number[]} */
  const byDepth = [];
  for (let index = rows.length - 1; index >= 0; --index) {
    const [depth] = rows[index];
    const samples = own[index] + leftOut[index] + (byDepth[depth + 1] ?? 0);
    byDepth[depth + 1] = 0;
    byDepth[depth] = (byDepth[depth] ?? 0) + samples;
    rows[index].splice(3, 2, samples, own[index]);
  }
  return { ...tree, frames: rows.flat() };
}

/** With its tables and its flame graph cut to the selection, if there is one. @param {Profile} profile */
export function selectedPartOf(profile) {
  const selected = selectionOf(profile.timeline);
  if (!selected || !profile.timeline) return profile;
  const samples = samplesWithin(profile.timeline.lines, selected, profile.lines.length / 5);
  const lines = unpack(profile.lines, 5, (row, index) => [samples[index], ...row.slice(1)])
    .filter(([count]) => count > 0);
  return {
    ...profile,
    samples: lines.reduce((sum, [count]) => sum + count, 0),
    lines: summedTable(lines, (row) => row.slice(1)),
    functions: summedTable(lines, ([, module, , name]) => [module, 0, name, 0]),
    files: summedTable(lines, ([, module, file]) => [data.strings[file] === UNKNOWN ? module : 0, file, 0, 0]),
    modules: summedTable(lines, ([, module]) => [module, 0, 0, 0]),
    flame: profile.flame && cutTree(profile.flame, selected),
  };
}

/** @param {Part} part @param {boolean} isCut whether the view follows the selection */
export function selectionNotice({ profile }, isCut) {
  const selected = selectionOf(profile?.timeline);
  if (!selected || !profile?.timeline) return null;
  const { from, to } = boundsOf(profile.timeline, selected);
  return el("p", "selection-notice", isCut
    ? ["Only the time ", el("strong", "", `from ${from} s to ${to} s`), profile.timeline.is_scaled &&
      ", scaled up from the samples that kept their times", ". "]
    : ["This view is of the ", el("strong", "", "whole run"), "; ",
      el("code", "", `psprocess --from ${from} --to ${to}`), " cuts it too. "],
  el("a", { href: addressWith({ from: "", to: "" }) }, "Clear the selection"));
}
