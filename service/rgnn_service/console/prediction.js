// The predicted rating, and a waterfall of the parts that sum to it.

import { html } from "./dom.js";
import { count, direction, percent, signed } from "./format.js";
import { bar } from "./marks.js";

const PARTS = {
  constant: ["Model’s constant", "What the model adds to the average for every user and item"],
  user_bias: ["User’s habit", "How far above or below others this user rates"],
  item_bias: ["Item’s record", "How far above or below others this item is rated"],
  user_profile: ["User’s profile", "What the network reads in the user’s reviews"],
  item_profile: ["Item’s profile", "What the network reads in the item’s reviews"],
  interaction: ["Interaction", "The two profiles together"],
  taste: ["Taste in words", "The user’s liking for what reviewers say of the item"],
  scale_limit: ["End of scale", "What was cut to stay on the scale"],
};

/** `before` is the same pair's explanation just before a review was written, if one was. */
export function prediction(explanation, scale, before) {
  const { rating, user_reviews: users, item_reviews: items } = explanation;
  const share = scale.low >= 0 ? rating / scale.high : (rating - scale.low) / (scale.high - scale.low);
  const change = before && rating - before.rating;
  const fresh = [!users && "user", !items && "item"].filter(Boolean).join(" and this ");
  return [
    html(
      "div",
      { class: "headline" },
      html("strong", { id: "predicted" }, rating.toFixed(2)),
      html(
        "div",
        {},
        html("span", { class: "stars", "aria-hidden": true, "--share": percent(share) }, "★★★★★"),
        html("p", {}, `from ${count(users, "review")} by the user, ${items.toLocaleString("en")} of the item`),
        before && html("p", {}, html("span", { class: `change ${direction(change)}` }, signed(change)), " after your change"),
      ),
    ),
    fresh && html("p", { class: "note" }, `Cold start: no reviews yet for this ${fresh}.`),
    waterfall(explanation, scale),
  ];
}

function waterfall({ parts: { mean, ...parts }, rating }, scale) {
  let total = mean;
  const steps = Object.entries(parts)
    .filter(([name, value]) => name !== "scale_limit" || value)
    .map(([name, value]) => ({ name, value, from: total, to: (total += value) }));
  // A least span keeps tiny parts looking tiny.
  const margin = (scale.high - scale.low) * 0.04;
  const ends = [mean - margin, mean + margin, ...steps.map((step) => step.to)];
  const axis = { low: Math.min(...ends), high: Math.max(...ends), zero: mean };
  const rows = steps.map(({ name, value, from, to }) =>
    row(PARTS[name] ?? [name], bar(from, to, axis, direction(value)), signed(value)),
  );
  return html(
    "table",
    { "aria-label": "Parts of the rating" },
    html("tbody", {}, row(["Shop average", "Of the reviews that the model was trained on"], bar(mean, mean, axis, "muted"), mean.toFixed(2)), rows),
    html("tfoot", {}, row(["Prediction"], bar(mean, rating, axis), rating.toFixed(2))),
  );
}

function row([label, title], drawing, figure) {
  const cells = [html("td", {}, drawing), html("td", { class: "number" }, figure)];
  return html("tr", {}, html("th", { scope: "row", title }, label), cells);
}
