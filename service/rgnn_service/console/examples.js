// Pairs worth a look: well-reviewed users, each with an item that they have not reviewed.

import { get, post } from "./api.js";
import { byId, html, isolated, replace } from "./dom.js";
import { linkTo } from "./selection.js";

const EXAMPLES = 3;
const USERS_CONSIDERED = 50;
const PICKS_CONSIDERED = 10;

export async function findExamples() {
  const [reviewers, everybody, popular] = await Promise.all([
    get("search", { side: "user", limit: USERS_CONSIDERED }),
    get("search", { side: "user", limit: EXAMPLES, events: true }),
    post("recommend", { k: 1 }),
  ]);
  const users = reviewers.ids.length ? reviewers.ids : everybody.ids;
  if (!users.length || !popular.items.length) return [];
  const pairs = users.map((user) => ({ user, item: popular.items[0].item }));
  const { predictions } = await post("predict/batch", { pairs });
  const busiest = predictions.sort((a, b) => b.user_reviews - a.user_reviews).slice(0, EXAMPLES);
  return Promise.all(
    busiest.map(async ({ user, item }, n) => {
      const { items } = await get("recommend", { user, k: PICKS_CONSIDERED });
      const praised = items.filter((pick) => pick.because.length); // these have words to show
      return { user, item: (praised[n] ?? items[n])?.item ?? item };
    }),
  );
}

export function showExamples(examples) {
  const chips = examples.map((pair) =>
    html("a", { class: "chip", href: linkTo(pair) }, isolated(pair.user), " · ", isolated(pair.item)),
  );
  replace(byId("examples"), chips.length ? chips : html("span", { class: "muted" }, "None found."));
}

export function markExample() {
  for (const chip of byId("examples").querySelectorAll("a")) {
    chip.setAttribute("aria-current", chip.hash === linkTo({}));
  }
}
