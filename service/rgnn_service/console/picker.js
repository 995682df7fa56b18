// A search box for users or items, following the ARIA combobox pattern.

import { get, post } from "./api.js";
import { byId, html, isolated, replace } from "./dom.js";
import { money } from "./format.js";
import { select, selection } from "./selection.js";

const OPTIONS = 8;
export const TYPING_PAUSE_MS = 120;

/** Those whose id starts with the text, and then the items that a search for it finds. */
async function find(side, text) {
  const { ids } = await get("search", { side, prefix: text, limit: OPTIONS, events: true });
  if (side === "user") return ids.map((id) => ({ id }));
  const lists = await Promise.all([
    ids.length > 0 && post("rank", { candidates: ids }),
    ids.length < OPTIONS && post("recommend", { query: text.trim() || undefined, k: OPTIONS }),
  ]);
  const picks = new Map(lists.flatMap((list) => list.items ?? []).map((pick) => [pick.item, pick]));
  return [...new Set([...ids, ...picks.keys()])].slice(0, OPTIONS).map((id) => ({ id, ...picks.get(id) }));
}

function label({ id, title, price }) {
  const details = [title && isolated(id), title && price != null && " · ", price != null && money(price)];
  return [isolated(title || id), html("small", {}, details)];
}

export function setUpPicker(side) {
  const input = byId(side);
  const list = byId(`${side}-options`);
  let ids = [];
  let active = -1;
  let pending = null;

  function open(text, delay) {
    clearTimeout(pending);
    const timer = (pending = setTimeout(async () => {
      let none = `No ${side} matches this. Enter tries it as a new one.`;
      const found = await find(side, text).catch((error) => {
        none = error.message;
        return [];
      });
      if (timer !== pending) return;
      ids = found.map(({ id }) => id);
      const options = found.map((own, n) =>
        html("li", { id: `${side}-option-${n}`, role: "option", onclick: () => choose(own.id) }, label(own)),
      );
      replace(list, ids.length ? options : html("li", { class: "muted", role: "presentation" }, none));
      activate(-1);
      expand(true);
    }, delay));
  }

  function expand(expanded) {
    list.hidden = !expanded;
    input.setAttribute("aria-expanded", expanded);
  }

  function close() {
    clearTimeout(pending);
    pending = null;
    activate(-1);
    expand(false);
  }

  function activate(place) {
    active = place;
    list.querySelectorAll("[role=option]").forEach((option, n) => {
      option.setAttribute("aria-selected", n === place);
    });
    if (place < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", `${side}-option-${place}`);
  }

  function choose(id) {
    close();
    input.value = id;
    select({ [side]: id });
  }

  function step(by) {
    if (list.hidden) open("", 0);
    else if (ids.length) activate((Math.max(active, by < 0 ? 0 : -1) + by + ids.length) % ids.length);
  }

  const keys = {
    ArrowDown: () => step(1),
    ArrowUp: () => step(-1),
    Enter: () => choose(ids[active] ?? input.value),
    Escape: () => choose(selection()[side]),
  };
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || !(event.key in keys)) return;
    event.preventDefault();
    keys[event.key]();
  });
  input.addEventListener("input", () => {
    activate(-1);
    open(input.value, TYPING_PAUSE_MS);
  });
  input.addEventListener("click", () => list.hidden && open("", 0));
  input.addEventListener("focus", () => input.select());
  input.addEventListener("change", () => choose(input.value));
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the input keeps focus
}
