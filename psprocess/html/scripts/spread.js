// How cost is spread over ranks, processes or threads.
import { data, grouped, largest } from "./data.js";
import { aside, card, el, fill, flag, placed } from "./dom.js";
import { groupName, quantityName } from "./names.js";
import { amountOf, counted, fixed } from "./numbers.js";
import { setting, tabWith } from "./route.js";
import { sortableTable } from "./table.js";

const MOST_COLUMNS = 128;

/** The range, the mean, and a dot for each member. @param {SpreadRow} row @param {number} scale */
function strip(row, scale) {
  const at = (/** @type {number} */ value) => (scale > 0 ? Math.max(value, 0) / scale : 0);
  // Of thousands of members, many fall on the same spot.
  const spots = new Set(row.values.flatMap((value) => (value === null ? [] : [Math.round(100 * at(value))])));
  return el("span", { class: "plot members", "aria-hidden": "true" },
    placed(el("span", "range"), at(row.min), at(row.max) - at(row.min)),
    [...spots].map((spot) => placed(el("span", "dot"), spot / 100)),
    placed(el("span", "mean"), at(row.mean)));
}

/** @param {Spread} spread @param {SpreadRow} row */
function memberValues({ by, members }, row) {
  const MOST_IN_A_LIST = 32;
  const rows = members.map((member, index) => ({ member, value: row.values[index] }));
  const text = (/** @type {number | null} */ value) => (value === null ? "no value" : amountOf(value, row));
  if (rows.length <= MOST_IN_A_LIST) {
    return el("ul", "member-values", rows.map(({ member, value }) =>
      el("li", "", el("span", "faint", `${by} ${member}: `), text(value))));
  }
  return el("details", "", el("summary", "", `The value of each ${by}`), sortableTable({
    id: "members", rows, textOf: ({ member }) => member,
    columns: [
      { title: "Value", kind: "number", key: ({ value }) => value ?? -1, cell: ({ value }) => text(value) },
      { title: `The ${by}`, kind: "name", cell: ({ member }) => member },
    ],
  }));
}

/** A column for each member; with too many, for the highest of some neighbours.
 * @param {Spread} spread @param {SpreadRow} row */
function memberChart(spread, row) {
  if (row.values.length === 0) return [aside("Only the costliest rows keep a value for each member.")];
  const step = Math.ceil(row.values.length / MOST_COLUMNS);
  const count = Math.ceil(row.values.length / step);
  const heightOf = (/** @type {number} */ value) => `${row.max > 0 ? (100 * Math.max(value, 0)) / row.max : 0}%`;
  const summary = `Highest: ${spread.by} ${row.highest}, with ${amountOf(row.max, row)}. ` +
    `The dashed line is the mean, ${amountOf(row.mean, row)}.`;
  const reading = aside(summary);
  const columns = Array.from({ length: count }, (_, index) => {
    const values = row.values.slice(index * step, (index + 1) * step);
    const member = index * step + Math.max(values.indexOf(largest(values.map(Number))), 0);
    const value = row.values[member];
    const text = `${spread.by} ${spread.members[member]}: ${value === null ? "no value" : amountOf(value, row)}`;
    const filled = el("span", value === row.max ? "filled highest" : "filled");
    filled.style.height = heightOf(value ?? 0);
    const column = el("div", { class: "column", role: "img", "aria-label": text }, value === null ? "?" : filled,
      count <= 16 && el("span", "member", spread.members[member]));
    column.addEventListener("mouseenter", () => fill(reading, text));
    column.addEventListener("mouseleave", () => fill(reading, summary));
    return column;
  });
  const mean = el("span", "mean-line");
  mean.style.bottom = heightOf(row.mean);
  return [el("div", "columns", columns, mean), reading,
    step > 1 && aside(`Each column is the highest of ${step} neighbours.`), memberValues(spread, row)];
}

/** @param {Spread} spread @param {string} title @param {SpreadRow[]} rows @param {SpreadRow} chosen */
function spreadTable(spread, title, rows, chosen) {
  // Functions share a unit, and so a scale.
  const scale = rows[0].scope === "function" ? largest(rows.map((row) => row.max)) : 0;
  /** @param {string} name @param {"min" | "mean" | "max"} field @returns {Column<SpreadRow>} */
  const figure = (name, field) => ({
    title: name, kind: field === "mean" ? "number" : "number minor",
    key: (row) => row[field], cell: (row) => amountOf(row[field], row),
  });
  return card(title, sortableTable({
    id: title, rows, textOf: (row) => `${quantityName(row)} ${row.place}`,
    columns: [
      {
        title: "Name", kind: "name", key: quantityName,
        cell: (row) => [
          tabWith({ row: String(spread.rows.indexOf(row)) }, quantityName(row), row === chosen),
          row.members < spread.members.length && flag(`in ${row.members} only`)],
      },
      { title: "Spread", kind: "chart roomy", cell: (row) => strip(row, scale || row.max) },
      figure("Min", "min"), figure("Mean", "mean"), figure("Max", "max"),
      {
        title: "Imbalance", kind: "number strong", key: (row) => row.imbalance,
        cell: (row) => `${fixed(100 * row.imbalance, 1)}%`,
      },
      { title: `Highest ${spread.by}`, kind: "place member-name", cell: (row) => row.highest },
    ],
  }));
}

/** @param {Spread} spread */
export function spreadView(spread) {
  const chosen = spread.rows[Number(setting("row") || -1)] ??
    spread.rows.find((row) => row.scope === "function") ??
    spread.rows.find((row) => Object.hasOwn(data.clocks, row.name)) ??
    spread.rows.find((row) => row.name === "wall_seconds") ?? spread.rows[0];
  if (!chosen) return [aside("There is nothing to split.")];
  const groups = [...grouped(spread.rows, groupName)].reverse();
  const chart = card([el("code", "", quantityName(chosen)), chosen.scope === "function" && `: ${chosen.name}`,
    ` over ${counted(spread.members.length, spread.by)}`], memberChart(spread, chosen));
  return [
    chart,
    ...groups.map(([title, rows]) => spreadTable(spread, title, rows, chosen)),
    aside(`Each dot is a ${spread.by}, and the upright line is the mean; the scale starts at 0. Imbalance is how ` +
      "far the highest lies above the mean. A function's cost is its samples times the period."),
  ];
}
