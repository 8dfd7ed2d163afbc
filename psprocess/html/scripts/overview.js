// What follows the summary: the hottest code, and how it was measured.
import { budgetCard } from "./comparison.js";
import { eventsCard, metricsCard } from "./counts.js";
import { data, rowsOf } from "./data.js";
import { aside, card, el, tiles } from "./dom.js";
import { listingOf } from "./function_view.js";
import { sourceOf, sourceTable } from "./listing.js";
import { lineName, shortName } from "./names.js";
import { counted, duration, withCommas } from "./numbers.js";
import { hottestData } from "./objects.js";
import { hottestTable, lineLink } from "./profile_tables.js";
import { provenanceCards } from "./provenance.js";
import { link } from "./route.js";
import { waitingCards } from "./waiting.js";

/** @param {Part} part */
function runTiles({ execution, profile, method }) {
  /** @type {[string, string][]} */
  const figures = [];
  /** @param {number | null} seconds @param {string} label */
  const addTime = (seconds, label) => seconds !== null && figures.push([duration(seconds * 1e9), label]);
  addTime(execution.wall_seconds, "wall clock");
  addTime(execution.user_seconds, "user");
  addTime(execution.system_seconds, "system");
  if (profile) {
    figures.push([withCommas(profile.samples),
      method.simulated ? "simulated events" : `samples, one per ${profile.period}`]);
  }
  if (execution.reports > 1) {
    figures.push([withCommas(execution.reports), `reports summed, from ${counted(execution.runs, "run")}`]);
  }
  if (method.engine) figures.push([method.engine, `engine${method.domain && `, ${method.domain} domain`}`]);
  return tiles(figures);
}

/** @param {Profile} profile */
function hottestSource(profile) {
  const [line] = rowsOf(profile.lines);
  const listing = listingOf(profile, line);
  if (!sourceOf(listing, line.file).text.has(line.line)) return null;
  const lines = rowsOf(profile.lines).filter((row) => row.file === line.file);
  const heat = { total: profile.samples, hottest: line.samples };
  return card(["The hottest line ", lineLink(line, `${lineName(line)} in ${shortName(line)}`)],
    sourceTable(lines, heat, listing, line.line, 4));
}

/** @param {Part} part @param {Profile} profile */
function profileAnswer(part, profile) {
  const functions = rowsOf(profile.functions);
  const lines = rowsOf(profile.lines);
  if (functions.length === 0) return [runTiles(part)];
  return [
    runTiles(part),
    ...(profile.threads && profile.waits ? waitingCards(profile.threads, profile.waits) : []),
    hottestData(part),
    el("div", "pair",
      card(["Hottest functions ", link({ view: "functions" }, `All ${withCommas(functions.length)}`)],
        hottestTable(functions, profile.samples, false)),
      card(["Hottest lines ", link({ view: "lines" }, `All ${withCommas(lines.length)}`)],
        hottestTable(lines, profile.samples, true))),
    hottestSource(profile),
  ];
}

/** @param {Part} part @param {Counts} counts */
function countsAnswer(part, counts) {
  return [
    runTiles(part), eventsCard(part, counts), metricsCard(part, counts),
    ...part.advice.map((advice) => aside(advice)),
  ];
}

/** @param {Part} part */
export function overview(part) {
  const { execution, profile, counts } = part;
  return [
    budgetCard(),
    ...(profile ? profileAnswer(part, profile) : counts ? countsAnswer(part, counts) : []),
    provenanceCards(part),
    !part.spread && execution.reports > execution.runs &&
      aside("psprocess --by rank, process or thread adds a chart of how these reports differ."),
    data.parts.length > 1 && aside("Reports of different events, thresholds or engines are not added up; " +
      "the menu at the top has each part."),
  ];
}
