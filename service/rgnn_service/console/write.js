// The form that posts a review as the chosen user.

import { post, remove } from "./api.js";
import { byId, html, replace } from "./dom.js";
import { stars } from "./format.js";
import { selection } from "./selection.js";

const RESULTS = {
  created: "Stored.",
  updated: "Stored in place of the earlier review.",
  unchanged: "The store already holds this review.",
  stale: "Not stored: the store holds a later version, or a later deletion.",
  hidden: "Stored, but this review is hidden, so it changes no answer.",
};

const [form, rating, outcome, button] = ["write", "rating", "outcome", "post"].map(byId);
const showRating = () => replace(byId("rating-value"), stars(rating.valueAsNumber));

/** `refresh` reloads the cards, and resolves to the pair's rating before and after. */
export function setUpWriting(refresh) {
  async function change(request, describe) {
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    replace(outcome, "Saving…");
    try {
      const answer = await request();
      const [before, after] = (await refresh()).map((value) => value?.toFixed(2));
      const moved = before && after && ` The prediction went from ${before} to ${after}. `;
      const [message, action] = describe(answer);
      replace(outcome, message, moved || " ", action);
    } catch (error) {
      replace(outcome, html("span", { class: "problem" }, error.message));
    }
    button.ariaDisabled = "false";
  }

  function undo(pair) {
    const onclick = () => {
      button.focus();
      change(() => remove("reviews", pair), () => ["Deleted."]);
    };
    return html("button", { class: "link", type: "button", onclick }, "Delete it");
  }

  rating.addEventListener("input", showRating);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const pair = selection();
    if (!pair.user || !pair.item) return replace(outcome, "Choose a user and an item first.");
    const review = { ...pair, rating: rating.valueAsNumber, text: byId("text").value };
    change(
      () => post("reviews", review),
      ({ result }) => [RESULTS[result], result === "created" && undo(pair)],
    );
  });
}

export function prepareWriting({ scale, sample }) {
  const whole = Number.isInteger(scale.low) && Number.isInteger(scale.high);
  Object.assign(rating, { min: scale.low, max: scale.high, step: whole ? 1 : 0.5, value: scale.high });
  showRating();
  // In a real shop this form speaks in a customer's name, so it asks first.
  byId("consent-field").hidden = byId("consent").disabled = sample;
}

export function resetWriting() {
  byId("consent").checked = false;
  replace(outcome);
}
