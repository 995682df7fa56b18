// The overview: what the whole shop, or one category, is praised and criticised for.

import { linkWith } from "../parts/address.js";
import { get } from "../parts/api.js";
import { byId, empty, footnote, html, isolated, joined, note, replace } from "../parts/dom.js";
import { setUpDrawer } from "../parts/drawer.js";
import { setUpFilters } from "../parts/filters.js";
import { DAY_MS, count, day } from "../parts/format.js";
import { namesOf } from "../parts/names.js";
import { Panel } from "../parts/panel.js";
import { bursts, rises } from "../parts/warnings.js";
import { aspectDetail, aspectTrends } from "./aspects.js";
import { attention } from "./attention.js";
import { health } from "./health.js";

const LISTED = 6;
const DAYS = { month: 30, quarter: 90, year: 365, all: null };

/**
 * `whole` counts every review, and `recent` those of the period. A period ends with the newest
 * reviews, so a shop whose last import is old still has something to show.
 */
async function insights({ period, category }, k = LISTED) {
  const whole = await get("insights", { category, k: 4 * k });
  const days = DAYS[period];
  const since = days && whole.latest && new Date(Date.parse(whole.latest) - (days - 1) * DAY_MS).toISOString().slice(0, 10);
  const recent = since ? await get("insights", { category, since, k }) : whole;
  return { whole, recent, since };
}

// All of these cards wait for one answer, which is dear on a large shop.
const card = (id, render) => new Panel(id, async (scope) => render(await insights(scope), scope));

const panels = [
  card("counted", ({ whole, recent, since }, { category }) => {
    if (whole.advice) return note(whole.advice);
    const period = since && `from ${day(since)} to ${day(whole.latest)}`;
    const place = category && ["in ", isolated(category)];
    // One dated review is enough to start a period, which then leaves out a whole shop without dates.
    const allTime = html("a", { href: linkWith({ period: "all", aspect: "" }) }, "All time");
    const undated = since && whole.undated && [". ", allTime, ` also counts ${count(whole.undated, "review")} without a date.`];
    return html("p", { class: "muted" }, joined([count(recent.reviews, "review"), place, period], " "), undated);
  }),
  card("praised", (found) => aspectTrends(found, "praise", LISTED)),
  card("criticised", (found) => aspectTrends(found, "complaints", LISTED)),
  card("rising", async ({ whole }) => {
    if (!whole.reviews) return empty("There are no such reviews.");
    if (!whole.latest) return empty("A trend needs reviews with dates.");
    if (!whole.rising.length) return empty(`No complaint is rising beyond chance, as of ${day(whole.latest)}.`);
    return rises(whole, await namesOf(whole.rising.flatMap(({ item }) => item ?? [])));
  }),
  card("attention", ({ recent }) => attention(recent, LISTED)),
  card("bursts", async ({ whole }) => {
    if (!whole.bursts.length) return empty("No item has had a burst of reviews from new accounts.");
    const advice = "Lists already count a burst as one review. A campaign can cause one too, so read it before you hide any.";
    return [bursts(whole.bursts, await namesOf(whole.bursts.map(({ item }) => item))), footnote(advice)];
  }),
];
const healthPanel = new Panel("health", async () => health(await get("status")));
const detail = new Panel("aspect", async ({ aspect, ...scope }) => aspectDetail(await insights(scope), aspect));
const showDrawer = setUpDrawer("aspect", ["aspect"]);
const showFilters = setUpFilters("scope");

export function showOverview(at) {
  const scope = { period: Object.hasOwn(DAYS, at.period) ? at.period : "year", category: at.category?.trim() };
  showFilters({ ...at, period: scope.period });
  for (const panel of panels) panel.show(scope);
  healthPanel.show();
  replace(byId("aspect-title"), isolated(at.aspect));
  if (showDrawer(at)) detail.show({ ...scope, aspect: at.aspect });
  else detail.clear();
  document.title = "Overview · rgnn";
}
