// Loads every card for the chosen user and item.

import { get, post } from "./api.js";
import { byId, empty, html, replace } from "./dom.js";
import { markExample } from "./examples.js";
import { count } from "./format.js";
import { graphCard } from "./graph.js";
import { matches } from "./matches.js";
import { model } from "./model.js";
import { opinions } from "./opinions.js";
import { Panel } from "./panel.js";
import { TYPING_PAUSE_MS } from "./picker.js";
import { boughtWith, recommended, similar } from "./picks.js";
import { prediction } from "./prediction.js";
import { selection } from "./selection.js";
import { words } from "./words.js";

const PICKS = 5;
const OPINIONS = 2;
const NEEDS = { user: "a user", item: "an item", pair: "a user and an item", either: "a user or an item" };
const CARDS = "prediction matches graph opinions user-words item-words recommended similar bought-with model";

const panels = Object.fromEntries(CARDS.split(" ").map((id) => [id, new Panel(id, () => load())]));
let shown = Promise.resolve(null);

/** Reloads after a write, marking what changed. Resolves to the rating before and after. */
export async function refresh() {
  const before = await shown;
  const after = await load(before);
  return [before?.explanation.rating, after?.explanation.rating];
}

export function load(before = null) {
  const { user, item } = selection();
  byId("user").value = user;
  byId("item").value = item;
  markExample();

  const status = get("status");
  const explanation = user && item ? get("explain", { user, item }) : null;
  const graphs = { user: user ? get("graph", { user }) : null, item: item ? get("graph", { item }) : null };
  const bothGraphs = Promise.all([graphs.user, graphs.item]).then(([user, item]) => ({ user, item }));
  const chosen = { user, item, pair: user && item, either: user || item };

  function show(id, needed, request, render) {
    if (chosen[needed]) panels[id].show(Promise.all(request()), (answers) => render(...answers));
    else panels[id].show(null, () => empty(`Choose ${NEEDS[needed]}.`));
  }

  const pair = () => [explanation, status];
  show("prediction", "pair", pair, (found, { scale }) => prediction(found, scale, before?.explanation));
  show("matches", "pair", pair, (found, { scale }) => matches(found, scale));
  show("graph", "either", () => [bothGraphs], (found) => graphCard(found, before?.graphs));
  show("opinions", "item", () => [get("items", { item, k: OPINIONS })], (found) => {
    offerCategories(found.categories);
    return opinions(found);
  });
  loadRecommended();
  show("similar", "item", () => [get("similar", { item, k: PICKS })], similar);
  show("bought-with", "item", () => [get("bought-with", { item, k: PICKS })], boughtWith);
  for (const side of ["user", "item"]) {
    const field = `${side}_keywords`;
    show(`${side}-words`, side, () => [graphs[side], explanation], (graph, found) =>
      words(graph, found?.[field] ?? [], before?.explanation[field]),
    );
  }
  panels.model.show(status, (found) => {
    const totals = [count(found.reviews, "review"), count(found.users, "reviewer")];
    totals.push(count(Math.max(found.items, found.catalogue), "item"), count(found.events, "event"));
    replace(byId("totals"), totals.join(" · "));
    return model(found);
  });

  shown = Promise.all([explanation, bothGraphs]).then(
    ([explanation, graphs]) => explanation && { explanation, graphs },
    () => null, // the cards show the error
  );
  return shown;
}

export function setUpNarrowing() {
  let pending = null;
  byId("narrowing").addEventListener("input", () => {
    clearTimeout(pending);
    pending = setTimeout(loadRecommended, TYPING_PAUSE_MS);
  });
}

function loadRecommended() {
  const [query, category] = ["query", "category"].map((id) => byId(id).value.trim() || undefined);
  const asked = { user: selection().user || undefined, query, filter: category && { category }, k: PICKS };
  panels.recommended.show(post("recommend", asked), (found) => recommended(found, asked));
}

/** Suggests each level of the chosen item's categories. */
function offerCategories(paths) {
  const names = new Set(paths.flatMap((path) => path.split(">").map((name) => name.trim())));
  replace(byId("categories"), [...names].map((value) => html("option", { value })));
}

/** Leaves nothing of the shop on the page, and has each card look as if it were loading. */
export function clear() {
  for (const panel of Object.values(panels)) panel.clear();
  for (const id of ["totals", "examples", "categories"]) replace(byId(id));
}
