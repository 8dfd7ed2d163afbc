// Numbers, written digit for digit as the text report writes them.
import { data } from "./data.js";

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
function amount(value, kind) {
  if (kind === "metric" || value < 0 || value >= 1e19) return fixed(value, 3);
  if (value < 100 && !Number.isInteger(value)) return fixed(value, 1);
  return withCommas(BigInt(Math.round(value)).toString());
}

/** @param {number} nanoseconds @returns {string} */
export function duration(nanoseconds) {
  if (nanoseconds <= 0) return nanoseconds < 0 ? `-${duration(-nanoseconds)}` : "0 s";
  let [value, step] = [nanoseconds, 0];
  for (; step < 3 && value >= 999.5; ++step) value /= 1000;
  const digits = value >= 99.95 ? withCommas(Math.floor(value + 0.5))
    : fixed(value, value >= 9.995 ? 1 : 2).replace(/\.?0+$/, "");
  return `${digits} ${["ns", "us", "ms", "s"][step]}`;
}

/** Of an event or a metric. @param {number} value @param {{name: string, kind: string}} quantity */
export function amountOf(value, { name, kind }) {
  const isTime = kind === "event" && Object.hasOwn(data.clocks, name);
  return isTime ? duration(value * data.clocks[name]) : amount(value, kind);
}

/** What grew from nothing is "new". @param {number | null} fraction */
export function changeText(fraction) {
  if (fraction === null) return "new";
  const digits = fraction !== 0 && Math.abs(fraction) < 0.001 ? 3 : 1;
  return `${fraction < 0 ? "" : "+"}${fixed(100 * fraction, digits)}%`;
}
