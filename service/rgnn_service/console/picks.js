// Lists of items, each with its title, price and reason, and what it is praised for.

import { empty, html, isolated } from "./dom.js";
import { money, stars } from "./format.js";
import { linkTo } from "./selection.js";

/** `asked` is the request that the list answers. */
export function recommended({ items, personal }, asked) {
  const narrowed = asked.query || asked.filter;
  if (!items.length) return empty(narrowed ? "Nothing matches." : "There is nothing left to recommend.");
  const note = "Nothing is known of this user, so these are well-liked popular items.";
  return [!personal && !asked.query && html("p", { class: "note" }, note), picks(items)];
}

export function similar({ items }) {
  return items.length ? picks(items) : empty("No similar items are known yet.");
}

export function boughtWith({ items }) {
  return items.length ? picks(items) : empty("Nothing is known to go with this item yet.");
}

function picks(items) {
  const rows = items.map(({ item, title, price, rating, because, reason }) =>
    html(
      "li",
      {},
      html("a", { href: linkTo({ item }), title: item }, isolated(title || item)),
      html(
        "span",
        { class: "number" },
        price != null && [html("span", { class: "price", title: "Price" }, money(price)), " · "],
        html("span", { title: "Predicted rating" }, stars(rating)),
      ),
      html("p", {}, isolated(reason.text)),
      html("p", {}, isolated(because.join(", "))),
    ),
  );
  return html("ol", { class: "picks" }, rows);
}
