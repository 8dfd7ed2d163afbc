// Shows the view that the URL's fragment names.
import { joinOf, tableCard } from "./columns.js";
import { comparisonView } from "./comparison.js";
import { data, tally } from "./data.js";
import { aside, byId, el, fill } from "./dom.js";
import { differentialView, flameView } from "./flame_views.js";
import { functionView } from "./function_view.js";
import { counted } from "./numbers.js";
import { dataOf, dataView, sharingView } from "./objects.js";
import { overview } from "./overview.js";
import { callCountsView, profileTableView } from "./profile_tables.js";
import { abridged, badgesOf, commandOf, notesOf } from "./provenance.js";
import { regionsView } from "./regions.js";
import { addressOf, rememberPlace, returnToPlace, setting, tab } from "./route.js";
import { selectedPartOf, selectionNotice } from "./selection.js";
import { spreadView } from "./spread.js";
import { summaryCard } from "./summary.js";
import { setUpTheme } from "./theme.js";
import { timelineView } from "./timeline.js";

/** @typedef {{name: string, title: string, draw: () => Child | Child[], under?: string, isCut?: boolean}} View */

/** The one that answers the question asked comes first. @param {Part} part */
function viewsOf(part) {
  const { comparison } = data;
  const { profile, spread } = part;
  /** @type {View[]} */
  const views = [];
  /** @param {string} name @param {string} title @param {View["draw"]} draw @param {string} [under] */
  const add = (name, title, draw, under) => views.push({ name, title, draw, under });

  if (comparison) add("comparison", "Comparison", () => comparisonView(comparison));
  const differential = profile?.differential;
  if (differential) add("differential", "Differential", () => differentialView(part, profile, differential));
  const split = data.splits.find((table) => table.parts.includes(data.parts.indexOf(part)));
  const splitCard = () => (split ? tableCard(split, spread ? "table" : "") : null);
  if (spread) add("spread", `By ${spread.by}`, () => [...spreadView(spread), splitCard()]);
  else if (split) add("split", `By ${split.by.join(", ")}`, splitCard);
  add("overview", "Overview", () => overview(part));
  const join = joinOf(part);
  if (join) add("events", "Side by side", () => [tableCard(join.functions, ""), tableCard(join.lines, "lines")]);
  const tables = dataOf(part);
  if (tables) add("data", "Data", () => dataView(tables));
  const { sharing } = data;
  if (tables && sharing) add("sharing", "Sharing", () => sharingView(sharing));
  if (profile?.samples) {
    /** @param {string} name @param {string} title @param {(selected: Profile) => Child} draw */
    const addCut = (name, title, draw) => views.push({
      name, title, isCut: true,
      draw() {
        const selected = selectedPartOf(profile);
        return selected.samples > 0 ? draw(selected) : aside("No sample fell in this time.");
      },
    });
    const { timeline } = profile;
    if (timeline) {
      views.push({ name: "timeline", title: "Timeline", isCut: true,
        draw: () => timelineView(part, profile, timeline) });
    }
    if (profile.flame) addCut("flame", "Flame graph", (own) => own.flame && flameView(part, own, own.flame));
    addCut("functions", "Functions", (own) => profileTableView(part, own, "functions"));
    addCut("lines", "Lines", (own) => profileTableView(part, own, "lines"));
    addCut("files", "Files", (own) => profileTableView(part, own, "files"));
    addCut("modules", "Modules", (own) => profileTableView(part, own, "modules"));
    add("source", "Source", () => functionView(part, profile, false), "functions");
    add("assembly", "Assembly", () => functionView(part, profile, true), "functions");
  }
  if (part.regions.length > 0) add("regions", "Regions", () => regionsView(part));
  if (part.calls.length > 0) add("calls", "Calls", () => callCountsView(part));
  return views;
}

