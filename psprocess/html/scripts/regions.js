// The tree of the regions that a program marked, and what was measured in each.
import { countFlag, metricFlag, metricValue } from "./counts.js";
import { largest, rowsOf, tally } from "./data.js";
import { aside, bar, card, el, flag } from "./dom.js";
import { costName } from "./names.js";
import { duration, percent, withCommas } from "./numbers.js";
import { hottestTable } from "./profile_tables.js";
import { addressWith, setting, tab } from "./route.js";
import { plainTable } from "./table.js";

/** As reports write it. @param {Region} region */
function pathOf(region) {
  return region.path.map((name) => name.replace(/[\\/]/g, "\\$&")).join("/");
}

/** @param {number | null} nanoseconds */
function timeOf(nanoseconds) {
  return nanoseconds === null ? flag("unavailable") : duration(nanoseconds);
}

/** @param {Part} part @param {Region} chosen */
function regionTree(part, chosen) {
  const longest = largest(part.regions.map((region) => region.ns ?? 0));
  return card("Regions", plainTable([
    {
      title: "Region", kind: "label",
      cell: (region) => {
        const name = el("span", region.path.length > 1 ? "branch" : "",
          tab(addressWith({ region: pathOf(region) }), region.path[region.path.length - 1], region === chosen));
        name.style.setProperty("--depth", String(region.path.length - 1));
        return name;
      },
    },
    { title: "Calls", kind: "number", cell: (region) => withCommas(region.calls) },
    { title: "Threads", kind: "number minor", cell: (region) => String(region.threads) },
    { title: "Inclusive", kind: "number strong", cell: (region) => timeOf(region.ns) },
    { title: "Exclusive", kind: "number", cell: (region) => timeOf(region.exclusive_ns) },
    { title: "Inclusive time", kind: "chart wide minor", cell: ({ ns }) => ns !== null && bar(ns / longest) },
  ], part.regions), aside("Exclusive figures leave out the regions inside. Choose a region for its details. " +
    "A region covers only the threads that opened it, not those that they set to work.",
    part.regions.some((region) => region.threads > 1) &&
    " Counts and times are summed over the threads, so a rate is that of one thread."));
}

/** @param {Part} part @param {Counts} counts @param {Region} region */
function regionCounts(part, counts, region) {
  const events = counts.events.map(({ name, description }) => {
    const own = region.events.find((event) => event.name === name);
    return own
      ? [name, withCommas(own.inclusive), withCommas(own.exclusive), description,
        countFlag(part, own.measured_fraction)]
      : [name, flag("unavailable"), flag("unavailable"), description, null];
  });
  const metrics = region.metrics.map((metric) => [metric.name, metricValue(metric.value),
    metricValue(metric.exclusive ?? null), metric.description,
    metric.why_unavailable ? el("div", "faint", metric.why_unavailable) : metricFlag(part, metric)]);
  return card(["Region ", el("code", "", pathOf(region))], plainTable([
    { title: "Event or metric", kind: "label", cell: (row) => row[0] },
    { title: "Inclusive", kind: "number strong", cell: (row) => row[1] },
    { title: "Exclusive", kind: "number", cell: (row) => row[2] },
    { title: "Description", kind: "prose", cell: (row) => [row[3], " ", row[4]] },
  ], [...events, ...metrics]));
}

/** @param {Part} part @param {Profile} profile @param {Region} region */
function regionSamples(part, profile, region) {
  const own = profile.regions.find(({ path }) => path === pathOf(region));
  /** @type {Column<RegionSamples>[]} */
  const ofProcess = own?.process_functions ? [{
    title: "Whole process", kind: "number",
    cell: (row) => row.path && percent(row.process_inclusive ?? 0, profile.samples),
  }] : [];
  const others = rowsOf(own?.process_functions ?? []);
  return el("div", "pair",
    card(`Regions by ${costName(part, profile)}`, plainTable([
      { title: tally.title, kind: "number", cell: (row) => withCommas(row.self) },
      { title: "Self %", kind: "number strong", cell: (row) => percent(row.self, profile.samples) },
      { title: "Incl %", kind: "number", cell: (row) => percent(row.inclusive, profile.samples) },
      ...ofProcess,
      { title: "Region", kind: "name", cell: (row) => row.path || "(outside all regions)" },
    ], profile.regions)),
    card(["Hottest functions of ", el("code", "", pathOf(region))], own?.self
      ? hottestTable(rowsOf(own.functions), own.self, false) : aside("It has no samples of its own.")),
    others.length > 0 && card(["The whole process during ", el("code", "", pathOf(region))],
      hottestTable(others, others[others.length - 1].cumulative, false)));
}

/** @param {Part} part */
export function regionsView(part) {
  const chosen = part.regions.find((region) => pathOf(region) === setting("region")) ?? part.regions[0];
  return [
    regionTree(part, chosen),
    part.counts && regionCounts(part, part.counts, chosen),
    part.profile && regionSamples(part, part.profile, chosen),
  ];
}
