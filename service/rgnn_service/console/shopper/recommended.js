// A shopper's recommendations, narrowed by a search and by filters, a page at a time.

import { linkWith } from "../parts/address.js";
import { ask } from "../parts/api.js";
import { byId, empty, html, joined, note } from "../parts/dom.js";
import { stars } from "../parts/format.js";
import { picks } from "../parts/picks.js";

const PAGE = 6;

/** The request that an address stands for. */
export function listAsked({ user, query, category, brand, min, max, page }) {
  const [low, high] = [min, max].map((bound) => (bound ? Number(bound) : undefined));
  const text = (typed) => typed?.trim() || undefined;
  const filter = { category: text(category), brand: text(brand), price: min || max ? { min: low, max: high } : undefined };
  return { user: user || undefined, query: text(query), filter, offset: PAGE * Math.max(Number.parseInt(page) - 1 || 0, 0) };
}

export async function recommended(asked) {
  const { user, query, filter, offset } = asked;
  if (filter.price?.min > filter.price?.max) return empty("The lowest price is above the highest.");
  const { items, personal } = await ask("recommend", { ...asked, k: PAGE + 1 });
  const isNarrowed = query || Object.values(filter).some(Boolean);
  const page = 1 + offset / PAGE;
  const stranger = user ? "Nothing is known of this shopper" : "No shopper is chosen";
  return [
    !personal && !query && note(`${stranger}, so these are well-liked popular items.`),
    items.length
      ? picks(items.slice(0, PAGE), user ? prediction : undefined)
      : empty(isNarrowed ? "Nothing matches." : "There is nothing left to recommend."),
    html("p", { class: "pages" }, joined([page > 1 && turn(page - 1, "Previous"), items.length > PAGE && turn(page + 1, "Next")])),
  ];
}

/** The list is not drawn anew when another item is explained, so the link reads the address when it is used. */
function turn(page, label) {
  const href = () => linkWith({ page: page > 1 && page });
  return html("a", { rel: label.toLowerCase(), href: href(), onclick: ({ target }) => (target.href = href()) }, label);
}

function prediction({ item, title, rating }) {
  const onclick = () => byId("why").focus();
  const why = html("a", { href: linkWith({ item }), "aria-label": `Why, for ${title || item}?`, onclick }, "Why?");
  return html("p", {}, html("span", { class: "predicted" }, `Predicted for this shopper: ${stars(rating)}`), " ", why);
}
