// Uses the pages that tests/e2e/html.sh has written in the working directory, as a reader would.
// Usage: checks.mjs CHECK...
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { launch, urlOf, watchedPage } from "./browser.mjs";
import { MARKUP } from "./reports.mjs";

const problems = [];
const browser = await launch();
const page = await watchedPage(browser, problems);

// By way of a blank page, since a change of the fragment alone loads nothing.
async function open(file, fragment) {
  await page.goto("about:blank");
  await page.goto(urlOf(file, fragment));
}
const textOf = (selector) => page.locator(selector).first().textContent();
const cardOf = (title) => page.locator(".card", { has: page.locator("h2", { hasText: title }) });
const frameOf = (name) => page.locator(`.frame[aria-label^="${name}:"]`).first();
const focusedLabel = () => page.evaluate(() => document.activeElement.getAttribute("aria-label"));
const widthOf = (name) => frameOf(name).evaluate((frame) => parseFloat(frame.style.width));

// Does what changes the fragment, and waits until the page has dealt with that.
async function navigate(action) {
  await page.evaluate(() => {
    window.shown = new Promise((resolve) => addEventListener("hashchange", () => resolve(), { once: true }));
  });
  await action();
  await page.evaluate(() => window.shown);
}
const follow = (name, within = page) => navigate(() => within.getByRole("link", { name, exact: true }).first().click());
const goTo = (fragment) => navigate(() => page.evaluate((hash) => { location.hash = hash; }, fragment));

async function cells(within, ...columns) {
  const rows = await within.locator("tbody tr").evaluateAll((all) =>
    all.map((row) => [...row.cells].map((cell) => cell.textContent.trim())));
  return rows.map((row) => columns.map((column) => row[column]));
}
const column = async (index) => (await cells(page, index)).flat();

// The groups of each line that matches, in the section of a text report that starts with `title`.
function textRows(file, title, pattern) {
  const section = readFileSync(file, "utf8").split("\n\n").find((text) => text.startsWith(title));
  const rows = section.split("\n").flatMap((line) => (pattern.test(line) ? [pattern.exec(line).slice(1)] : []));
  assert.ok(rows.length > 0, `${file} has no rows under ${title}`);
  return rows;
}

async function expectTablesOfText() {
  const titles = { Modules: "Module", Files: "File", Functions: "Function", Lines: "Function:File:Line" };
  for (const [view, title] of Object.entries(titles)) {
    await follow(view);
    const shown = await cells(page, 0, 1, 3, 4);
    const printed = textRows("page.txt", `${title} Summary`, /^ *(\d+) +(\S+%) +(\S+%) {2}([^: ]+)/);
    assert.deepEqual(shown.map(([samples, self, total, name]) =>
      [samples.replaceAll(",", ""), self, total, name.split(/[: ]/)[0]]), printed);
  }
}

async function expectMarginOfText(file) {
  const printed = [...readFileSync(file, "utf8").matchAll(/^ *(\d+) +(\S+%) +([0-9a-f?]+)/gm)];
  assert.ok(printed.length > 0);
  assert.deepEqual((await cells(page.locator(".listing"), 0, 1, 2)).filter(([samples]) => samples)
    .map(([samples, ...rest]) => [samples.replaceAll(",", ""), ...rest]), printed.map((match) => match.slice(1)));
}

async function forEachView(action) {
  for (const view of await page.locator("#views a").allTextContents()) {
    await follow(view, page.locator("#views"));
    await action(view);
  }
}

