// A profile's samples by module, file, function and line.
import { UNKNOWN, data, grouped, rowsOf, tally } from "./data.js";
import { aside, bar, card, el } from "./dom.js";
import { baseName, costName, lineName, searchedNames, shortName } from "./names.js";
import { counted, percent, withCommas } from "./numbers.js";
import { functionLink, link } from "./route.js";
import { plainTable, sortableTable } from "./table.js";

/** @param {Row} row @param {Child} label */
export function lineLink(row, label) {
  return functionLink(row, label, { file: row.file, line: String(row.line) });
}

/** @type {Column<Row>} */
const moduleColumn = {
  title: "Module", kind: "minor place", key: (row) => baseName(row.module),
  cell: (row) => el("span", { title: row.module }, baseName(row.module)),
};

/** @type {Record<Level, Column<Row>[]>} */
const NAME_COLUMNS = {
  modules: [{
    title: "Module", kind: "name", key: (row) => row.module,
    cell: (row) => link({ view: "functions", filter: row.module }, row.module),
  }],
  files: [{
    title: "File", kind: "name", key: (row) => row.file,
    cell: (row) => row.file === UNKNOWN
      ? link({ view: "lines", filter: `${UNKNOWN}: ${row.module}` }, `${UNKNOWN} in ${baseName(row.module)}`)
      : link({ view: "lines", filter: `${row.file}:` }, row.file),
  }],
  functions: [{
    title: "Function", kind: "name", key: shortName,
    cell: (row) => functionLink(row, shortName(row)),
  }, moduleColumn],
  lines: [{
    title: "Function", kind: "name", key: shortName,
    cell: (row) => lineLink(row, shortName(row)),
  }, {
    title: "Line", kind: "place position-in-file",
    key: (row) => `${baseName(row.file)} ${String(row.line).padStart(10)}`,
    cell: (row) => el("span", { title: row.file }, lineName(row)),
  }, moduleColumn],
};

/** @param {Part} part @param {Profile} profile @param {Level} level */
export function profileTableView(part, profile, level) {
  const all = rowsOf(profile[level]);
  const total = profile.samples;
  const rows = all.filter((row) => (100 * row.samples) / total >= data.least_percent);
  const keyOf = (/** @type {Row} */ row) => `${row.module} ${row.function}`;
  const lines = grouped(level === "functions" ? rowsOf(profile.lines) : [], keyOf);
  /** A function's row has no file, so it is found by those of its lines. @param {Row} row */
  const filesOf = (row) => (lines.get(keyOf(row)) ?? [row]).map(({ file, line }) => `${file}:${line}`).join(" ");
  const samplesOf = (/** @type {Row} */ row) => row.samples;
  return card(`${level[0].toUpperCase()}${level.slice(1)} by ${costName(part, profile)}`,
    sortableTable({
      rows,
      order: `-${tally.title}`,
      columns: [
        { title: tally.title, kind: "number", key: samplesOf, cell: (row) => withCommas(row.samples) },
        { title: "Self %", kind: "number strong", key: samplesOf, cell: (row) => percent(row.samples, total) },
        { title: "Relative", kind: "chart short", cell: (row) => bar(row.samples / all[0].samples) },
        {
          title: "Total %", kind: "number minor faint", key: (row) => row.cumulative,
          cell: (row) => percent(row.cumulative, total),
        },
        ...NAME_COLUMNS[level],
      ],
      textOf: (row) => `${searchedNames(row)} ${filesOf(row)} ${row.module}`,
      summary: (shown) => `${percent(shown.reduce((sum, row) => sum + row.samples, 0), total)} of the ${tally.noun}s`,
    }),
    aside("Total % adds each row to the hotter ones.", rows.length < all.length &&
      ` -t leaves out ${counted(all.length - rows.length, "row")} below ${data.least_percent}%.`));
}

/** @param {Row[]} rows hottest first @param {number} total @param {boolean} areLines */
export function hottestTable(rows, total, areLines) {
  return plainTable([
    { title: "Self %", kind: "number strong", cell: (row) => percent(row.samples, total) },
    { title: "Relative", kind: "chart short", cell: (row) => bar(row.samples / rows[0].samples) },
    {
      title: areLines ? "Line" : "Function", kind: "name clipped",
      cell: (row) => areLines
        ? [lineLink(row, lineName(row)), el("span", "faint", ` in ${shortName(row)}`)]
        : [functionLink(row, shortName(row)), row.function !== UNKNOWN &&
          el("span", "faint", ` in ${baseName(row.module)}`)],
    },
  ], rows.slice(0, 8));
}

/** The exact counts of -finstrument-functions. @param {Part} part */
export function callCountsView(part) {
  return card("Calls, counted exactly", sortableTable({
    rows: part.calls,
    order: "-Calls",
    columns: [
      { title: "Calls", kind: "number", key: (row) => row.calls, cell: (row) => withCommas(row.calls) },
      { title: "Relative", kind: "chart short", cell: (row) => bar(row.calls / part.calls[0].calls) },
      { title: "Function", kind: "name", key: shortName, cell: shortName },
      {
        title: "Called from", kind: "name",
        cell: (row) => row.callers.map((caller) =>
          el("div", "", shortName(caller), el("span", "faint", ` ${withCommas(caller.calls)}`))),
      },
    ],
    textOf: (row) => `${searchedNames(row)} ${row.module}`,
  }));
}
