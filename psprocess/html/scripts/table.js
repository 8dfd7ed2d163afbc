// Tables. A long one sorts and filters all of its rows, but draws only the first.
import { aside, button, el, fill, matcher, searchBox } from "./dom.js";
import { counted, withCommas } from "./numbers.js";
import { remember, setting } from "./route.js";

const ROWS_AT_FIRST = 100;
const MOST_ROWS_AT_ONCE = 1000;

/** @template T @param {Column<T>[]} columns @param {T} row */
function tableRow(columns, row) {
  return el("tr", "", columns.map((column) => el("td", column.kind, column.cell(row))));
}

/** @template T @param {Column<T>[]} columns */
function headerCells(columns) {
  return columns.map(({ kind = "", title }) => el("th", { class: kind, scope: "col" }, title));
}

/** @param {HTMLElement[]} headers @param {HTMLElement} body */
function framedTable(headers, body) {
  return el("div", "scroller", el("table", "", el("thead", "", el("tr", "", headers)), body));
}

/** @template T @param {Column<T>[]} columns @param {T[]} rows */
export function plainTable(columns, rows) {
  return framedTable(headerCells(columns), el("tbody", "", rows.map((row) => tableRow(columns, row))));
}

/**
 * @template T
 * @param {T[]} rows
 * @param {(row: T) => number | string} key
 * @param {number} direction 1 or -1
 */
function sortedRows(rows, key, direction) {
  const keys = rows.map(key);
  return Array.from(rows.keys())
    .sort((a, b) => direction * (keys[a] < keys[b] ? -1 : keys[a] > keys[b] ? 1 : 0))
    .map((index) => rows[index]);
}

/**
 * @template T
 * @param {object} table
 * @param {Column<T>[]} table.columns
 * @param {T[]} table.rows
 * @param {(row: T) => string} table.textOf what the filter looks at
 * @param {string} [table.id] tells its settings from those of other tables in the view
 * @param {string} [table.order] a column's title, after "-" if descending, where the rows are in one
 * @param {(rows: T[]) => string} [table.summary] of the rows that pass the filter
 */
export function sortableTable({ columns, rows, textOf, id = "", order = "", summary }) {
  const body = el("tbody");
  const status = el("span", { class: "status", role: "status" });
  const foot = el("div", "more");
  const headers = headerCells(columns);
  let query = setting(`filter${id}`);
  let ordered = rows;
  let passing = rows;

  /** @param {number} count */
  function drawMore(count) {
    const start = body.rows.length;
    body.append(...passing.slice(start, start + count).map((row) => tableRow(columns, row)));
    const rest = passing.length - body.rows.length;
    const next = Math.min(rest, MOST_ROWS_AT_ONCE);
    const hadFocus = foot.contains(document.activeElement);
    fill(foot, passing.length === 0 && aside("No row matches."),
      rest > 0 && button(`Show ${withCommas(next)} more of ${withCommas(rest)}`, () => {
        drawMore(next);
        remember({ [`rows${id}`]: String(body.rows.length) });
      }));
    if (hadFocus) body.rows[start]?.querySelector("a")?.focus();
  }

  function filter() {
    const matches = matcher(query);
    passing = query ? ordered.filter((row) => matches(textOf(row))) : ordered;
    status.textContent = (query ? `${withCommas(passing.length)} of ` : "") +
      counted(rows.length, "row") + (summary ? `, ${summary(passing)}` : "");
    fill(body);
    drawMore(Math.max(Number(setting(`rows${id}`)) || 0, ROWS_AT_FIRST));
  }

  /** @param {string} choice */
  function sort(choice) {
    const direction = choice.startsWith("-") ? -1 : 1;
    const index = columns.findIndex((column) => column.title === choice.replace(/^-/, ""));
    const key = columns[index]?.key;
    ordered = key && choice !== order ? sortedRows(rows, key, direction) : rows;
    for (const header of headers) header.removeAttribute("aria-sort");
    if (key) headers[index].setAttribute("aria-sort", direction < 0 ? "descending" : "ascending");
    filter();
  }

  columns.forEach(({ key, title, kind }, index) => {
    if (!key) return;
    fill(headers[index], button(title, () => {
      const current = headers[index].getAttribute("aria-sort");
      const descends = current ? current === "ascending" : kind?.includes("number");
      const choice = descends ? `-${title}` : title;
      remember({ [`sort${id}`]: choice });
      sort(choice);
    }));
  });
  const box = searchBox("Filter", query, (text) => {
    query = text;
    remember({ [`filter${id}`]: text, [`rows${id}`]: "" });
    filter();
  });
  sort(setting(`sort${id}`) || order);
  const needsFilter = id === "" || rows.length > 10 || query !== "";
  return el("div", "", needsFilter && el("div", "toolbar", box, status), framedTable(headers, body), foot);
}