async function expectToFitPhone() {
  await page.setViewportSize({ width: 390, height: 800 });
  await goTo("view=none");
  await forEachView(async (view) =>
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${view} overflows`));
  await page.setViewportSize({ width: 1280, height: 800 });
}

const checks = {
  async realProfile() {
    await open("page.html");
    assert.match(await textOf(".headline"), /^three_parts has \d+% of the CPU time/);
    assert.equal(await cardOf("Machine").count(), 1);
    await expectTablesOfText();
    await follow("Functions");
    await follow("three_parts");
    assert.match((await page.locator(".sampled").allTextContents()).join(), /LOOP\(count\); \/\* three \*\//);
    assert.deepEqual(await cells(cardOf("Callers"), 2), [["main"]]);
    await expectMarginOfText("source.txt");
    await navigate(() => page.locator(".sampled", { hasText: "LOOP" }).getByRole("link").click());
    assert.ok(await page.locator(".chosen.sampled").count() > 0);
    await expectMarginOfText("assembly.txt");

    await open("asked.html");
    assert.deepEqual([await textOf(".function-head h2"), await textOf(".switch [aria-current]")],
      ["one_part", "Assembly"]);
    await open("bare.html");
    assert.equal(await cardOf("Machine").count(), 0);
    await follow("three_parts");
    assert.match(await textOf(".warning"), /--no-source/);
    await expectMarginOfText("source.txt");
  },

  async tables() {
    await open("page.html");
    assert.equal(await textOf("#badges"), "7 lost");
    await page.locator(".notes summary").click();
    assert.ok(await page.locator(".notes li", { hasText: "LOST: 7 samples" }).isVisible());
    await expectTablesOfText();
    await follow("Functions");
    const header = page.getByRole("button", { name: /^Function/ });
    await header.click();
    assert.deepEqual(await column(4), ["?? in app", "add", "multiply", "parse", "read"]);
    await header.press("Enter");
    assert.deepEqual(await column(4), ["read", "parse", "multiply", "add", "?? in app"]);
    await page.keyboard.press("/");
    await page.keyboard.type("AD");
    assert.deepEqual(await column(4), ["read", "add"]);
    assert.equal(await textOf(".status"), "2 of 5 rows, 25.00% of the samples");
    await page.reload();
    assert.deepEqual(await column(4), ["read", "add"]);
    await follow("Files");
    await follow("input.c");
    assert.deepEqual(await column(5), ["input.c:7", "input.c:40"]);
  },

  async flameGraph() {
    await open("page.html", "view=flame");
    assert.deepEqual([await widthOf("solve"), await widthOf("multiply")], [84.375, 62.5]);
    await page.getByRole("searchbox").fill("solve");
    assert.equal(await page.locator(".match").count(), 2);
    assert.equal(await textOf(".status"), "84.38% of all samples match");
    await frameOf("read").click();
    await page.reload();
    assert.deepEqual([await widthOf("read"), await widthOf("parse"), await frameOf("solve").count()], [100, 75, 0]);
    await frameOf("read").press("Escape");
    for (const key of ["ArrowDown", "ArrowDown", "ArrowLeft"]) await page.keyboard.press(key);
    assert.match(await focusedLabel(), /^read: 100 samples, 12.50%; 25 in its own code/);
    await page.keyboard.press("Enter");
    assert.equal(await widthOf("read"), 100);
    await navigate(() => page.evaluate(() => history.back()));
    assert.equal(await widthOf("read"), 12.5);
  },

  async limits() {
    await open("least.html", "view=functions");
    assert.deepEqual(await column(4), ["multiply", "add"]);
    assert.match(await textOf(".card > .aside"), /leaves out 3 rows below 10%/);
    await open("empty.html");
    assert.match(await textOf(".summary"), /There are no samples/);
    await open("deep.html", "view=flame");
    assert.deepEqual([await frameOf("level3").textContent(), await frameOf("left").textContent()], ["", "left"]);
    await page.getByRole("button", { name: "Unfold 17 callers" }).click();
    assert.equal(await frameOf("level3").textContent(), "level3");
    await open("large.html", "view=lines");
    await page.getByRole("button", { name: "Show 1,000 more of 2,900" }).click();
    assert.equal(await page.locator("tbody tr").count(), 1100);
    await page.getByRole("searchbox").fill(":3009");
    await navigate(() => page.locator("tbody a").click());
    assert.match(await textOf(".warning"), /holds the code of 300 functions/);
    assert.deepEqual(await cells(page.locator(".listing"), 2), [["3005"], ["3006"], ["3007"], ["3008"], ["3009"]]);
    await expectToFitPhone();
  },

  async appearance() {
    const isDark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 128);
    await page.emulateMedia({ colorScheme: "dark" });
    // Firefox cannot be told what the system prefers.
    await open("page.html", `view=flame&zoom=-1&part=9${process.env.FIREFOX ? "&theme=dark" : ""}`);
    assert.ok(await isDark());
    await page.getByRole("button", { name: "Light theme" }).click();
    assert.ok(!await isDark());
    await follow("Functions");
    await page.reload();
    assert.ok(!await isDark());
    assert.match(await page.locator("meta[http-equiv]").getAttribute("content"), /^default-src 'none';/);
  },

  async markup() {
    await open("page.html");
    assert.equal(await textOf("h1"), MARKUP);
    assert.equal(await textOf("dt:text('Annotation') + dd"), MARKUP);
    await forEachView(async () => assert.equal(await page.locator("img, b, main script").count(), 0));
    assert.deepEqual(await column(4), [MARKUP]);
    await follow("Functions");
    await follow(MARKUP);
    assert.match(await textOf(".path"), /<b>\/<\/script>\.c$/);
    assert.deepEqual(await cells(page.locator(".listing"), 3), [[MARKUP], ["\\xff"]]);
  },

  async counts() {
    await open("page.html");
    assert.deepEqual(await page.locator("#badges > *").allTextContents(),
      ["Substituted", "1 unavailable", "Estimates"]);
    assert.deepEqual(await cells(cardOf("Events"), 0, 1), textRows("page.txt", "Index", / (PAPI_\w+) .*\.\. (\S+)/));
    assert.match(await textOf("tr:has-text('PAPI_TOT_CYC')"),
      /estimate; measured 50.0% of the time.*in place of cycles/);
    assert.deepEqual(await cells(cardOf("Metrics"), 0, 1), textRows("page.txt", "Statistics", /\[(\w+)\] \.+ (\S+)/));
    assert.match(await textOf("tr:has-text('ipc')"), /per cycle estimateHow busy.*PAPI_TOT_INS \/ PAPI_TOT_CYC/);
    await follow("Regions");
    assert.deepEqual(await cells(cardOf("Regions"), 1, 2, 3, 4, 0),
      [["3", "1", "800 ms", "200 ms", "outer"], ["3", "1", "600 ms", "600 ms", "inner"]]);
    for (const path of ["outer", "outer/inner"]) {
      await follow(path.split("/").pop());
      assert.deepEqual(await cells(cardOf(`Region ${path}`), 0, 1, 2),
        textRows("page.txt", `Region ${path}\n`, /(\w+)\]? +(\d[\d,.]*) +(\d[\d,.]*)/));
    }
    await expectToFitPhone();
    await open("simulated.html");
    assert.equal(await textOf("#badges"), "Simulated");
    assert.equal(await textOf("tbody .flag"), "simulated");
    await open("parts.html");
    assert.match(await textOf(".headline"), /^multiply has 62% of the CPU time/);
    const first = await cardOf("Events").count();
    await navigate(() => page.getByRole("combobox").selectOption({ index: 1 }));
    assert.deepEqual([first, await cardOf("Events").count()].sort(), [0, 1]);
  },

  async spread() {
    await open("ranks.html");
    assert.deepEqual(await cells(cardOf("Functions"), 2, 3, 4, 5, 6, 0),
      textRows("ranks.txt", "Functions", /^ *(\S+ us) +(\S+ us) +(\S+ us) +(\S+%) +(\d+) +(\w+)/));
    const heights = await page.locator(".filled").evaluateAll((all) => all.map((own) => parseInt(own.style.height)));
    assert.deepEqual(heights, [33, 33, 100, 33]);
    await follow("read");
    assert.equal(await page.locator(".column").last().getAttribute("aria-label"), "rank 3: 103 us");
    assert.equal(await textOf(".member-values"), "rank 0: 100 usrank 1: 101 usrank 2: 102 usrank 3: 103 us");
    await page.setViewportSize({ width: 390, height: 800 });
    assert.ok(await cardOf("Functions").getByRole("columnheader", { name: "Highest rank" }).isVisible());
    await expectToFitPhone();
  },

  async sideBySide() {
    await open("page.html");
    await follow("Side by side");
    const titles = await cardOf("Events by function").locator("th").allTextContents();
    assert.deepEqual(titles, ["Function", "task-clock (measured)", "page-faults (measured)", "per_ms (measured)"]);
    const printed = textRows("page.txt", "Events by function", /^ *(\S+ m?s) +(\S+%) +(\S+) +(\S+%) +([\d.]*) +(\S+)/);
    assert.deepEqual((await cells(cardOf("Events by function"), 1, 2, 3, 0))
      .map((row) => row.join("").split(" in ")[0]),
      printed.map((row) => row.join("")));
    await cardOf("Events by function").getByRole("button", { name: /^page-faults/ }).click();
    assert.equal((await cells(cardOf("Events by function"), 0))[0][0], "fault");
    await follow("fault");
    const faults = (await cells(page.locator(".listing"), 3)).flat();
    assert.deepEqual(faults.filter((text) => /^[1-9]/.test(text)), ["3,000"]);
    await expectToFitPhone();

    await open("threads.html");
    assert.equal(await textOf("#views [aria-current]"), "By thread, function");
    const [thread, name] = (await cells(page, 0, 1))[0];
    assert.deepEqual([thread.split(" ")[1], name], ["spinner", "spin"]);
  },

  async dataObjects() {
    await open("page.html");
    await follow("big", cardOf("Hottest data"));
    const [[value, share, size]] = textRows("page.txt", "Data", /^ *(\S+ m?s) +(\S+%) +(\S+ MB) +big /);
    const shown = (await cells(cardOf(/^Data$/), 0, 1, 2))[0];
    assert.deepEqual(shown, ["big global", value + share, size]);
    await navigate(() => cardOf("Lines that touch big").locator("tbody a").first().click());
    assert.match(await textOf(".listing"), /data: big \d+%/);
    await follow("big", page.locator(".listing"));
    assert.equal(await textOf("h2"), "Lines that touch big");
    await expectToFitPhone();

    await open("sharing.html");
    assert.match(await textOf(".card:not(.summary) h2"), /^False sharing of counters: 2 threads/);
    assert.deepEqual([...new Set(await column(2))].sort(), ["0–7", "8–15"]);
    await expectToFitPhone();
  },

  async timeline() {
    await open("page.html");
    assert.deepEqual((await cells(cardOf("Phases"), 2)).map(([names]) => names.split(" ")[0]),
      ["read_input", "solve", "write_output"]);
    const { slice, slices } = await page.evaluate(() =>
      JSON.parse(document.getElementById("data").textContent).parts[0].profile.timeline);
    const { x, y, width } = await page.locator(".drag-area").boundingBox();
    const moveTo = (seconds) => page.mouse.move(x + (width * seconds) / (slice * slices), y + 5);
    await moveTo(0.6 + slice / 2);
    await page.mouse.down();
    await moveTo(0.9 - slice / 2);
    await navigate(() => page.mouse.up());
    assert.match(await textOf(".selection-notice"), /from 0.600 s to 0.900 s/);
    await expectTablesOfText();
    await follow("Flame graph");
    await page.reload();
    assert.ok((await widthOf("solve")) > 99);
    assert.equal(await frameOf("read_input").count(), 0);
    await follow("Overview");
    assert.match(await textOf(".selection-notice"), /whole run/);
    await follow("Clear the selection");
    await follow("Flame graph");
    assert.equal(await frameOf("read_input").count(), 1);
    await expectToFitPhone();
  },

  async waiting() {
    await open("pool.html");
    assert.deepEqual(await cells(cardOf("Threads"), 1, 2, 3, 4),
      textRows("pool.txt", "Threads", /(\S+ [mu]?s) +(\S+ [mu]?s) +(\S+ [mu]?s) +(\S+ [mu]?s) /));
    await follow("Timeline");
    assert.equal(await textOf(".status"), "201 threads, in 34 groups");
    await page.getByLabel("Filter").fill(".200");
    assert.equal(await page.locator(".strips canvas").count(), 1);
    await expectToFitPhone();
  },

  async names() {
    const [small, large] = ["geo::Vec<float, 3>::dot", "geo::Vec<double, 4>::dot"];
    await open("page.html", "view=functions");
    const labels = await column(4);
    assert.ok(labels.includes(small) && labels.includes(large));
    assert.ok(labels.every((label) => label.length <= 90 && !label.startsWith("void ")));
    await page.getByRole("searchbox").fill(large);
    assert.deepEqual(await column(4), [large]);
    await page.getByRole("searchbox").fill("geometry.cpp");
    assert.ok((await column(4)).includes(small));

    await goTo("view=source&function=main");
    await follow("Find in the flame graph");
    assert.equal(await page.locator(".match").count(), 1);
    await page.setViewportSize({ width: 390, height: 800 });
    await page.waitForFunction(() => [...document.querySelectorAll(".frame")].some((own) => own.textContent === "dot"));
    await page.setViewportSize({ width: 1280, height: 800 });
    await page.locator('.frame[aria-label^="geo::Vec<float, 3>::dot"]').click();
    await frameOf("main").hover();
    await follow(`Open source of ${small}`);
    await goTo(new URLSearchParams({ view: "source", function: large }).toString());
    assert.equal(await textOf(".function-head h2"), large);
    await expectToFitPhone();
  },

  async place() {
    await open("large.html", "view=lines");
    await page.getByRole("button", { name: /^Show 1,000 more/ }).click();
    const link = page.locator("tbody a").nth(500);
    await link.scrollIntoViewIfNeeded();
    await link.focus();
    const top = await page.evaluate(() => scrollY);
    await navigate(() => page.keyboard.press("Enter"));
    assert.ok(await page.evaluate(() => document.activeElement.matches(".chosen")));
    await navigate(() => page.evaluate(() => history.back()));
    assert.equal(await page.evaluate(() => scrollY), top);
    assert.ok(await link.evaluate((own) => own === document.activeElement));
  },

  async comparison() {
    await open("page.html");
    assert.match(await textOf(".summary"), /CPU time rose .*The largest rise is in solve, from 400 us to 800 us/);
    assert.equal(await textOf("#badges"), "Budget broken");
    assert.match(await textOf(".findings"), /BROKEN.*solve/);
    const changes = await cells(cardOf("Functions"), 1, 2, 3, 4, 6, 0);
    assert.deepEqual(changes.map((row) => row.join(" ").replace(/[▲▼=~?] /, "")),
      textRows("page.txt", "Functions", /^ *(\d.*)/).map(([row]) => row.replace(/ +/g, " ")));
    await follow("Differential");
    const marks = () => page.locator(".frame").evaluateAll((all) =>
      all.slice(2).map((frame) => `${frame.textContent} ${frame.classList[1]}`));
    assert.deepEqual(await marks(), ["-50.0% read shrank", "+100.0% solve grew", "+0.0% write steady"]);
    await page.getByRole("searchbox").fill("gone");
    await follow("Widths before");
    assert.equal(await page.getByRole("searchbox").inputValue(), "gone");
    assert.equal((await marks())[0], "-100.0% gone shrank");
    await expectToFitPhone();
  },
};

try {
  for (const name of process.argv.slice(2)) await checks[name]();
} finally {
  await browser.close();
  for (const problem of problems) console.error(problem);
}
assert.equal(problems.length, 0);