function partMenu() {
  const menu = el("select", { "aria-label": "Part of the report" }, data.parts.map((part, index) =>
    el("option", "", `${index + 1} of ${data.parts.length}: ` +
      (part.profile ? part.profile.cost : counted(part.counts?.events.length ?? 0, "count")))));
  menu.addEventListener("change", () => {
    location.hash = addressOf({ part: String(menu.selectedIndex + 1), view: setting("view") });
  });
  return menu;
}

/** @param {Part} part @param {View[]} views @param {View} view */
function showMasthead(part, views, view) {
  const program = abridged(part.execution.commands, 3);
  document.title = `${program}: ${view.title} · pskit`;
  fill(byId("program"), program);
  fill(byId("command"), commandOf(part)).title = commandOf(part);
  fill(byId("badges"), badgesOf(part));
  fill(byId("views"), views.filter(({ under }) => !under).map(({ name, title }) =>
    tab(addressOf({ view: name }), title, name === (view.under ?? view.name))));
  byId("views").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
}

/** Brings what a link chose into sight; else the hottest code, if it is far down. @param {HTMLElement} main */
function reveal(main) {
  const rows = /** @type {HTMLElement[]} */ ([...main.querySelectorAll(".chosen")]);
  const heatOf = (/** @type {HTMLElement} */ row) => Number(row.style.getPropertyValue("--heat"));
  const [target] = (rows.length > 0 ? rows : /** @type {HTMLElement[]} */ ([...main.querySelectorAll(".sampled")]))
    .sort((a, b) => heatOf(b) - heatOf(a));
  scrollTo(0, 0);
  if (target && target.getBoundingClientRect().bottom > innerHeight) target.scrollIntoView({ block: "center" });
  // The keyboard goes on from there.
  if (rows.length === 0) return;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

/** A simulation's demand misses say more than all its misses do. */
function firstPart() {
  const [first] = data.parts;
  return (first.method.simulated && data.parts.find((part) => part.is_companion && part.profile?.samples)) || first;
}

/** @param {HTMLSelectElement} menu */
function show(menu) {
  const part = data.parts[Number(setting("part")) - 1] ?? firstPart();
  menu.selectedIndex = data.parts.indexOf(part);
  const views = viewsOf(part);
  const wanted = setting("view") || (data.first_view === "overview" ? "" : data.first_view);
  const view = views.find(({ name }) => name === wanted) ?? views[0];
  showMasthead(part, views, view);
  const notice = selectionNotice(part, view.isCut ?? false);
  const isOpening = !setting("view") || view === views[0] || view.name === "overview";
  const notes = notesOf(part);
  Object.assign(tally,
    part.method.simulated ? { noun: "event", title: "Events" } : { noun: "sample", title: "Samples" });
  const isSameTimeline = view.name === "timeline" && byId("view").querySelector(".strips") !== null;
  // Above the strips, it would move them from under the pointer.
  const main = fill(byId("view"), isOpening && summaryCard(), notes, view.name !== "timeline" && notice, view.draw());
  if (view.name === "timeline" && notice) main.lastElementChild?.before(notice);
  if (returnToPlace(main)) return;
  if (view.under && !isOpening) reveal(main);
  else if (!isSameTimeline && (view.name !== "regions" || !setting("region"))) scrollTo(0, 0);
}

function start() {
  const menu = partMenu();
  setUpTheme();
  fill(byId("parts"), data.parts.length > 1 && menu);
  fill(byId("generator"), `Made by psprocess, of ${data.generator}. Press / to filter or search.`);
  addEventListener("hashchange", () => {
    show(menu);
    // The link that had the focus is gone.
    const isPlaced = document.activeElement === menu || byId("view").contains(document.activeElement);
    if (!isPlaced) byId("view").focus({ preventScroll: true });
  });
  history.scrollRestoration = "manual";
  addEventListener("click", rememberPlace, { capture: true });
  addEventListener("keydown", (event) => {
    const box = byId("view").querySelector("input");
    if (event.key !== "/" || !box || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    box.focus();
  });
  show(menu);
}

start();
