// Builds elements. A string always becomes text, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes a string is the class
 * @param {(Child | Child[])[]} children
 */
export function el(tag, attributes = "", ...children) {
  const element = document.createElement(tag);
  if (typeof attributes !== "string") {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  } else if (attributes) {
    element.className = attributes;
  }
  return fill(element, ...children);
}

/**
 * Replaces the element's children.
 * @template {Element} Parent
 * @param {Parent} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) {
    if (child) element.append(child);
  }
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} label @param {() => void} action */
export function button(label, action) {
  const element = el("button", { type: "button" }, label);
  element.addEventListener("click", action);
  return element;
}

/** @param {Child | Child[]} title @param {(Child | Child[])[]} children */
export function card(title, ...children) {
  return el("section", "card", el("h2", "", title), ...children);
}

/** @param {(Child | Child[])[]} children */
export function aside(...children) {
  return el("p", "aside", ...children);
}

/** What must be read with a number. @param {string} text */
export function flag(text) {
  return el("span", "flag", text);
}

/** @param {HTMLElement} element @param {number} left @param {number} [width] both as fractions */
export function placed(element, left, width) {
  element.style.left = `${100 * left}%`;
  if (width !== undefined) element.style.width = `${100 * width}%`;
  return element;
}

/** @param {number} fraction */
export function bar(fraction) {
  return el("span", { class: "bar", "aria-hidden": "true" }, placed(el("span"), 0, fraction || 0));
}

/** @param {string} label @param {string} value @param {(text: string) => void} onInput */
export function searchBox(label, value, onInput) {
  const input = el("input", { type: "search", placeholder: label, "aria-label": label, value });
  input.spellcheck = false;
  input.addEventListener("input", () => onInput(input.value));
  return input;
}

/** Whether a text holds all the words of the query, in any case. @param {string} query */
export function matcher(query) {
  const words = query.toLowerCase().split(/\s+/);
  return (/** @type {string} */ text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}

/** @param {[string, Child][]} facts those with no value are left out */
export function factList(facts) {
  return el("dl", "facts", facts.flatMap(([label, value]) =>
    value ? [el("dt", "", label), el("dd", "", value)] : []));
}

/** @param {[string, string][]} figures each a value, and what it is */
export function tiles(figures) {
  return el("div", "tiles", figures.map(([value, label]) =>
    el("div", "tile", el("strong", "", value), el("span", "", label))));
}
