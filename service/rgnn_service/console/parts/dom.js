// Builds elements. Strings only ever become text nodes, so no review or id can become markup.

export const byId = (id) => document.getElementById(id);

/** Keys that start with `on` add listeners, and those that start with `--` set CSS variables. */
export function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Shows an id or a word without letting its writing direction disturb the line. */
export const isolated = (text) => html("bdi", {}, text);

export const empty = (...message) => html("p", { class: "empty" }, ...message);

export function replace(element, ...children) {
  element.replaceChildren(...present(children));
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter(Boolean);

export const note = (...message) => html("p", { class: "note" }, ...message);

export const footnote = (...message) => html("p", { class: "footnote" }, ...message);

export const button = (label, onclick) => html("button", { class: "link", type: "button", onclick }, label);

/** Puts a separator between the parts that are present. */
export const joined = (parts, separator = " · ") => parts.filter(Boolean).map((part, n) => [n > 0 && separator, part]);
