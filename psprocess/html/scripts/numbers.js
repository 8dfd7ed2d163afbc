// Numbers, written digit for digit as the text report writes them.

/** C rounds an exact tie to even, and toFixed() upwards. @param {number} value @param {number} digits */
export function fixed(value, digits) {
  const tie = /^(.*[02468])50{29}$/.exec(value.toFixed(digits + 30));
  return tie ? tie[1] : value.toFixed(digits);
}

/** @param {number | string} count */
export function withCommas(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${withCommas(count)} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

/** @param {number} part @param {number} total */
export function percent(part, total, digits = 2) {
  return `${fixed(total === 0 ? 0 : (100 * part) / total, digits)}%`;
}

/** A metric has three decimals. A mean of counts is whole, unless it is small.
 * @param {number} value @param {string} kind */
export function amount(value, kind) {
  if (kind === "metric" || value < 0 || value >= 1e19) return fixed(value, 3);
  if (value < 100 && !Number.isInteger(value)) return fixed(value, 1);
  return withCommas(BigInt(Math.round(value)).toString());
}

/** What grew from nothing is "new". @param {number | null} fraction */
export function changeText(fraction) {
  if (fraction === null) return "new";
  const digits = fraction !== 0 && Math.abs(fraction) < 0.001 ? 3 : 1;
  return `${fraction < 0 ? "" : "+"}${fixed(100 * fraction, digits)}%`;
}
