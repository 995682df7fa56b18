// A list of items, each with its name, price and reason.

import { html, isolated, joined } from "./dom.js";
import { money } from "./format.js";
import { quotation } from "./marks.js";
import { itemLink } from "./names.js";

/** `more(pick)` gives a last line for a pick. */
export function picks(items, more = () => null) {
  const rows = items.map((pick) =>
    html(
      "li",
      {},
      itemLink(pick.item, pick.title),
      html("span", { class: "number price" }, pick.price != null && money(pick.price)),
      html("p", { class: "reason", lang: pick.reason.lang, dir: "auto" }, pick.reason.text),
      quotation(pick.reason.quote),
      pick.because.length && html("p", {}, "Praised for: ", joined(pick.because.map(isolated), ", ")),
      more(pick),
    ),
  );
  return html("ol", { class: "picks rows" }, rows);
}
