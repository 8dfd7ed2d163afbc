// Prints how long a page takes to open and to react, each up to the end of the next frame.
import { launch, urlOf, watchedPage } from "../tests/html/browser.mjs";

const ROUNDS = 7;

// Each runs in the page, after the one before it.
const actions = {
  "show the lines": () => { location.hash = "view=lines"; },
  "sort by function": () => document.querySelector("th.name button").click(),
  "filter": () => {
    const box = document.querySelector("input");
    box.value = "kernel99";
    box.dispatchEvent(new Event("input"));
  },
  "open a function": () => document.querySelector("tbody a").click(),
  "show the flame graph": () => { location.hash = "view=flame"; },
  "zoom": () => document.querySelectorAll(".frame")[3].click(),
  "search": () => {
    const box = document.querySelector("input");
    box.value = "kernel99";
    box.dispatchEvent(new Event("input"));
  },
};

async function timeOfNextFrame() {
  // A change of the fragment is announced in a task of its own, which must run first.
  await new Promise((done) => setTimeout(done));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now();
}

const times = Object.fromEntries(["open", ...Object.keys(actions)].map((name) => [name, []]));
const problems = [];
const browser = await launch();
for (let round = 0; round < ROUNDS; ++round) {
  const page = await watchedPage(browser, problems);
  await page.goto(urlOf(process.argv[2]));
  times.open.push(await page.evaluate(timeOfNextFrame));
  for (const [name, action] of Object.entries(actions)) {
    const start = await page.evaluate(() => performance.now());
    await page.evaluate(action);
    times[name].push(await page.evaluate(timeOfNextFrame) - start);
  }
  await page.close();
}
console.log(`Chromium ${browser.version()}; the median and the slowest of ${ROUNDS} rounds, in ms`);
await browser.close();
for (const [name, all] of Object.entries(times)) {
  all.sort((a, b) => a - b);
  console.log(`  ${name.padEnd(22)}`, [all[ROUNDS >> 1], all.at(-1)].map((ms) => ms.toFixed().padStart(6)).join(""));
}
if (problems.length > 0) throw new Error(problems.join("\n"));
