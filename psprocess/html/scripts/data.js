// The report's data, and its packed tables as objects.

/** @type {PageData} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const UNKNOWN = "??";

/** What the part in sight counts: a simulation has each event, and takes no samples. */
export const tally = { noun: "sample", title: "Samples" };

/**
 * @template T
 * @param {number[]} packed
 * @param {number} width the count of numbers in a row
 * @param {(fields: number[], index: number) => T} convert
 */
export function unpack(packed, width, convert) {
  return Array.from({ length: packed.length / width }, (_, index) =>
    convert(packed.slice(index * width, (index + 1) * width), index));
}

/** @type {WeakMap<number[], Row[]>} */
const unpackedRows = new WeakMap();

/** Hottest first. @param {number[]} packed */
export function rowsOf(packed) {
  let cumulative = 0;
  const rows = unpackedRows.get(packed) ?? unpack(packed, 5, ([samples, module, file, name, line]) => ({
    samples,
    cumulative: (cumulative += samples),
    module: data.strings[module],
    file: data.strings[file],
    function: data.strings[name],
    line,
  }));
  unpackedRows.set(packed, rows);
  return rows;
}

/** @param {Place} a @param {Place} b */
export function isSamePlace(a, b) {
  return a.function === b.function && a.module === b.module;
}

/** @param {{function: number, module: number}} packed @returns {Place} */
export function placeOf(packed) {
  return { function: data.strings[packed.function], module: data.strings[packed.module] };
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
export function grouped(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return groups;
}

/** Math.max takes only so many arguments. @param {number[]} values */
export function largest(values) {
  return values.reduce((most, value) => Math.max(most, value), 0);
}
