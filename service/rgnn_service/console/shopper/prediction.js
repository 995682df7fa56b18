// The predicted rating, and a waterfall of the parts that sum to it.

import { footnote, html, note } from "../parts/dom.js";
import { count, direction, number, percent, roundedToSum, signed } from "../parts/format.js";
import { bar } from "../parts/marks.js";
import { itemLink } from "../parts/names.js";

const PARTS = {
  mean: ["Shop average", "Of all the ratings that the model learned from"],
  constant: ["Model’s offset", "The same for every shopper and item"],
  user_bias: ["Shopper’s habit", "They rate higher or lower than others do"],
  item_bias: ["Item’s record", "It is rated higher or lower than others are"],
  user_profile: ["Shopper’s profile", "What else the model reads in their reviews"],
  item_profile: ["Item’s profile", "What else the model reads in its reviews and its listing"],
  interaction: ["The two together", "How well this shopper and this item fit"],
  taste: ["Taste", "How they have rated items described like this one"],
  scale_limit: ["End of the scale", "What was cut to stay on the scale"],
};

export function prediction(explanation, scale, name) {
  const { rating, item, reason, user_reviews: users, item_reviews: items } = explanation;
  const filled = scale.low >= 0 ? rating / scale.high : (rating - scale.low) / (scale.high - scale.low);
  const unknown = [!users && "shopper", !items && "item"].filter(Boolean).join(" or this ");
  return [
    html(
      "div",
      { class: "headline" },
      html("strong", { id: "predicted" }, rating.toFixed(2)),
      html(
        "div",
        {},
        html("span", { class: "stars", "aria-hidden": true, "--share": percent(filled) }, "★★★★★"),
        html("p", {}, "for ", itemLink(item, name)),
        html("p", {}, `from ${count(users, "review")} by the shopper, and ${number(items)} of the item`),
      ),
    ),
    unknown && note(`There are no reviews yet for this ${unknown}, so the rating leans on averages.`),
    waterfall(explanation, scale),
    footnote("The shopper would read: ", html("q", { lang: reason.lang }, reason.text)),
  ];
}

function waterfall({ parts, rating }, scale) {
  const names = Object.keys(parts).filter((name) => name !== "scale_limit" || parts[name]);
  const shown = roundedToSum(names.map((name) => parts[name]), rating);
  let total = 0;
  const steps = names.map((name, n) => ({ name, value: shown[n], from: total, to: (total += shown[n]) }));
  const [{ to: mean }, ...moves] = steps;
  // A least span keeps tiny parts looking tiny.
  const margin = (scale.high - scale.low) * 0.04;
  const ends = [mean - margin, mean + margin, ...moves.map((step) => step.to)];
  const axis = { low: Math.min(...ends), high: Math.max(...ends), zero: mean };
  const rows = moves.map(({ name, value, from, to }) => row(PARTS[name], bar(from, to, axis, direction(value)), signed(value)));
  return html(
    "table",
    { "aria-label": "Parts of the rating" },
    html("tbody", {}, row(PARTS.mean, bar(mean, mean, axis, "muted"), mean.toFixed(2)), rows),
    html("tfoot", {}, row(["Prediction"], bar(mean, total, axis), rating.toFixed(2))),
  );
}

function row([label, meaning], drawing, figure) {
  const cells = [html("td", {}, drawing), html("td", { class: "number" }, figure)];
  return html("tr", {}, html("th", { scope: "row" }, label, meaning && html("small", {}, meaning)), cells);
}
