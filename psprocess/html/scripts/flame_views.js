// The flame graph of a profile, and that of its difference from the baseline.
import { data, tally } from "./data.js";
import { aside, card, el } from "./dom.js";
import { flameGraph } from "./flame_graph.js";
import { baseName, costName, shortName } from "./names.js";
import { amountOf, changeText, counted, percent, withCommas } from "./numbers.js";
import { functionLink, setting, tabWith } from "./route.js";

// A frame that changed by less than this, of its own cost, gets no mark.
const LEAST_MARKED_CHANGE = 0.05;

/** From 0 to 1, and always the same for one text. @param {string} text */
function shadeOf(text) {
  let hash = 0;
  for (let i = 0; i < text.length; ++i) hash = (hash * 31 + text.charCodeAt(i)) % 1009;
  return hash / 1009;
}

/** @param {Part} part @param {Profile} profile @param {CallTree} tree */
export function flameView(part, profile, tree) {
  return card(`Flame graph of ${costName(part, profile)}`, flameGraph(tree, {
    weight: (frame) => frame.samples,
    figures: (frame) => `${counted(frame.samples, tally.noun)}, ${percent(frame.samples, profile.samples)}` +
      (frame.depth > 0 ? `; ${withCommas(frame.self)} in its own code; ${baseName(frame.module)}` : ""),
    paint: (frame, element) => element.style.setProperty("--shade", String(shadeOf(frame.function))),
    linkOf: (frame) => frame.depth > 0 && functionLink(frame, `Open source of ${shortName(frame)}`),
  }));
}

/** @param {Part} part @param {Profile} profile @param {Differential | {why_none: string}} tree */
export function differentialView(part, profile, tree) {
  const title = `Differential flame graph of ${costName(part, profile)}`;
  if ("why_none" in tree) return card(title, el("p", "warning", `There is none. ${tree.why_none}`));
  const showsBaseline = setting("widths") === "before";
  const before = (/** @type {Frame} */ frame) => frame.before * tree.scale_before;
  const after = (/** @type {Frame} */ frame) => frame.samples * tree.scale_after;
  const change = (/** @type {Frame} */ frame) =>
    frame.before > 0 ? after(frame) / before(frame) - 1 : frame.samples > 0 ? null : 0;

  const event = { name: profile.event.name, kind: "event" };
  return card(title,
    (data.comparison?.notes ?? []).map((note) => note.startsWith("WARNING") && el("p", "warning", note)),
    el("p", "legend", el("span", "key grew", "costs more"), el("span", "key shrank", "costs less"),
      el("span", "key steady", `within ${100 * LEAST_MARKED_CHANGE}%`)),
    flameGraph(tree, {
      markLength: 10,
      weight: showsBaseline ? before : after,
      figures: (frame) => `${amountOf(before(frame), event)} → ${amountOf(after(frame), event)} ` +
        `a run, ${changeText(change(frame))} ` +
        `(from ${withCommas(frame.before)} and ${counted(frame.samples, tally.noun)})`,
      paint: (frame, element) => {
        const fraction = change(frame) ?? 1;
        element.classList.add(Math.abs(fraction) < LEAST_MARKED_CHANGE ? "steady" : fraction > 0 ? "grew" : "shrank");
        element.style.setProperty("--shade", String(Math.min(Math.abs(fraction), 1)));
        if (element.textContent) element.prepend(`${changeText(change(frame))} `);
      },
    }, el("nav", { class: "switch", "aria-label": "Widths" },
      tabWith({ widths: "before" }, "Widths before", showsBaseline),
      tabWith({ widths: "" }, "Widths after", !showsBaseline))),
    aside("A cost is samples times the period, with the callees', in the mean run. The marks do not tell " +
      "a change from noise; the comparison's verdicts do. Code that is gone shows under “Widths before”."),
    !tree.has_callers && el("p", "warning",
      "There are no callers here: for those, measure both sides with psrun -g."));
}
