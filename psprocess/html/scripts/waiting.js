// What each thread of a wall-clock profile did with its time, and where it was blocked.
import { aside, card, el } from "./dom.js";
import { lineName, searchedNames, shortName } from "./names.js";
import { duration, withCommas } from "./numbers.js";
import { functionLink } from "./route.js";
import { sortableTable } from "./table.js";

const timeText = (/** @type {number} */ seconds) => duration(seconds * 1e9);

/** @param {ThreadGroup} group */
function threadName({ thread, threads, idle }) {
  return thread?.replace(/^\S*?:(\d\S*) (.*)/, "$2 $1") ?? `(${withCommas(threads)} ${idle ? "idle " : ""}threads)`;
}

/** @param {WaitSite | null} site */
function siteCell(site) {
  return site && [el("strong", "", site.cause), " in ", functionLink(site, shortName(site)),
    el("span", "faint", site.line > 0 && ` ${lineName(site)}`, site.target && `, on ${site.target}`)];
}

/** @param {WaitSite | null} site */
function siteText(site) {
  return site ? `${site.cause} ${searchedNames(site)} ${site.file}:${site.line} ${site.target}` : "";
}

/** @param {ThreadTimes[]} threads @param {(ThreadGroup & WaitSite)[]} waits */
export function waitingCards(threads, waits) {
  /** @param {string} title @param {"wall" | "running" | "runnable" | "blocked"} field @returns {Column<ThreadTimes>} */
  const seconds = (title, field) =>
    ({ title, kind: "number", key: (row) => row[field], cell: (row) => timeText(row[field]) });
  return [
    card("Threads", sortableTable({
      id: "threads", rows: threads, textOf: (row) => `${threadName(row)} ${siteText(row.mostly_blocked)}`,
      columns: [
        { title: "Thread", kind: "label", key: threadName, cell: threadName },
        seconds("Wall", "wall"), seconds("Running", "running"),
        seconds("Runnable", "runnable"), seconds("Blocked", "blocked"),
        { title: "Mostly blocked on", kind: "name", cell: (row) => siteCell(row.mostly_blocked) },
      ],
    }), aside("A runnable thread is queueing for a CPU. An idle one ran for at most 1% of its life.")),
    waits.length > 0 && card("Waiting", sortableTable({
      id: "waits", rows: waits, textOf: (row) => `${threadName(row)} ${siteText(row)}`,
      columns: [
        { title: "Blocked", kind: "number strong", key: (row) => row.seconds, cell: (own) => timeText(own.seconds) },
        { title: "Thread", kind: "label", key: threadName, cell: threadName },
        { title: "Cause, and where", kind: "name", key: siteText, cell: siteCell },
      ],
    })),
  ];
}
