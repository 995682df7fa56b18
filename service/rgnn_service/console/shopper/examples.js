// Shoppers worth a look: some with many reviews, each with an item that is recommended to them.

import { link } from "../parts/address.js";
import { ask, get } from "../parts/api.js";
import { html, isolated } from "../parts/dom.js";

const EXAMPLES = 3;
const USERS_CONSIDERED = 50;

export async function examples() {
  const [reviewers, everybody, popular] = await Promise.all([
    get("search", { side: "user", limit: USERS_CONSIDERED }),
    get("search", { side: "user", limit: EXAMPLES, events: true }),
    ask("recommend", { k: 1 }),
  ]);
  const users = reviewers.ids.length ? reviewers.ids : everybody.ids;
  if (!users.length || !popular.items.length) return null;
  const { predictions } = await ask("predict/batch", { pairs: users.map((user) => ({ user, item: popular.items[0].item })) });
  const busiest = predictions.toSorted((a, b) => b.user_reviews - a.user_reviews).slice(0, EXAMPLES);
  const chips = busiest.map(async ({ user }) => {
    const { items } = await ask("recommend", { user, k: 1 });
    return html("a", { class: "chip", href: link({ view: "shopper", user, item: items[0]?.item }) }, isolated(user));
  });
  return html("div", { class: "chips" }, await Promise.all(chips));
}
