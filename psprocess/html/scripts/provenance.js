// What ran, how it was measured, and what keeps its numbers from being taken at face value.
import { data } from "./data.js";
import { card, el, factList, flag } from "./dom.js";
import { counted, fixed, withCommas } from "./numbers.js";

/** @param {string[]} names */
export function abridged(names, most = 12) {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

/** @param {Part} part */
export function commandOf({ execution }) {
  return (execution.commands.length === 1 && execution.command_line) || abridged(execution.commands);
}

/** They stay in sight in every view. @param {Part} part */
export function badgesOf({ method, profile, counts, execution }) {
  return [
    method.simulated && "Simulated",
    method.substitutions.length > 0 && "Substituted",
    method.unavailable.length > 0 && `${method.unavailable.length} unavailable`,
    counts?.events.some((event) => event.measured_fraction < 1) && "Estimates",
    profile?.lost && `${withCommas(profile.lost)} lost`,
    profile?.throttled && "Throttled",
    execution.to !== undefined && `${fixed(execution.from ?? 0, 3)}–${fixed(execution.to, 3)} s only`,
    execution.incomplete !== null && "Incomplete",
    execution.signal && `Signal ${execution.signal}`,
    execution.exit_status && `Exit status ${execution.exit_status}`,
    data.budget.some((finding) => finding.broken) && "Budget broken",
    data.budget.some((finding) => finding.outcome === "undecided") && "Budget undecided",
  ].map((text) => (text ? flag(text) : null));
}

/** The summary has the one that matters most. @param {Part} part */
export function notesOf(part) {
  const own = new Set(data.comparison ? data.parts.flatMap((each) => each.notes) : part.notes);
  const notes = [...(part.mostly_waited ? [part.mostly_waited] : []), ...own,
    ...data.baseline_notes.map((note) => `In the baseline: ${note}`),
    ...(part.profile ? [...data.not_joined, ...part.advice] : [])];
  if (notes.length === 0) return null;
  return el("details", "notes",
    el("summary", "", el("strong", "", `${counted(notes.length, "note")} on these numbers`),
      el("span", "preview", ` ${notes[0]}`)),
    el("ul", "", notes.map((note) => el("li", "", note))));
}

/** @param {Part} part */
export function provenanceCards(part) {
  const { execution, method, profile } = part;
  const event = profile?.event;
  return el("div", "trio",
    card("What ran", factList([
      ["Command", el("code", "", commandOf(part))],
      ["Annotation", execution.annotation],
      ["Date", execution.date],
      [execution.hosts.length > 1 ? "Hosts" : "Host", abridged(execution.hosts)],
      ["Sum of", execution.reports > 1 &&
        `${counted(execution.reports, "report")}, from ${counted(execution.runs, "run")}`],
      ["Exit status", execution.exit_status !== null && String(execution.exit_status)],
    ])),
    card("How it was measured", factList([
      ["Config", method.config],
      ["Engine", method.engine],
      ["Domain", method.domain],
      ["Event", event ? event.name + (event.description && ` (${event.description})`) : null],
      ["Defined as", event?.definition ?? null],
      ["Period", profile && profile.period],
      ["Precise level", profile && profile.precise !== null && String(profile.precise)],
      ["Call stacks", profile && (profile.unwinder || "none; psrun -g records them")],
    ])),
    part.machine.length > 0 && card("Machine", factList(part.machine)));
}
