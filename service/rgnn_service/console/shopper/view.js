// One shopper: what is recommended to them, and why the model predicts a rating for one item.

import { go } from "../parts/address.js";
import { get, shop } from "../parts/api.js";
import { byId, empty, isolated, replace } from "../parts/dom.js";
import { setUpFilters } from "../parts/filters.js";
import { nameOf } from "../parts/names.js";
import { Panel } from "../parts/panel.js";
import { Picker } from "../parts/picker.js";
import { examples } from "./examples.js";
import { graphCard } from "./graph.js";
import { matches } from "./matches.js";
import { prediction } from "./prediction.js";
import { listAsked, recommended } from "./recommended.js";
import { words } from "./words.js";
import { prepareWriting } from "./write.js";

function ofPair(id, render) {
  return new Panel(id, async ({ user, item }) => {
    if (!user) return empty("Choose a shopper.");
    if (!item) return empty("Choose an item, or follow “Why?” beside a recommendation.");
    return render(await get("explain", { user, item }));
  });
}

const graphOf = (side, id) => (id ? get("graph", { [side]: id }) : null);

const pairPanels = [
  ofPair("prediction", async (found) => prediction(found, shop.scale, await nameOf(found.item))),
  ofPair("matches", (found) => matches(found, shop.scale)),
  new Panel("graph", async (pair) => {
    const [user, item] = await Promise.all([graphOf("user", pair.user), graphOf("item", pair.item)]);
    return user || item ? graphCard({ user, item }) : empty("Choose a shopper or an item.");
  }),
];
const userWords = new Panel("user-words", async ({ user }) => (user ? words(await graphOf("user", user)) : empty("Choose a shopper.")));
const itemWords = new Panel("item-words", async ({ item }) => (item ? words(await graphOf("item", item)) : empty("Choose an item.")));
const list = new Panel("recommended", recommended);
const suggestions = new Panel("examples", examples, { followsWrites: false });

const userPicker = new Picker("find-user", "user", (user) => go({ user, page: "" }));
const itemPicker = new Picker("explained-item", "item", (item) => go({ item }));
const showFilters = setUpFilters("narrowing", { page: "" });

export function showShopper(at) {
  const { user, item } = at;
  userPicker.show(user);
  itemPicker.show(item);
  showFilters(at);
  prepareWriting(at);
  replace(byId("shopper-title"), user ? isolated(user) : "Shoppers");
  document.title = "Shopper · rgnn"; // An id may be an e-mail address, and titles end up in bookmarks.
  suggestions.show();
  list.show(listAsked(at));
  userWords.show({ user });
  itemWords.show({ item });
  for (const panel of pairPanels) panel.show({ user, item });
}
