// When the samples fell: the strips, which the reader drags over to choose a part, and the phases.
import { rowsOf } from "./data.js";
import { aside, card, el, fill, matcher, placed, searchBox } from "./dom.js";
import { costName, shortName } from "./names.js";
import { counted, fixed, percent } from "./numbers.js";
import { hottestTable } from "./profile_tables.js";
import { addressWith, link, remember, setting, tab } from "./route.js";
import { boundsOf, selectedPartOf, selectionOf, timeAfter } from "./selection.js";
import { drawLanes, drawRegions, lanesOf } from "./strips.js";
import { plainTable } from "./table.js";

/** It lies over all the strips. @param {Timeline} timeline */
function dragArea(timeline) {
  const marker = el("span", "chosen-time");
  const area = el("div", "drag-area", marker);
  /** @param {Selected | null} selected */
  const mark = (selected) => {
    marker.hidden = !selected;
    if (!selected) return;
    placed(marker, (selected.first - 1) / timeline.slices, (selected.last - selected.first + 1) / timeline.slices);
    const { from, to } = boundsOf(timeline, selected);
    fill(marker, el("span", "", `${from}–${to} s`));
  };
  /** @type {number | null} */
  let start = null;
  /** Null until the pointer has left the slice where it went down. @param {PointerEvent} event */
  const dragged = (event) => {
    const { left, width } = area.getBoundingClientRect();
    const slice = Math.min(Math.max(Math.ceil(((event.clientX - left) / width) * timeline.slices), 1), timeline.slices);
    start ??= slice;
    return slice === start ? null : { first: Math.min(start, slice), last: Math.max(start, slice) };
  };
  area.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    area.setPointerCapture(event.pointerId);
    dragged(event);
  });
  area.addEventListener("pointermove", (event) => start !== null && mark(dragged(event)));
  area.addEventListener("pointerup", (event) => {
    if (start === null) return;
    const selected = dragged(event);
    location.hash = addressWith(selected ? boundsOf(timeline, selected) : { from: "", to: "" });
  });
  area.addEventListener("lostpointercapture", () => {
    start = null;
    mark(selectionOf(timeline));
  });
  mark(selectionOf(timeline));
  return area;
}

/** @param {Timeline} timeline */
function timeAxis(timeline) {
  return el("div", "time-axis", [0, 0.25, 0.5, 0.75, 1].map((share) =>
    el("span", "", `${fixed(timeAfter(timeline, share * timeline.slices), timeline.slice < 0.05 ? 2 : 1)} s`)));
}

/** @param {string} name @param {string} label @param {string[]} choices the first holds unless another is set */
function switchOf(name, label, choices) {
  const chosen = choices.includes(setting(name)) ? setting(name) : choices[0];
  const element = choices.length > 1 && el("nav", { class: "switch", "aria-label": label },
    choices.map((choice) => tab(addressWith({ [name]: choice }), `By ${choice}`, choice === chosen)));
  return { chosen, element };
}

/** @param {Part} part @param {Profile} profile @param {Timeline} timeline */
function stripsCard(part, profile, timeline) {
  const { strips } = timeline;
  const differs = (/** @type {StripLevel} */ level) => strips.some((strip) => strip[level] !== strips[0][level]);
  const levels = switchOf("strips", "Strips",
    [...(differs("rank") ? ["rank"] : []), "thread", ...(differs("process") ? ["process"] : [])]);
  const colors = switchOf("colors", "Colours", timeline.has_states ? ["state", "function"] : ["function"]);
  const level = /** @type {StripLevel} */ (levels.chosen);
  const chart = el("div", "strips");
  const legend = el("p", "strip-legend");
  const status = el("span", { class: "status", role: "status" });
  /** @param {string} query */
  const draw = (query) => {
    const matches = matcher(query);
    const lanes = lanesOf(strips.filter((strip) => matches(strip[level])), level, timeline.slices);
    const { rows, paints } = drawLanes(lanes, colors.chosen === "state");
    fill(chart, drawRegions(timeline), rows, dragArea(timeline));
    fill(legend, paints.map(({ name, color }) => {
      const swatch = el("span", "swatch");
      swatch.style.background = color;
      return el("span", { title: name }, swatch, shortName({ function: name, module: "" }));
    }));
    const members = lanes.reduce((sum, lane) => sum + lane.members, 0);
    status.textContent = counted(members, level) + (members > lanes.length ? `, in ${lanes.length} groups` : "");
  };
  draw(setting("filter"));
  return card(`Timeline of ${costName(part, profile)}`,
    el("div", "toolbar", searchBox("Filter", setting("filter"), (text) => {
      remember({ filter: text });
      draw(text);
    }), levels.element, colors.element, status),
    chart, timeAxis(timeline), legend,
    aside("Drag over the strips, or choose a phase, to cut the tables and the flame graph to that time. ",
      colors.chosen === "function" && "A column's height is its samples, and its colour its main function. ",
      `Each is a slice of ${fixed(timeline.slice, 3)} s.`));
}

/** @param {Timeline} timeline */
function phasesCard({ phases }) {
  return card("Phases", plainTable([
    {
      title: "Seconds", kind: "label",
      cell: ({ from, to }) => {
        const bounds = { from: fixed(from, 3), to: fixed(to, 3) };
        const isChosen = setting("from") === bounds.from && setting("to") === bounds.to;
        return tab(addressWith(bounds), `${bounds.from}–${bounds.to}`, isChosen);
      },
    },
    { title: "CPUs busy", kind: "number strong", cell: ({ cpus_busy: n }) => (n === null ? "-" : fixed(n, 2)) },
    {
      title: "Main functions", kind: "name",
      cell: (phase) => phase.functions.slice(0, 3).map((own) =>
        `${shortName(own)} ${percent(own.samples, phase.samples, 0)}`).join(", ") || "(no sample of running code)",
    },
  ], phases));
}

/** @param {Part} part @param {Profile} whole @param {Timeline} timeline */
export function timelineView(part, whole, timeline) {
  const profile = selectedPartOf(whole);
  return [
    stripsCard(part, whole, timeline),
    phasesCard(timeline),
    el("div", "pair",
      card(["Hottest functions ", link({ view: "functions" }, "All")],
        hottestTable(rowsOf(profile.functions), profile.samples, false)),
      card(["Hottest lines ", link({ view: "lines" }, "All")],
        hottestTable(rowsOf(profile.lines), profile.samples, true))),
  ];
}
