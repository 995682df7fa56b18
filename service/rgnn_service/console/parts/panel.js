// A card's states: loading, failed or filled.

import { PassingError, RETRY_MS, service } from "./api.js";
import { button, byId, empty, html, replace } from "./dom.js";

const panels = [];

export class Panel {
  #inputs = null;
  #ticket = null;

  /** `load(inputs)` resolves to the card's content. */
  constructor(id, load, { followsWrites = true } = {}) {
    this.card = byId(id);
    this.body = this.card.querySelector(".body");
    this.load = load;
    panels.push(this);
    if (followsWrites) service.addEventListener("changed", () => this.reload());
  }

  /** Loads the card, unless it already shows these inputs. */
  show(inputs = {}) {
    if (JSON.stringify(inputs) === JSON.stringify(this.#inputs)) return;
    this.#inputs = inputs;
    this.reload();
  }

  async reload() {
    if (!this.#inputs) return;
    const ticket = (this.#ticket = Symbol());
    const isLatest = () => ticket === this.#ticket;
    this.card.setAttribute("aria-busy", "true");
    const content = await this.load(this.#inputs).catch((error) => {
      if (error instanceof PassingError) setTimeout(() => isLatest() && this.reload(), RETRY_MS);
      return failure(error, () => this.reload());
    });
    if (!isLatest()) return;
    keepingFocus(this.body, () => replace(this.body, content));
    this.card.setAttribute("aria-busy", "false");
  }

  clear() {
    this.#inputs = this.#ticket = null;
    replace(this.body);
    this.card.removeAttribute("aria-busy");
  }
}

export const clearPanels = () => panels.forEach((panel) => panel.clear());

function failure(error, retry) {
  const next =
    error instanceof PassingError
      ? html("small", {}, "Trying again…")
      : button("Try again", retry);
  return empty(html("span", { class: "problem" }, error.message), next);
}

/** Somebody who uses the keyboard keeps their place when the link under them is drawn anew. */
function keepingFocus(body, redraw) {
  const focused = body.contains(document.activeElement) && document.activeElement;
  redraw();
  if (!focused) return;
  const same = [...body.querySelectorAll("a")].find((link) => link.href === focused.href);
  body.tabIndex = -1;
  (same ?? body).focus({ preventScroll: true });
}
