// Tables with a column for each event and metric.
import { UNKNOWN, data, unpack } from "./data.js";
import { aside, card, el } from "./dom.js";
import { baseName, lineName, searchedNames, shortName } from "./names.js";
import { amountOf, percent } from "./numbers.js";
import { functionLink } from "./route.js";
import { sortableTable } from "./table.js";

/** @type {WeakMap<PackedTable, TableRow[]>} */
const unpackedTables = new WeakMap();

/** @param {PackedTable} table */
export function tableRows(table) {
  const { keys, columns } = table;
  const rows = unpackedTables.get(table) ?? unpack(table.rows, keys.length + 1 + columns.length, (fields) => {
    const text = (/** @type {string} */ key) => data.strings[fields[keys.indexOf(key)] ?? 0];
    return {
      module: text("module"), file: text("file"), function: text("function"), line: fields[keys.length],
      labels: Object.fromEntries(keys.map((key) => [key, text(key)])),
      values: fields.slice(keys.length + 1),
    };
  });
  unpackedTables.set(table, rows);
  return rows;
}

/** The one whose columns include the part's. @param {Part} part */
export function joinOf(part) {
  return data.joined.find((join) => join.functions.parts.includes(data.parts.indexOf(part)));
}

/** @param {TableColumn} column */
export function columnTitle({ name, origin, unit, mean_of_runs: runs }) {
  const facts = [origin, !Object.hasOwn(data.clocks, name) && unit, runs && `mean of ${runs}`];
  return `${name} (${facts.filter(Boolean).join(", ")})`;
}

/** @param {TableColumn} column @param {number | null} value */
export function valueText(column, value) {
  if (value === null) return column.kind === "metric" ? "" : "unavailable";
  return amountOf(value, column);
}

/** @param {PackedTable} table @returns {Column<TableRow>[]} */
export function valueColumns({ columns, totals }) {
  return columns.map((column, index) => ({
    // Two events may differ in their periods alone, and a title is what sorting goes by.
    title: columnTitle(column) + (columns.findIndex((own) => columnTitle(own) === columnTitle(column)) < index
      ? ` #${index + 1}` : ""),
    kind: "number event",
    key: (row) => row.values[index] ?? -Infinity,
    cell(row) {
      const [value, total] = [row.values[index], totals[index]];
      const hasShare = column.kind === "event" && value !== null && total !== null;
      return [valueText(column, value), hasShare && el("span", "faint share", percent(value, total))];
    },
  }));
}

/** @param {TableRow} row @param {string} key */
function keyText(row, key) {
  if (key === "function") return shortName(row);
  if (key === "call") return shortName({ function: row.labels.call, module: "" });
  if (key === "line") return `${shortName(row)} ${lineName(row)}`;
  if (key === "file" && row.file === UNKNOWN) return `${UNKNOWN} in ${baseName(row.module)}`;
  return key === "region" && !row.labels.region ? "(outside all regions)" : row.labels[key];
}

/** @param {PackedTable} table @param {string} key @returns {Column<TableRow>} */
export function keyColumn({ columns, parts }, key) {
  /** The source is that of the first part in which the row has samples. @param {TableRow} row */
  const linked = (row) => {
    const part = parts[row.values.findIndex((value, index) => value && columns[index].kind === "event")] ?? parts[0];
    const names = joinOf(data.parts[part])?.module_names ?? {};
    const module = Object.keys(names).find((path) => names[path] === row.module &&
      data.parts[part].profile?.modules.some((id, index) => index % 5 === 1 && data.strings[id] === path));
    return functionLink({ function: row.function, module: module ?? row.module }, keyText(row, key),
      { part: String(part + 1), ...(key === "line" && { file: row.file, line: String(row.line) }) });
  };
  return {
    title: `${key[0].toUpperCase()}${key.slice(1)}`,
    kind: "name key",
    key: (row) => (key === "rank" ? Number(row.labels.rank) : keyText(row, key)),
    cell: (row) => (key === "function" || key === "line" ? linked(row) : keyText(row, key)),
  };
}

/** @param {PackedTable} table @param {string} id tells its settings from those of other tables in the view */
export function tableCard(table, id) {
  const values = valueColumns(table);
  return card(`Events by ${table.by.join(", ")}`,
    sortableTable({
      id, rows: tableRows(table), order: `-${values[0]?.title}`,
      columns: [...table.by.map((key) => keyColumn(table, key)), ...values],
      textOf: (row) =>
        `${Object.values(row.labels).join(" ")} ${searchedNames(row)} ${lineName(row)} ${row.file}:${row.line}`,
    }),
    table.notes.map((note) => aside(note)));
}

/** The other columns of one function's lines, for the margin of its source.
 * @param {Part} part @param {Place} place @returns {Margin | undefined} */
export function marginOf(part, place) {
  const join = joinOf(part);
  if (!join) return undefined;
  const nameOf = (/** @type {string} */ path) => join.module_names[path] ?? path;
  const isOfIt = (/** @type {Place} */ other) =>
    other.function === place.function && nameOf(other.module) === nameOf(place.module);
  return {
    columns: join.lines.columns,
    rows: tableRows(join.lines).filter(isOfIt),
    listings: join.lines.parts.flatMap((index) => data.parts[index].profile?.listings ?? [])
      .filter((own) => isOfIt({ function: data.strings[own.function], module: data.strings[own.module] })),
  };
}
