// All that a reader has chosen is in the URL's fragment, so any view can be linked to.
import { el } from "./dom.js";

/** @param {string} name */
export function setting(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name) ?? "";
}

/** @param {Record<string, string>} settings those that are empty are left out */
function fragmentOf(settings) {
  return `#${new URLSearchParams(Object.entries(settings).filter(([, value]) => value))}`;
}

/** Of another view of the same part and time. @param {Record<string, string>} settings */
export function addressOf(settings) {
  return fragmentOf({ part: setting("part"), from: setting("from"), to: setting("to"), ...settings });
}

/** Of this view. @param {Record<string, string>} changes */
export function addressWith(changes) {
  return fragmentOf({ ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))), ...changes });
}

/** Records what a view has already drawn. @param {Record<string, string>} changes */
export function remember(changes, isStepInHistory = false) {
  if (isStepInHistory) history.pushState(null, "", addressWith(changes));
  else history.replaceState(history.state, "", addressWith(changes));
}

/** @param {Record<string, string>} settings @param {(Child | Child[])[]} children */
export function link(settings, ...children) {
  return el("a", { href: addressOf(settings) }, ...children);
}

/** @param {Place} place @param {Child} label @param {Record<string, string>} more */
export function functionLink(place, label, more = {}) {
  const element = link({ view: "source", function: place.function, module: place.module, ...more }, label);
  element.title = `${place.function}\n${place.module}`;
  return element;
}

/** @param {string} href @param {string} label @param {boolean} isCurrent */
export function tab(href, label, isCurrent) {
  return el("a", isCurrent ? { href, "aria-current": "page" } : { href }, label);
}

/** To this view, with what the reader has chosen in it by the time of the click.
 * @param {Record<string, string>} changes @param {string} label @param {boolean} isCurrent */
export function tabWith(changes, label, isCurrent) {
  const element = tab(addressWith(changes), label, isCurrent);
  element.addEventListener("click", () => element.setAttribute("href", addressWith(changes)));
  return element;
}

/** As a link is followed, the entry that it leaves in the history keeps the reader's place. @param {Event} event */
export function rememberPlace({ target }) {
  const href = target instanceof Element && target.closest("a")?.getAttribute("href");
  if (href) history.replaceState({ top: scrollY, href }, "");
}

/** Returns whether there was one. @param {HTMLElement} main */
export function returnToPlace(main) {
  /** @type {{top: number, href: string} | null} */
  const place = history.state;
  if (!place) return false;
  // A flame graph gets its height a moment later.
  queueMicrotask(() => scrollTo(0, place.top));
  const followed = [...main.querySelectorAll("a")].find((own) => own.getAttribute("href") === place.href);
  followed?.focus({ preventScroll: true });
  return true;
}
