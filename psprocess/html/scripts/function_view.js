// One function: its source or its assembly, its callers and its callees.
import { marginOf } from "./columns.js";
import { data, grouped, isSamePlace, placeOf, rowsOf, tally, unpack } from "./data.js";
import { aside, bar, card, el } from "./dom.js";
import { assemblyTable, sourceTable } from "./listing.js";
import { costName, functionName, placeCalled, searchedNames, shortName } from "./names.js";
import { counted, percent, withCommas } from "./numbers.js";
import { lineDataOf } from "./objects.js";
import { addressOf, functionLink, link, setting, tab } from "./route.js";
import { sortableTable } from "./table.js";

/** @param {Profile} profile @param {Place} place */
export function listingOf(profile, place) {
  return profile.listings.find((listing) => isSamePlace(placeOf(listing), place));
}

/** Hottest first. @param {Profile} profile @param {Place} place */
function linesOf(profile, place) {
  return rowsOf(profile.lines).filter((row) => isSamePlace(row, place));
}

/** Null where no stack holds the function. @param {Profile} profile @param {Place} place */
function callsOf(profile, place) {
  const graph = profile.call_graph;
  const places = graph.map(([name, module]) => placeOf({ function: name, module }));
  const own = places.findIndex((other) => isSamePlace(other, place));
  if (own < 0) return null;
  const calls = graph.flatMap((row, callee) =>
    unpack(row.slice(3), 2, ([caller, samples]) => ({ caller, callee, samples })))
    .sort((a, b) => b.samples - a.samples);
  return {
    inclusive: graph[own][2],
    callers: calls.flatMap(({ caller, callee, samples }) => (callee === own ? { ...places[caller], samples } : [])),
    callees: calls.flatMap(({ caller, callee, samples }) => (caller === own ? { ...places[callee], samples } : [])),
  };
}

/** @param {string} title @param {(Place & {samples: number})[]} rows @param {number} inclusive */
function callsCard(title, rows, inclusive) {
  return card(title, rows.length === 0 ? aside("None was sampled.") : sortableTable({
    id: title, rows, order: `-${tally.title}`, textOf: searchedNames,
    columns: [
      { title: tally.title, kind: "number", key: (row) => row.samples, cell: (row) => withCommas(row.samples) },
      { title: "Share", kind: "chart short", cell: (row) => bar(row.samples / inclusive) },
      { title: "Function", kind: "name clipped", key: shortName, cell: (row) => functionLink(row, shortName(row)) },
    ],
  }));
}

/** @param {Part} part @param {Profile} profile @param {Row} own @param {boolean} showsAssembly */
function codeOf(part, profile, own, showsAssembly) {
  const listing = listingOf(profile, own);
  const chosen = { file: setting("file"), line: Number(setting("line")), address: setting("address") };
  const leftOut = !listing && el("p", "warning",
    `The page holds the code of ${counted(profile.listings.length, "function")}, the hottest, and ` +
    "this one's is left out; --annotate=FUNCTION puts it in.");
  if (showsAssembly) return listing ? assemblyTable(own, listing, chosen) : [leftOut];
  const lines = linesOf(profile, own);
  const heat = { total: own.samples, hottest: lines[0].samples };
  return [
    data.includes_source ? leftOut : el("p", "warning", "Source text was left out, with --no-source."),
    ...[...grouped(lines, (row) => row.file)].flatMap(([file, rows]) => [
      el("h3", "path", file),
      ...sourceTable(rows, heat, listing, file === chosen.file ? chosen.line : -1, Infinity, marginOf(part, own),
        lineDataOf(part, own))]),
  ];
}

/** A link may name the function alone; with no name, it is the one asked for, or the hottest.
 * @param {Profile} profile @returns {Place} */
function chosenPlace(profile) {
  const name = setting("function");
  if (!name && profile.listings.length > 0) return placeOf(profile.listings[0]);
  const module = setting("module");
  const places = [...rowsOf(profile.functions),
    ...profile.call_graph.map((row) => placeOf({ function: row[0], module: row[1] }))];
  return placeCalled(places.filter((place) => !module || place.module === module), name) ?? { function: name, module };
}

/** @param {Part} part @param {Profile} profile @param {boolean} showsAssembly */
export function functionView(part, profile, showsAssembly) {
  const place = chosenPlace(profile);
  const own = rowsOf(profile.functions).find((row) => isSamePlace(row, place));
  const calls = callsOf(profile, place);
  const title = el("code", "", shortName(place));
  if (!own && !calls) return [card(title, aside("No function of this name has samples."))];
  const share = (/** @type {number} */ samples) => el("strong", "", percent(samples, profile.samples));
  const addressFor = (/** @type {string} */ view) => addressOf({
    view, function: place.function, module: place.module, file: setting("file"), line: setting("line"),
  });
  return [
    el("section", "card",
      el("div", "function-head", el("h2", "", title),
        own ? el("nav", { class: "switch", "aria-label": "Code" },
          tab(addressFor("source"), "Source", !showsAssembly),
          tab(addressFor("assembly"), "Assembly", showsAssembly)) : null),
      functionName(place) !== shortName(place) && el("p", "full-name", el("code", "", functionName(place))),
      el("p", "figures", share(own?.samples ?? 0), ` of ${costName(part, profile)} in its own code `,
        `(${counted(own?.samples ?? 0, tally.noun)})`, calls && [", ", share(calls.inclusive), " with its callees"],
        el("span", "faint", ` · ${place.module}`),
        calls && [" · ", link({ view: "flame", search: `"${shortName(place)}"` }, "Find in the flame graph")]),
      own
        ? [...codeOf(part, profile, own, showsAssembly),
          aside("Shares in the margin are of this function's own samples.")]
        : aside("No sample fell in its own code, so the page holds none of it.")),
    calls && el("div", "pair", callsCard("Callers", calls.callers, calls.inclusive),
      callsCard("Callees", calls.callees, calls.inclusive)),
  ];
}
