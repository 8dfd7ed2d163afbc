// The data that samples touched: the objects, the lines that touch each, and shared cache lines.
import { keyColumn, tableRows, valueColumns } from "./columns.js";
import { data, isSamePlace } from "./data.js";
import { aside, bar, card, el } from "./dom.js";
import { lineName, searchedNames, shortName } from "./names.js";
import { counted, fixed, percent, withCommas } from "./numbers.js";
import { functionLink, link, setting, tabWith } from "./route.js";
import { plainTable, sortableTable } from "./table.js";

/** @param {Part} part */
export function dataOf(part) {
  return data.data.find(({ objects }) => objects.parts.includes(data.parts.indexOf(part)));
}

/** @param {DataTables} tables @param {Part} part */
function columnOf(tables, part) {
  return tables.objects.parts.indexOf(data.parts.indexOf(part));
}

/** @param {DataObject} object @param {Child} name */
function objectCell({ kind, source }, name) {
  const isNamed = ["heap", "global", "file"].includes(kind);
  return [name, isNamed && el("span", "faint", ` ${kind}`),
    source !== "" && el("div", "faint", el("code", "", source))];
}

/** @param {CodePlace} place */
function codeLink(place) {
  return [functionLink(place, lineName(place), { file: place.file, line: String(place.line) }),
    el("span", "faint", ` in ${shortName(place)}`)];
}

/** @param {DataTables} tables @param {string} chosen */
function objectsCard({ objects, facts }, chosen) {
  const rows = tableRows(objects);
  const factsOf = new Map(rows.map((row, index) => [row, facts[index]]));
  const about = (/** @type {TableRow} */ row) => /** @type {DataObject} */ (factsOf.get(row));
  const values = valueColumns(objects);
  return card("Data", sortableTable({
    rows, order: `-${values[0].title}`,
    columns: [
      {
        title: "Data", kind: "name key", key: (row) => row.labels.data,
        cell: (row) => objectCell(about(row),
          tabWith({ object: row.labels.data }, row.labels.data, row.labels.data === chosen)),
      },
      ...values,
      { title: "Size", kind: "number", key: (row) => about(row).bytes ?? 0, cell: (row) => about(row).size },
      { title: "Touched most by", kind: "name minor", cell: (row) => codeLink(about(row).touched_most_by) },
    ],
    textOf: (row) => `${row.labels.data} ${about(row).kind} ${about(row).source}`,
  }), aside("Choose an object for the lines that touch it. A size is the most that it held at once in one process."));
}

/** @param {PackedTable} lines @param {string} chosen */
function touchersCard(lines, chosen) {
  const values = valueColumns(lines);
  return card(["Lines that touch ", el("code", "", chosen)], sortableTable({
    id: "lines", rows: tableRows(lines).filter((row) => row.labels.data === chosen), order: `-${values[0].title}`,
    columns: [keyColumn(lines, "line"), ...values],
    textOf: (row) => `${searchedNames(row)} ${row.file}:${row.line}`,
  }));
}

/** @param {DataTables} tables */
export function dataView(tables) {
  const chosen = setting("object") || (tables.facts[0]?.data ?? "");
  const cards = [objectsCard(tables, chosen), chosen !== "" && touchersCard(tables.lines, chosen)];
  return setting("object") ? cards.reverse() : cards;
}

/** For the overview. @param {Part} part */
export function hottestData(part) {
  const tables = dataOf(part);
  if (!tables) return null;
  const column = columnOf(tables, part);
  const total = tables.objects.totals[column] ?? 0;
  const rows = tableRows(tables.objects)
    .map((row, index) => ({ ...tables.facts[index], value: row.values[column] ?? 0 }))
    .sort((a, b) => b.value - a.value);
  return card([`Hottest data (${tables.objects.columns[column].origin}) `,
    link({ view: "data" }, `All ${withCommas(rows.length)}`)], plainTable([
    { title: "Share", kind: "number strong", cell: (row) => percent(row.value, total) },
    { title: "Relative", kind: "chart short", cell: (row) => bar(row.value / rows[0].value) },
    { title: "Data", kind: "name", cell: (row) => objectCell(row, link({ view: "data", object: row.data }, row.data)) },
    { title: "Size", kind: "number", cell: (row) => row.size },
  ], rows.slice(0, 8)));
}

/** What each line of a function touches. @param {Part} part @param {Place} place @returns {LineData | undefined} */
export function lineDataOf(part, place) {
  const tables = dataOf(part);
  if (!tables) return undefined;
  const column = columnOf(tables, part);
  const own = tableRows(tables.lines).filter((row) => isSamePlace(row, place) && row.values[column]);
  const valueOf = (/** @type {TableRow} */ row) => row.values[column] ?? 0;
  return (file, line) => {
    const rows = own.filter((row) => row.file === file && row.line === line).sort((a, b) => valueOf(b) - valueOf(a));
    const total = rows.reduce((sum, row) => sum + valueOf(row), 0);
    return rows.slice(0, 4).flatMap((row, index) => [index === 0 ? "data: " : ", ",
      link({ view: "data", object: row.labels.data }, row.labels.data), ` ${percent(valueOf(row), total, 0)}`]);
  };
}

/** @param {SharedLine[]} lines */
export function sharingView(lines) {
  const MOST_LINES = 50;
  if (lines.length === 0) return card("Sharing", aside("No cache line was sampled while threads wrote it by turns."));
  return [...lines.slice(0, MOST_LINES).map((line) =>
    card([`${line.kind === "true" ? "True" : "False"} sharing of `, el("code", "", line.data),
      `: ${line.threads} threads, ${fixed(line.percent, 2)}% of the samples`], plainTable([
      { title: "Samples", kind: "number", cell: (write) => withCommas(write.samples) },
      { title: "Thread", kind: "number", cell: (write) => `${line.pid}.${write.thread}` },
      { title: "Bytes", kind: "number", cell: (write) => `${write.offset}–${write.offset + write.bytes - 1}` },
      { title: "Data", kind: "name minor", cell: (write) => link({ view: "data", object: write.data }, write.data) },
      { title: "Written by", kind: "name", cell: (write) => write.line > 0 ? codeLink(write) : shortName(write) },
    ], line.writes), aside(line.kind === "true"
      ? "The threads write the same bytes of this cache line: give each its own copy."
      : "The threads were seen to write different bytes of this cache line: pad their data apart, to 64 bytes."))),
  lines.length > MOST_LINES &&
    aside(`The text and JSON have ${counted(lines.length - MOST_LINES, "more cache line")}.`)];
}
