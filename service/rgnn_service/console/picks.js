// Recommended or similar items, each with its reason and what it is praised for.

import { empty, html, isolated } from "./dom.js";
import { stars } from "./format.js";
import { linkTo } from "./selection.js";

export function recommended({ items, personal }) {
  if (!items.length) return empty("There is nothing left to recommend.");
  const note = "This user has no reviews, so these are well-liked popular items.";
  return [!personal && html("p", { class: "note" }, note), picks(items)];
}

export function similar({ items }) {
  return items.length ? picks(items) : empty("No similar items are known yet.");
}

function picks(items) {
  const rows = items.map(({ item, rating, because, reason }) =>
    html(
      "li",
      {},
      html("a", { href: linkTo({ item }) }, isolated(item)),
      html("span", { class: "number", title: "Predicted rating" }, stars(rating)),
      html("p", {}, isolated(reason.text)),
      html("p", {}, isolated(because.join(", "))),
    ),
  );
  return html("ol", { class: "picks" }, rows);
}
