// Items are shown by their titles, or by their ids where the catalogue has none.

import { link } from "./address.js";
import { PassingError, RETRY_MS, ask } from "./api.js";
import { html, isolated } from "./dom.js";

/** Resolves to a Map of picks by id. A list gives a variant its parent's title and price. */
export async function picksOf(ids) {
  if (!ids.length) return new Map();
  const { items } = await ask("rank", { candidates: [...new Set(ids)] });
  return new Map(items.map((pick) => [pick.item, pick]));
}

export const nameOf = async (item) => (await picksOf([item])).get(item)?.title || item;

/** As `nameOf`, for a place outside the cards. If it fails it gives null, and after an outage it calls `retry`. */
export function nameOrRetry(item, retry) {
  return nameOf(item).catch((error) => {
    if (error instanceof PassingError) setTimeout(retry, RETRY_MS);
    return null;
  });
}

/** Resolves to a function that gives each of these items' names. */
export async function namesOf(ids) {
  const picks = await picksOf(ids);
  return (item) => picks.get(item)?.title || item;
}

/** `fields` can open some of the item's reviews. */
export function itemLink(item, name, fields = {}) {
  return html("a", { href: link({ view: "item", item, ...fields }) }, isolated(name || item));
}
