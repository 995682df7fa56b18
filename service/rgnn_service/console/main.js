// Starts the console: asks for the key, waits for a model, then opens the workspace.

import { LockedError, get, key, service } from "./api.js";
import { byId, replace } from "./dom.js";
import { findExamples, markExample, showExamples } from "./examples.js";
import { count } from "./format.js";
import { setUpPicker } from "./picker.js";
import { linkTo } from "./selection.js";
import { clear, load, refresh, setUpNarrowing } from "./workspace.js";
import { prepareWriting, resetWriting, setUpWriting } from "./write.js";

const VIEWS = ["starting", "locked", "untrained", "failed", "workspace"];
const MODEL_POLL_MS = 3_000;

function view(shown) {
  for (const id of VIEWS) byId(id).hidden = id !== shown;
  byId("forget-key").hidden = !key.get();
}

async function start() {
  try {
    const status = await get("status");
    byId("sample").hidden = !status.sample;
    if (status.model) await open(status);
    else waitForModel(status);
  } catch (error) {
    if (error instanceof LockedError) return;
    replace(byId("failure"), error.message);
    view("failed");
  }
}

async function open(status) {
  prepareWriting(status);
  clear();
  view("workspace");
  if (location.hash) load();
  const examples = await findExamples().catch(() => []); // the cards report what is wrong
  if (byId("workspace").hidden) return;
  showExamples(examples);
  if (location.hash) return markExample();
  if (examples.length) history.replaceState(null, "", linkTo(examples[0]));
  load();
}

function waitForModel({ reviews, catalogue, events }) {
  const held = `${count(reviews, "review")}, ${count(catalogue, "item")} in its catalogue and ${count(events, "event")}`;
  const advice = `The store holds ${held}. Train on them, or on a file of yours:`;
  const hasRecords = reviews || catalogue || events;
  replace(byId("untrained-count"), hasRecords ? advice : "The store is empty. Train on a file of reviews:");
  view("untrained");
  setTimeout(start, MODEL_POLL_MS);
}

function lock(problem) {
  key.forget();
  clear();
  replace(byId("key-problem"), problem);
  view("locked");
  byId("key").focus();
}

service.addEventListener("locked", () => {
  if (key.get()) lock("The service refused that key.");
  else if (byId("locked").hidden) lock();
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
byId("restart").addEventListener("click", start);
addEventListener("hashchange", () => {
  if (byId("workspace").hidden) return;
  resetWriting();
  load();
});
// A link to an item may stand far below the cards that it changes.
document.querySelector(".panels").addEventListener("click", ({ target }) => {
  if (!target.closest("a")) return;
  byId("prediction").focus({ preventScroll: true });
  scrollTo({ top: 0 });
});

setUpPicker("user");
setUpPicker("item");
setUpNarrowing();
setUpWriting(refresh);
start();
