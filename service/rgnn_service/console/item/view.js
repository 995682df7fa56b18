// One item: what its reviewers say, the reviews behind that, and the items around it.

import { link } from "../parts/address.js";
import { ask, get } from "../parts/api.js";
import { chart } from "../parts/chart.js";
import { byId, empty, html, isolated, replace } from "../parts/dom.js";
import { nameOrRetry, picksOf } from "../parts/names.js";
import { Panel } from "../parts/panel.js";
import { Picker } from "../parts/picker.js";
import { picks } from "../parts/picks.js";
import { bursts, rises } from "../parts/warnings.js";
import { aspects, keywords, summary } from "./opinions.js";
import { showReviews } from "./reviews.js";

const OPINIONS = 5;
const KEYWORDS = 16;
const PICKS = 5;
const POPULAR = 10;

// A product page shows five of each list, so the quotes that can be blocked here are the ones it shows.
const page = (item, k = OPINIONS) => get("items", { item, k });

function beside(id, none) {
  return new Panel(id, async ({ item }) => {
    const { items } = await get(id, { item, k: PICKS });
    return items.length ? picks(items) : empty(none);
  });
}

const panels = [
  new Panel("summary", async ({ item }) => {
    const [found, listed] = await Promise.all([page(item), picksOf([item])]);
    return summary(found, listed.get(item));
  }),
  new Panel("aspects", async ({ item }) => aspects(await page(item))),
  new Panel("keywords", async ({ item }) => keywords(await page(item, KEYWORDS))),
  new Panel("lately", async ({ item }) => lately(await get("insights", { item, k: OPINIONS }))),
  beside("similar", "No similar items are known yet."),
  beside("bought-with", "Nothing is known to go with this item yet."),
];
const popular = new Panel("popular", async () => {
  const { items } = await ask("recommend", { k: POPULAR });
  return items.length ? picks(items) : empty("The shop has no items yet.");
});
const picker = new Picker("find-item", "item", (item) => (location.hash = link({ view: "item", item })));
let shown = null;

export function showItem(at) {
  const { item } = at;
  picker.show(item);
  byId("chosen-item").hidden = !item;
  byId("popular").hidden = Boolean(item);
  if (item !== shown) replace(byId("quote-outcome"));
  shown = item;
  if (item) for (const panel of panels) panel.show({ item });
  else popular.show();
  showReviews(at);
  showName(item);
}

async function showName(item) {
  const name = item ? ((await nameOrRetry(item, () => item === shown && showName(item))) ?? item) : "Items";
  if (item !== shown || byId("item").hidden) return;
  replace(byId("item-title"), isolated(name));
  document.title = `${name} · rgnn`;
}

function lately(insights) {
  const judged = insights.aspects.toSorted((a, b) => b.praise + b.complaints - a.praise - a.complaints);
  const trends = judged.slice(0, OPINIONS).flatMap(({ aspect, periods }) => {
    const drawn = chart(periods, ["praise", "complaints"], { latest: insights.latest });
    return drawn ? html("li", { class: "trend" }, html("h3", {}, isolated(aspect)), drawn) : [];
  });
  const warnings = [
    insights.rising.length && [html("h3", { class: "label" }, "Rising"), rises(insights)],
    insights.bursts.length && bursts(insights.bursts),
  ];
  return [warnings, trends.length ? html("ol", { class: "rows" }, trends) : empty("A trend needs opinions from several months.")];
}
