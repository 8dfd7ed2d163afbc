// Source and assembly, with heat in the margin.
import { columnTitle, valueText } from "./columns.js";
import { UNKNOWN, data, grouped, largest, tally, unpack } from "./data.js";
import { aside, el } from "./dom.js";
import { lineName } from "./names.js";
import { counted, percent, withCommas } from "./numbers.js";
import { addressOf, functionLink } from "./route.js";

/** @typedef {{total: number, hottest: number}} Heat */

/** @param {number} samples @param {Heat} heat @param {Child} position @param {Child | Child[]} code */
function codeRow(samples, heat, position, code) {
  const row = el("tr", samples > 0 ? "sampled" : "",
    el("td", "samples", samples > 0 && withCommas(samples)),
    el("td", "heat", samples > 0 && percent(samples, heat.total)),
    el("td", "position", position), el("td", "code", code));
  if (samples > 0) row.style.setProperty("--heat", String(Math.min(samples / heat.hottest, 1)));
  return row;
}

/** @param {string} kind @param {(Child | Child[])[]} children */
function remarkRow(kind, ...children) {
  return el("tr", kind, el("td", "samples"), el("td"), el("td", "position"), el("td", "code", ...children));
}

/** @param {string} position @param {string} code @param {HTMLElement[]} rows */
function codeTable(position, code, rows) {
  return el("div", { class: "scroller listing", tabindex: "0", role: "group", "aria-label": code },
    el("table", "", el("thead", "", el("tr", "", el("th", "samples", tally.title), el("th", "heat", "Share"),
      el("th", "position", position), el("th", "code", code))), el("tbody", "", rows)));
}

/** The lines of a file that the page holds. @param {Listing | undefined} listing @param {string} name */
export function sourceOf(listing, name) {
  const file = listing?.files.find((each) => data.strings[each.name] === name);
  return {
    warning: data.strings[file?.warning ?? 0],
    text: new Map(unpack(file?.text ?? [], 2, ([line, text]) => [line, data.strings[text]])),
  };
}

/**
 * @param {Row[]} rows of one file, hottest first
 * @param {Heat} heat
 * @param {Listing | undefined} listing
 * @param {number} chosenLine
 * @param {number} reach how far from that line to go
 * @param {Margin} [margin]
 * @param {LineData} [lineData]
 */
export function sourceTable(rows, heat, listing, chosenLine, reach = Infinity, margin, lineData) {
  const { file } = rows[0];
  const { text, warning } = sourceOf(listing, file);
  const rowsByLine = grouped(rows, (row) => String(row.line));
  const joined = new Map(margin?.rows.flatMap((row) => (row.file === file ? [[row.line, row.values]] : [])));
  for (const other of margin?.listings ?? []) sourceOf(other, file).text.forEach((code, line) => text.set(line, code));
  const columns = margin?.columns ?? [];
  /** @param {HTMLElement} row @param {number} line */
  const withValues = (row, line) => {
    const values = joined.get(line);
    row.children[1].after(...columns.map((column, index) =>
      el("td", "value", values ? valueText(column, values[index]) : "")));
    return row;
  };
  const lines = [...new Set([...rows.map((row) => row.line), ...joined.keys(), ...text.keys()])]
    .filter((line) => Math.abs(line - chosenLine) <= reach).sort((a, b) => a - b);
  const hasAssembly = Boolean(listing?.instructions.length);
  const table = codeTable("Line", "Source", lines.flatMap((line, index) => {
    const number = line === 0 ? "?" : String(line);
    const own = rowsByLine.get(String(line)) ?? [];
    const row = codeRow(own.reduce((sum, each) => sum + each.samples, 0), heat,
      hasAssembly && own.length > 0
        ? functionLink(own[0], number, { view: "assembly", file, line: String(line) }) : number,
      line === 0 ? el("span", "faint", "(code with no line)") : text.get(line) ?? "");
    row.querySelector("a")?.setAttribute("title", "The instructions of this line");
    if (line === chosenLine) row.classList.add("chosen");
    const isHot = own.some(({ samples }) => samples >= heat.total / 100);
    const objects = (isHot && lineData?.(file, line)) || [];
    const followsGap = text.size > 0 && index > 0 && lines[index - 1] !== line - 1;
    return [...(followsGap ? [withValues(remarkRow("gap", "⋯"), -1)] : []), withValues(row, line),
      ...(objects.length > 0 ? [withValues(remarkRow("objects faint", objects), -1)] : [])];
  }));
  table.querySelector("th.heat")?.after(...columns.map((column) => el("th", "value event", columnTitle(column))));
  return [warning && el("p", "warning", warning), table];
}

/** Links the target of a jump within the function.
 * @param {string} text @param {Set<string>} addresses @param {Place} place */
function instructionText(text, addresses, { function: name, module }) {
  const [, start, address] = /^([^$#]*[ ,])([0-9a-f]+)$/.exec(text) ?? [];
  if (!addresses.has(address)) return text;
  return [start, el("a", { href: addressOf({ view: "assembly", function: name, module, address }) }, address)];
}

/**
 * @param {Row} place the function
 * @param {Listing} listing
 * @param {{file: string, line: number, address: string}} chosen
 */
export function assemblyTable(place, listing, chosen) {
  const { strings } = data;
  const code = unpack(listing.instructions, 7, ([index, address, text, file, line, source, samples]) => ({
    index, line, samples,
    address: strings[address], text: strings[text], file: strings[file] || UNKNOWN, source: strings[source],
  }));
  if (code.length === 0) return [el("p", "warning", strings[listing.why_no_instructions])];
  const heat = { total: place.samples, hottest: largest(code.map((own) => own.samples)) };
  const addresses = new Set(code.map((own) => own.address));
  const rows = code.flatMap((own, i) => {
    const previous = code[i - 1];
    const followsGap = own.index !== (previous ? previous.index + 1 : 0);
    const startsLine = followsGap || own.line !== previous?.line || own.file !== previous.file;
    const row = codeRow(own.samples, heat, own.address, instructionText(own.text, addresses, place));
    if (own.address === chosen.address || (own.file === chosen.file && own.line === chosen.line)) {
      row.classList.add("chosen");
    }
    return [
      ...(followsGap ? [remarkRow("gap", "⋯")] : []),
      ...(startsLine && own.line !== 0 ? [remarkRow("origin",
        functionLink(place, lineName(own), { file: own.file, line: String(own.line) }),
        `  ${own.source.trim()}`)] : []),
      row,
    ];
  });
  const elsewhere = place.samples - code.reduce((sum, own) => sum + own.samples, 0);
  return [
    ...listing.files.map((file) =>
      file.text.length > 0 && file.warning !== 0 && el("p", "warning", strings[file.warning])),
    code.length < listing.instruction_count && el("p", "warning",
      `These are the ${withCommas(code.length)} of ${counted(listing.instruction_count, "instruction")} ` +
      "that lie around the hottest; psprocess --asm -t 0 prints all."),
    codeTable("Address", "Instruction", rows),
    elsewhere > 0 && aside(`Not in these instructions: ${counted(elsewhere, tally.noun)}.`),
  ];
}
