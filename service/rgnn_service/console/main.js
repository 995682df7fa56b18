// Starts the console: asks for the key, waits for a model, then shows the view that the address names.

import { showItem } from "./item/view.js";
import { showOverview } from "./overview/view.js";
import { address } from "./parts/address.js";
import { LockedError, RETRY_MS, get, key, service, shop } from "./parts/api.js";
import { byId, html, replace } from "./parts/dom.js";
import { count } from "./parts/format.js";
import { Panel, clearPanels } from "./parts/panel.js";
import { showShopper } from "./shopper/view.js";

const GATES = ["starting", "locked", "untrained", "failed"];
const VIEWS = { overview: showOverview, item: showItem, shopper: showShopper };

const totals = new Panel("totals", async () => {
  const { reviews, users, items, catalogue, events } = await get("status");
  const counts = [count(reviews, "review"), count(users, "reviewer"), count(Math.max(items, catalogue), "item")];
  return [...counts, count(events, "event")].join(" · ");
});
let [shown, subject, restart] = [null, null, null];

/** Leaves nothing of the last view's answers on the page. */
function switchTo(id) {
  if (id === shown) return;
  shown = id;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  clearPanels();
  for (const each of [...GATES, ...Object.keys(VIEWS)]) byId(each).hidden = each !== id;
  byId("views").hidden = !(id in VIEWS);
  byId("forget-key").hidden = !key.get();
  for (const link of byId("views").children) link.ariaCurrent = link.hash === `#view=${id}` ? "page" : null;
}

function route() {
  const at = address();
  switchTo(at.view);
  // A link to another page's worth of content starts at its heading, as a real page would.
  const next = JSON.stringify([at.view, at.view === "item" && at.item]);
  if (subject && subject !== next && !document.activeElement.matches("input")) {
    byId("reviews").close();
    byId(`${at.view}-title`).focus({ preventScroll: true });
    scrollTo({ top: 0 });
  }
  subject = next;
  VIEWS[at.view](at);
  totals.show();
}

async function start() {
  clearTimeout(restart);
  try {
    Object.assign(shop, await get("status"));
  } catch (error) {
    if (error instanceof LockedError) return;
    replace(byId("failure"), error.message);
    switchTo("failed");
    restart = setTimeout(start, RETRY_MS);
    return;
  }
  byId("sample").hidden = !shop.sample;
  if (shop.model) route();
  else waitForModel(shop);
}

function waitForModel({ reviews, catalogue, events, train_command: command }) {
  const isEmpty = !(reviews || catalogue || events);
  const held = `The store holds ${count(reviews, "review")}, ${count(catalogue, "item")} in its catalogue and ${count(events, "event")}.`;
  const advice = html(
    "div",
    {},
    html("p", {}, isEmpty ? "The store is empty." : held),
    command && [
      html("p", {}, `Run this where the service runs${isEmpty ? ", with your file of reviews" : ""}:`),
      html("pre", {}, html("code", {}, command, isEmpty && " reviews.csv")),
      command.includes("USER:PASSWORD") && html("p", {}, "Fill in the login, and any options of the service’s own address."),
    ],
  );
  // Drawing the same again would undo a selection that somebody is about to copy.
  if (advice.textContent !== byId("training").textContent) replace(byId("training"), advice);
  switchTo("untrained");
  restart = setTimeout(start, RETRY_MS);
}

function lock(problem) {
  key.forget();
  replace(byId("key-problem"), problem);
  switchTo("locked");
  byId("key").focus();
}

service.addEventListener("locked", () => {
  if (key.get()) lock("The service refused that key.");
  else if (shown !== "locked") lock();
});
byId("locked").addEventListener("submit", (event) => {
  event.preventDefault();
  key.set(byId("key").value.trim());
  event.target.reset();
  start();
});
byId("forget-key").addEventListener("click", () => {
  key.forget();
  location.reload();
});
addEventListener("hashchange", () => shown in VIEWS && route());
start();
