// The form that writes a review in the chosen shopper's name, and takes it back.
//
// A write is a swap of the review that was shown for the new one, and its undo is the opposite swap.

import { address } from "../parts/address.js";
import { PassingError, RETRY_MS, ask, get, shop, write } from "../parts/api.js";
import { button, byId, html, isolated, joined, replace } from "../parts/dom.js";
import { day, stars } from "../parts/format.js";
import { nameOf } from "../parts/names.js";
import { remember } from "./fresh.js";

const [form, rating, text, question, changes] = ["write", "rating", "text", "question", "changes"].map(byId);

/** It changes with the pair and the draft, so that no answer is taken for another question. */
let turn = Symbol();

/** The lines whose Undo holds a replaced review. No other copy is left, and an import does not bring it back. */
const onlyCopies = new Set();

addEventListener("beforeunload", (event) => onlyCopies.size && event.preventDefault());

export function prepareWriting({ user, item }) {
  Object.assign(rating, { min: shop.scale.low, max: shop.scale.high, placeholder: `${shop.scale.low} to ${shop.scale.high}` });
  byId("writing").hidden = shop.read_only;
  const pair = JSON.stringify([user, item]);
  if (form.dataset.pair !== pair) withdrawQuestion();
  form.dataset.pair = pair;
}

function withdrawQuestion() {
  turn = Symbol();
  replace(question);
}

form.addEventListener("input", () => {
  text.setCustomValidity(text.value.trim() ? "" : "Write what was good or bad.");
  withdrawQuestion();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { user, item } = address();
  withdrawQuestion();
  if (!user || !item) return replace(question, "Choose a shopper and an item first.");
  const [own, draft] = [turn, { user, item, rating: rating.valueAsNumber, text: text.value.trim() }];
  try {
    const [{ reviews }, name] = await Promise.all([get("users", { user }), nameOf(item)]);
    if (own !== turn) return;
    const stored = reviews.find((review) => review.user === user && review.item === item) ?? null;
    if (stored || !shop.sample) askToConfirm(draft, stored, name);
    else await store(draft, null, name);
  } catch (error) {
    if (own === turn) replace(question, problem(error));
  }
});

function askToConfirm(draft, stored, name) {
  const onclick = () => {
    withdrawQuestion();
    store(draft, stored, name).catch((error) => replace(question, problem(error)));
  };
  const cancel = () => {
    withdrawQuestion();
    text.focus();
  };
  replace(
    question,
    html("p", {}, "This stores a real review of ", pairName(draft, name), stored ? ", in place of this one:" : "."),
    stored && shown(stored),
    html("p", { class: "muted" }, "You can undo it until you close or reload this page."),
    html("p", { class: "actions" }, html("button", { class: "primary", type: "button", onclick }, stored ? "Replace it" : "Store it"), button("Cancel", cancel)),
  );
  question.focus();
}

async function store(draft, stored, name) {
  const { user, item } = draft;
  const line = html("li", { tabindex: -1 }, "Saving…");
  changes.prepend(line);
  if (stored) onlyCopies.add(line);
  const abandon = () => {
    line.remove();
    onlyCopies.delete(line);
  };
  try {
    const [before, ...graphs] = await Promise.all([predict(draft), get("graph", { user }), get("graph", { item })]);
    const { swapped, review } = await swap(stored, draft, true);
    if (!swapped) {
      abandon();
      return replace(question, "Nothing was stored: this shopper’s review of the item has just changed. Post again to see it.");
    }
    remember(review, { user: graphs[0], item: graphs[1] });
    const after = await predict(draft).catch(() => null);
    const moved = after && ` Their predicted rating went from ${before} to ${after}.`;
    const undo = button("Undo", () => takeBack(line, review, stored, name));
    replace(line, "Stored a review of ", pairName(draft, name), review.hidden ? ", which stays hidden." : [".", moved], " ", undo);
    if (form.contains(document.activeElement) || document.activeElement === document.body) line.focus({ preventScroll: true });
  } catch (error) {
    abandon();
    throw error;
  }
}

async function takeBack(line, review, earlier, name) {
  if (line.ariaBusy) return;
  line.ariaBusy = "true";
  line.querySelector(".problem")?.remove();
  try {
    const { swapped } = await swap(review, earlier, false);
    if (!swapped) throw new Error("The review has changed since. Undo the later change first, if it was yours.");
    remember(null);
    onlyCopies.delete(line);
    replace(line, earlier ? "Put back the earlier review of " : "Removed the review of ", pairName(review, name), ".");
    line.focus({ preventScroll: true });
  } catch (error) {
    line.append(problem(error));
  }
  line.ariaBusy = null;
}

/** A swap that got no answer may have happened, and only this page then has the old review. So it asks until it knows. */
async function swap(old, replacement, dated) {
  for (let isRetry = false; ; isRetry = true) {
    try {
      const { swapped, review } = await write("POST", "reviews/swap", { old: posted(old), new: posted(replacement), dated });
      const isThere = review?.text === replacement?.text && review?.rating === replacement?.rating;
      return { swapped: swapped || (isRetry && isThere), review };
    } catch (error) {
      if (!(error instanceof PassingError)) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

function posted(review) {
  if (!review) return null;
  const { hidden, ...fields } = review;
  return fields;
}

const predict = async ({ user, item }) => (await ask("predict", { user, item })).rating.toFixed(2);

const pairName = ({ user }, name) => [html("b", {}, isolated(name)), " by ", html("b", {}, isolated(user))];

const problem = (error) => html("p", { class: "problem" }, error.message);

function shown({ rating, time, title, text, hidden }) {
  return html(
    "blockquote",
    { dir: "auto", tabindex: 0 },
    html("p", { class: "muted" }, joined([stars(rating), time && day(time), hidden && "hidden"])),
    html("b", {}, title),
    html("p", {}, text),
  );
}
