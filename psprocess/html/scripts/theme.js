// Light or dark: the system's choice, until the reader makes one.
import { byId } from "./dom.js";

export function setUpTheme() {
  const toggle = byId("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const apply = (/** @type {boolean} */ isDark) => {
    root.dataset.theme = isDark ? "dark" : "light";
    toggle.textContent = isDark ? "Light" : "Dark";
    toggle.setAttribute("aria-label", `${toggle.textContent} theme`);
  };
  system.addEventListener("change", () => apply(system.matches));
  toggle.addEventListener("click", () => apply(root.dataset.theme !== "dark"));
  apply(system.matches);
}
