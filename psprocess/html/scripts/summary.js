// The answer, as psprocess worded it.
import { data, rowsOf } from "./data.js";
import { el } from "./dom.js";
import { lineName, shortName } from "./names.js";
import { functionLink } from "./route.js";

/** Links the function that it names, in the first part that has samples there. @param {Sentence} sentence */
function linkedText({ kind, text, place }) {
  const part = data.parts.findIndex(({ profile }) =>
    profile && rowsOf(profile.functions).some((row) => row.function === place?.function));
  const name = place && part >= 0 ? (kind === "source" ? lineName(place) : shortName(place)) : "";
  const at = text.indexOf(name);
  if (!place || !name || at < 0) return [text];
  const where = { part: part > 0 ? String(part + 1) : "", file: place.file, line: String(place.line) };
  return [text.slice(0, at), functionLink(place, name, where), text.slice(at + name.length)];
}

export function summaryCard() {
  const first = data.summary.find(({ kind }) => kind === "finding");
  return el("section", { class: "card summary", "aria-label": "Summary" }, el("h2", "", "Summary"),
    data.summary.map((sentence) => {
      const { kind, text } = sentence;
      if (kind === "caveat") return el("p", "warning", text);
      const command = text.indexOf(": ") + 2;
      if (kind === "next") return el("p", kind, text.slice(0, command), el("code", "", text.slice(command)));
      return el("p", sentence === first ? "headline" : kind, linkedText(sentence));
    }));
}
