// Blocking a quote, which blocks the review that it is from.

import { go } from "../parts/address.js";
import { get, write } from "../parts/api.js";
import { button, byId, html, isolated, replace } from "../parts/dom.js";

export function setBlocked(pair, blocked) {
  return write(blocked ? "PUT" : "DELETE", "blocks/reviews", pair);
}

export function blockButton(item, quote, aspect, tone) {
  const control = button("Block", () => report(block(item, quote.text, aspect, tone)));
  control.ariaLabel = `Block the quote: ${quote.text}`;
  return control;
}

async function block(item, quote, aspect, tone) {
  // A quote may be the clean part of a sentence that the screen withholds.
  const { reviews } = await get("reviews", { item, aspect, tone, quote, moderation: "shown", unscreened: true, k: 2 });
  // Where several reviews say the same, the merchant chooses among them.
  if (reviews.length !== 1) return go({ aspect, tone, quote });
  const pair = { item, user: reviews[0].moderation.user };
  await setBlocked(pair, true);
  const undo = () => report(setBlocked(pair, false).then(() => "That review may be quoted again."));
  return ["Shoppers no longer see the words of the review that says “", isolated(quote), "” ", button("Undo", undo)];
}

async function report(outcome) {
  const message = await outcome.catch((error) => html("span", { class: "problem" }, error.message));
  const line = byId("quote-outcome");
  replace(line, message);
  if (message) line.focus({ preventScroll: true });
}
