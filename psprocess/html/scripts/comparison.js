// What changed from the baseline, and whether the budget was kept.
import { data, grouped, largest } from "./data.js";
import { aside, card, el, placed } from "./dom.js";
import { groupName, quantityName } from "./names.js";
import { amountOf, changeText, counted } from "./numbers.js";
import { sortableTable } from "./table.js";

/** @type {Record<string, string>} */
const VERDICT_MARKS = { higher: "▲", lower: "▼", same: "=", unclear: "~", inconclusive: "~", unknown: "?" };

/** @param {Change} change */
function isSignificant(change) {
  return change.verdict === "higher" || change.verdict === "lower";
}

/** More of an event is worse. Of a metric, that depends. @param {Change} change */
function toneOf(change) {
  return !isSignificant(change) ? "faint" : change.kind === "metric" ? "strong" : change.verdict;
}

/** @param {Change} change */
function intervalText({ interval }) {
  return interval ? `${changeText(interval[0])} to ${changeText(interval[1])}` : "-";
}

/** @param {Change} change @param {number} reach the change at either edge */
function intervalPlot(change, reach) {
  const at = (/** @type {number} */ value) => 0.5 + Math.max(-0.5, Math.min(0.5, value / reach / 2));
  const { interval } = change;
  return el("span", { class: `plot ${toneOf(change)}`, "aria-hidden": "true" },
    placed(el("span", "zero"), 0.5),
    interval && placed(el("span", "range"), at(interval[0]), at(interval[1]) - at(interval[0])),
    change.change !== null && Math.abs(change.change) <= reach && placed(el("span", "dot"), at(change.change)));
}

/** @param {string} title @param {Change[]} rows */
function changeCard(title, rows) {
  // The wild intervals of rarely sampled functions must not flatten the rest.
  const extent = (/** @type {Change} */ row) => largest([row.change ?? 0, ...row.interval ?? []].map(Math.abs));
  const telling = rows.some(isSignificant) ? rows.filter(isSignificant) : rows.slice(0, 5);
  const reach = Math.ceil(10 * Math.max(largest(telling.map(extent)), 0.01)) / 10;
  /** @param {string} name @param {"before" | "after"} side @returns {Column<Change>} */
  const figure = (name, side) => ({
    title: name, kind: "number minor", key: (row) => row[side] ?? 0,
    cell: (row) => row[side] !== undefined && amountOf(row[side], row),
  });
  return card(title, sortableTable({
    id: title, rows, textOf: (row) => `${quantityName(row)} ${row.place} ${row.reading ?? row.verdict}`,
    columns: [
      { title: "Name", kind: "name", key: quantityName, cell: quantityName },
      figure("Before", "before"), figure("After", "after"),
      {
        title: "Change", kind: "number strong", key: (row) => row.change ?? Infinity,
        cell: (row) => changeText(row.change),
      },
      { title: "95% interval", kind: "number wraps", cell: intervalText },
      { title: `±${Math.round(100 * reach)}%`, kind: "chart minor centered", cell: (row) => intervalPlot(row, reach) },
      {
        title: "Verdict", kind: "verdict", key: (row) => row.verdict,
        cell: (row) => el("span", toneOf(row),
          `${VERDICT_MARKS[row.reading ?? row.verdict]} ${row.reading ?? row.verdict}`),
      },
    ],
  }));
}

/** @param {Comparison} comparison */
export function comparisonView(comparison) {
  return [
    budgetCard(),
    el("ul", "reading", comparison.notes.map((note) => el("li", "", note))),
    comparison.geometric_means.length > 0 &&
      changeCard(`Geometric means of ${counted(comparison.programs.length, "program")}`, comparison.geometric_means),
    ...comparison.programs.flatMap(({ program, runs_before: before, runs_after: after, changes }) =>
      [...grouped(changes, groupName)].map(([title, rows]) =>
        changeCard(`${title} (${program}: ${counted(before, "run")} before, ${after} after)`, rows))),
    aside("Before and after are the means of the runs. An interval that reaches the edge of its chart may go on."),
  ];
}

export function budgetCard() {
  /** @type {Record<string, [string, string]>} */
  const marks = { broken: ["higher", "✕ BROKEN"], undecided: ["", "? UNDECIDED"], kept: ["faint", "✓ kept"] };
  return data.budget.length > 0 && card("Budget", el("ul", "findings", data.budget.map(({ outcome, text }) =>
    el("li", "", el("strong", ...marks[outcome]), " ", text))));
}
