// A search box for shoppers or items, after the ARIA combobox pattern with automatic selection.
//
// Typed text is only ever a search. An unknown id is chosen by its own entry, at the list's end.

import { ask, get } from "./api.js";
import { byId, html, isolated, joined, replace } from "./dom.js";
import { money } from "./format.js";
import { nameOrRetry, picksOf } from "./names.js";

const OPTIONS = 8;
const TYPING_PAUSE_MS = 120;
const NOUNS = { user: "shopper", item: "item" };

export class Picker {
  #id = "";
  #name = "";
  #options = [];
  #active = -1;
  #moved = false;
  #typing = false;
  /** It resolves once the list fits the text, and is null while the list is closed. */
  #search = null;

  /** `side` is "user" or "item". */
  constructor(id, side, onchoose) {
    Object.assign(this, { side, onchoose, input: byId(id) });
    const attributes = { id: `${id}-options`, role: "listbox", "aria-label": "Matches", tabindex: -1, hidden: "" };
    this.list = html("ul", { ...attributes, onmousedown: (event) => event.preventDefault() }); // The input keeps focus.
    this.input.after(this.list);
    Object.assign(this.input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
    Object.assign(this.input, { autocomplete: "off", autocapitalize: "none", spellcheck: false });
    this.input.setAttribute("aria-controls", this.list.id);

    this.input.addEventListener("input", () => {
      this.#typing = true;
      this.#open(TYPING_PAUSE_MS);
    });
    this.input.addEventListener("keydown", (event) => event.isComposing || this.#press(event));
    this.input.addEventListener("click", () => this.#search || this.#open(0));
    this.input.addEventListener("focus", () => this.input.select());
    this.input.addEventListener("blur", () => this.#leave());
  }

  /** Shows the chosen id by its name, but never over what is being typed. */
  async show(id = "") {
    if (id !== this.#id) this.#display(id, id);
    if (!id || this.side === "user") return;
    const name = await nameOrRetry(id, () => id === this.#id && this.show(id));
    if (name && id === this.#id) this.#display(id, name);
  }

  #display(id, name) {
    [this.#id, this.#name] = [id, name];
    if (this.#typing || this.input.value === name) return;
    this.input.value = name;
    if (document.activeElement === this.input) this.input.select();
  }

  #press(event) {
    const steps = { ArrowDown: 1, ArrowUp: -1 };
    if (event.key === "Tab" && this.#moved) return this.#onceFound(() => this.#choose(this.#options[this.#active]));
    if (event.key === "Escape") this.#close();
    else if (event.key === "Enter") this.#enter();
    else if (!(event.key in steps)) return;
    else if (this.#search) this.#step(steps[event.key]);
    else this.#open(0);
    event.preventDefault();
  }

  #enter() {
    if (this.#typing && !this.input.value.trim() && !this.#moved) this.#choose({ id: "" });
    else this.#onceFound(() => this.#choose(this.#options[this.#active]));
  }

  /** The first step down keeps the entry that typing has marked, as if none had been. */
  #step(by) {
    const isFirst = !this.#moved;
    this.#moved = true;
    this.#onceFound(() => {
      const { length } = this.#options;
      if (!length) return;
      if (isFirst) this.#activate(by > 0 ? Math.max(this.#active, 0) : length - 1);
      else this.#activate((this.#active + by + length) % length);
    });
  }

  /** Keys that are pressed during a search act on its result, in their order. */
  #onceFound(action) {
    const search = this.#search;
    search?.then(() => search === this.#search && action());
  }

  #leave() {
    // Tab may have chosen an entry of a list that is still on its way.
    if (!this.#moved) return this.#close();
    this.#onceFound(() => document.activeElement === this.input || this.#close());
  }

  #open(delay) {
    const text = this.#typing ? this.input.value : "";
    this.#moved = false;
    this.#activate(-1);
    this.list.ariaBusy = "true";
    const search = (this.#search = (async () => {
      await new Promise((resolve) => setTimeout(resolve, delay));
      if (search !== this.#search) return;
      const found = await find(this.side, text).catch((error) => error);
      if (search === this.#search) this.#fill(found, text.trim());
    })());
  }

  #fill(found, text) {
    const failed = found instanceof Error;
    const known = failed ? [] : found;
    const isNew = !failed && text && known.every(({ id }) => id !== text);
    this.#options = isNew ? [...known, { id: text, isNew }] : known;
    const entries = this.#options.map((option, n) => {
      const onclick = () => this.#choose(option);
      return html("li", { id: `${this.list.id}-${n}`, role: "option", onclick }, label(option, this.side));
    });
    const remark = failed ? found.message : !known.length && `No ${NOUNS[this.side]} matches.`;
    replace(this.list, remark && html("li", { class: "muted", role: "presentation" }, remark), entries);
    this.#activate(text && known.length ? 0 : -1);
    this.#expand(true);
  }

  #activate(place) {
    this.#active = place;
    const entries = [...this.list.querySelectorAll("[role=option]")];
    entries.forEach((entry, n) => entry.setAttribute("aria-selected", n === place));
    if (place < 0) return this.input.removeAttribute("aria-activedescendant");
    this.input.setAttribute("aria-activedescendant", entries[place].id);
    entries[place].scrollIntoView({ block: "nearest" });
  }

  #expand(expanded) {
    this.list.hidden = !expanded;
    this.list.ariaBusy = "false";
    this.input.ariaExpanded = expanded;
  }

  #choose(option) {
    if (!option) return;
    [this.#id, this.#name] = [option.id, option.title || option.id];
    this.#close();
    this.onchoose(option.id);
  }

  #close() {
    this.#search = null;
    this.#moved = this.#typing = false;
    this.#activate(-1);
    this.#expand(false);
    this.#display(this.#id, this.#name);
  }
}

/** The id that was typed, those that start with it, and then the items that a search finds. */
async function find(side, typed) {
  const text = typed.trim();
  // An id may have spaces at its ends, but a stray space is far likelier.
  const starting = [...new Set([typed, text])].map((prefix) => get("search", { side, prefix, limit: OPTIONS, events: true }));
  const found = (await Promise.all(starting)).flatMap(({ ids }) => ids);
  const exact = [typed, text].filter((id) => found.includes(id));
  if (side === "user") return [...new Set([...exact, ...found])].slice(0, OPTIONS).map((id) => ({ id }));
  const [picks, { items }] = await Promise.all([
    picksOf(text ? [...found, text] : []),
    ask("recommend", { query: text || undefined, k: OPTIONS }),
  ]);
  if (picks.get(text)?.title) exact.push(text); // An item without reviews is known by its entry.
  for (const pick of items) picks.set(pick.item, pick);
  const ids = new Set([...exact, ...(text ? found : []), ...items.map(({ item }) => item)]);
  return [...ids].slice(0, OPTIONS).map((id) => ({ ...picks.get(id), id }));
}

function label({ id, title, price, isNew }, side) {
  if (isNew) return ["Try “", isolated(id), `” as a new ${NOUNS[side]}`];
  return [isolated(title || id), html("small", {}, joined([title && isolated(id), price != null && money(price)]))];
}
