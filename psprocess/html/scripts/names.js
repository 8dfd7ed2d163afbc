import { UNKNOWN, data, unpack } from "./data.js";

/** By whole name: the label that psprocess gave it, and its own name with no scope. */
const shortNames = new Map(unpack(data.labels, 3, ([name, label, own]) =>
  [data.strings[name], { label: data.strings[label], own: data.strings[own] }]));

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {Place} place */
export function functionName(place) {
  return place.function === UNKNOWN ? `${UNKNOWN} in ${baseName(place.module)}` : place.function;
}

/** No other function has it. @param {Place} place */
export function shortName(place) {
  return shortNames.get(place.function)?.label ?? functionName(place);
}

/** As much of its label as fits; its own name is the last to go. @param {Place} place @param {number} characters */
export function fittedName(place, characters) {
  const label = shortName(place);
  if (label.length <= characters) return label;
  const own = shortNames.get(place.function)?.own ?? label;
  const fromOwn = label.slice(Math.max(label.lastIndexOf(own), 0));
  return fromOwn.startsWith(own) && fromOwn.length <= characters ? fromOwn : own;
}

/** What a search looks at. @param {Place} place */
export function searchedNames(place) {
  return `${functionName(place)} ${shortName(place)}`;
}

/** The first that a person may mean by that name.
 * @template {Place} T @param {T[]} places @param {string} name */
export function placeCalled(places, name) {
  const bare = (/** @type {Place} */ place) => place.function.replace(/\(.*/, "");
  return places.find((place) => place.function === name) ??
    places.find((place) => shortName(place) === name || bare(place) === name) ??
    places.find((place) => shortNames.get(place.function)?.own === name);
}

/** @param {{file: string, line: number}} row */
export function lineName(row) {
  return `${baseName(row.file)}:${row.line || "?"}`;
}

/** @param {Quantity} quantity */
export function quantityName({ scope, place, name }) {
  if (scope === "function") return shortName({ function: place, module: "" });
  return scope === "region" ? `${place}: ${name}` : scope === "run" ? name : place;
}

/** Of the table that the quantity belongs in. @param {Quantity} quantity */
export function groupName({ scope, name }) {
  if (scope === "data") return `Data: ${name}`;
  if (scope === "category") return `Categories: ${name}`;
  if (scope === "function") return `Functions: ${name}`;
  return scope === "run" ? "Events and metrics" : "Regions";
}

/** @param {Part} part @param {Profile} profile */
export function costName(part, profile) {
  return `${part.method.simulated ? "simulated " : ""}${profile.cost}`;
}
