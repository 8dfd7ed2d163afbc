// Light or dark: the system's choice, until the reader makes one.
import { byId } from "./dom.js";
import { remember, setting } from "./route.js";

export function setUpTheme() {
  const toggle = byId("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const apply = (/** @type {boolean} */ isDark) => {
    root.dataset.theme = isDark ? "dark" : "light";
    toggle.textContent = isDark ? "Light" : "Dark";
    toggle.setAttribute("aria-label", `${toggle.textContent} theme`);
  };
  const isDark = () => (setting("theme") ? setting("theme") === "dark" : system.matches);
  system.addEventListener("change", () => apply(isDark()));
  // Links that were made before the choice do not have it.
  let choice = setting("theme");
  addEventListener("hashchange", () => choice && remember({ theme: choice }));
  toggle.addEventListener("click", () => {
    choice = root.dataset.theme === "dark" ? "light" : "dark";
    remember({ theme: choice });
    apply(isDark());
  });
  apply(isDark());
}
