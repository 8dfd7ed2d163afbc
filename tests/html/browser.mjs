// Opens reports from disk in a headless browser: the one that FIREFOX names, or else CHROMIUM.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { requirePackage } from "./packages.mjs";

export function launch() {
  const executablePath = process.env.FIREFOX;
  const { chromium, firefox } = requirePackage("playwright-core");
  if (executablePath) return firefox.launch({ channel: "moz-firefox", executablePath });
  return chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
      "--disable-component-update", "--disable-sync"],
  });
}

export function urlOf(file, fragment = "") {
  return `${pathToFileURL(resolve(file))}${fragment && "#"}${fragment}`;
}

// Adds to `problems` every error, warning and dialog, and any request but the one for the page.
export async function watchedPage(browser, problems, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  page.on("console", (message) => problems.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => problems.push(`exception: ${error.stack}`));
  page.on("dialog", (dialog) => {
    problems.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  page.on("request", (request) => {
    const isPage = request.isNavigationRequest() && request.url().startsWith("file:");
    if (!isPage) problems.push(`request: ${request.url()}`);
  });
  return page;
}
