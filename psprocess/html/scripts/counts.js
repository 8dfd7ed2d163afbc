// A counting report's events and metrics.
import { data } from "./data.js";
import { card, el, flag } from "./dom.js";
import { amountOf, fixed, withCommas } from "./numbers.js";
import { sortableTable } from "./table.js";

/** @param {Part} part @param {number} measuredFraction */
export function countFlag(part, measuredFraction) {
  if (part.method.simulated) return flag("simulated");
  return measuredFraction < 1 && flag(`estimate; measured ${fixed(100 * measuredFraction, 1)}% of the time`);
}

/** @param {Part} part @param {Metric} metric */
export function metricFlag(part, metric) {
  return metric.value !== null && (part.method.simulated ? flag("simulated") : metric.estimate && flag("estimate"));
}

/** @param {number | null} value */
export function metricValue(value) {
  return value === null ? flag("unavailable") : fixed(value, 3);
}

/** @param {Part} part @param {EventCount} event */
function eventRemarks(part, event) {
  return [
    Object.hasOwn(data.clocks, event.name) &&
      el("strong", "", `${amountOf(Number(event.value), { name: event.name, kind: "event" })} `),
    countFlag(part, event.measured_fraction),
    event.engine === "timer" && flag("from getrusage"),
    ...part.method.substitutions.filter(({ used }) => used === event.name)
      .map(({ requested }) => flag(`in place of ${requested}`)),
    event.definition !== event.name && event.definition && el("div", "formula", event.definition),
  ];
}

/** @param {Part} part @param {Counts} counts */
export function eventsCard(part, counts) {
  const rows = [
    ...counts.events.map((event) => ({ ...event, remarks: () => eventRemarks(part, event) })),
    ...part.method.unavailable.map(({ event, reason }) =>
      ({ name: event, value: "", description: reason, remarks: () => [] })),
  ];
  return card("Events", sortableTable({
    id: "Events", rows, textOf: (row) => `${row.name} ${row.description}`,
    columns: [
      { title: "Event", kind: "label", key: (row) => row.name, cell: (row) => row.name },
      {
        title: "Count", kind: "number strong", key: (row) => (row.value ? Number(row.value) : -1),
        cell: (row) => (row.value ? withCommas(row.value) : flag("unavailable")),
      },
      { title: "Description", kind: "prose", cell: (row) => [row.description, " ", ...row.remarks()] },
    ],
  }));
}

/** @param {Part} part @param {Counts} counts */
export function metricsCard(part, counts) {
  return counts.metrics.length > 0 && card("Metrics", sortableTable({
    id: "Metrics", rows: counts.metrics, textOf: (row) => `${row.name} ${row.description} ${row.formula}`,
    columns: [
      { title: "Metric", kind: "label", key: (row) => row.name, cell: (row) => row.name },
      { title: "Value", kind: "number strong", cell: (row) => metricValue(row.value) },
      {
        title: "Meaning and formula", kind: "prose",
        cell: (row) => [row.description, " ", metricFlag(part, row),
          el("div", "faint", row.value === null ? row.why_unavailable : row.meaning),
          el("div", "formula", row.formula)],
      },
    ],
  }));
}
