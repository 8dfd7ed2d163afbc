import { UNKNOWN } from "./data.js";

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {Place} place */
export function functionName(place) {
  return place.function === UNKNOWN ? `${UNKNOWN} in ${baseName(place.module)}` : place.function;
}

/** Without template and function arguments, for where there is little room. @param {Place} place */
export function shortName(place) {
  const name = functionName(place);
  if (name.length <= 40 || /^[<(]|operator/.test(name)) return name;
  let depth = 0;
  let short = "";
  for (const character of name.replaceAll("(anonymous namespace)::", "")) {
    if (">)".includes(character) && --depth === 0) short += "…";
    if (depth === 0) short += character;
    if ("<(".includes(character)) ++depth;
  }
  return depth === 0 ? short : name;
}

/** @param {{file: string, line: number}} row */
export function lineName(row) {
  return `${baseName(row.file)}:${row.line || "?"}`;
}

/** @param {Quantity} quantity */
export function quantityName({ scope, place, name }) {
  return scope === "region" ? `${place}: ${name}` : scope === "run" ? name : place;
}

/** Of the table that the quantity belongs in. @param {Quantity} quantity */
export function groupName({ scope, name }) {
  if (scope === "data") return `Data: ${name}`;
  if (scope === "function") return `Functions: ${name}`;
  return scope === "run" ? "Events and metrics" : "Regions";
}

/** @param {Part} part @param {Profile} profile */
export function costName(part, profile) {
  const isCpuTime = ["task-clock", "cpu-clock", "ITIMER_PROF"].includes(profile.event.name);
  if (profile.event.name === "ITIMER_REAL") return "wall-clock time";
  return `${part.method.simulated ? "simulated " : ""}${isCpuTime ? "CPU time" : profile.event.name}`;
}
