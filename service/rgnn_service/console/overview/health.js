// Whether the live model is fresh, and how well it predicted reviews that it had not seen.

import { empty, footnote, html, note } from "../parts/dom.js";
import { DAY_MS, count, day, number } from "../parts/format.js";
import { bar } from "../parts/marks.js";

const OLD_AFTER_DAYS = 30;
const OUTGROWN_BY = 0.2;

export function health(status) {
  const { model } = status;
  if (!model) return empty("No model is published.");
  const found = concerns(status);
  const facts = [
    ["Trained", day(model.created)],
    ["Trained on", `${count(model.reviews, "review")}, ${count(model.events, "event")}`],
    ["Version", html("code", {}, model.version)],
  ];
  const state = [
    found.length ? found.map((text) => note(html("b", { class: "problem" }, "Look into this. "), text)) : verdict(model),
    status.train_command && html("pre", {}, html("code", {}, status.train_command)),
    html("dl", { class: "facts" }, facts.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)])),
  ];
  return [html("div", {}, state), model.validation && html("div", {}, errors(model.validation))];
}

function concerns({ model, advice, reviews, events }) {
  const days = Math.floor((Date.now() - Date.parse(model.created)) / DAY_MS);
  const added = reviews + events - model.reviews - model.events;
  const learns = "New words, aspects and links wait for the next training.";
  return [
    advice,
    model.validation?.clearly_worse && "It predicted held-out ratings clearly worse than rating habits alone do.",
    added > OUTGROWN_BY * (model.reviews + model.events) && `${number(added)} reviews and events have arrived since it was trained. ${learns}`,
    added > 0 && days > OLD_AFTER_DAYS && `It was trained ${days} days ago. ${learns}`,
  ].filter(Boolean);
}

function verdict({ validation }) {
  if (validation) return note(html("b", { class: "praise" }, "Healthy. "), "It is up to date, and passed its check.");
  return note("With so few reviews, its ratings are cautious averages, and none was held out to check them.");
}

function errors({ mse, bias_mse: habits, mean_mse: average, reviews }) {
  const named = { "This model": mse, "Rating habits alone": habits, "The average alone": average };
  const axis = { low: 0, zero: 0, high: Math.sqrt(Math.max(mse, habits, average)) || 1 };
  const rows = Object.entries(named).map(([name, squared]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name),
      html("td", {}, bar(0, Math.sqrt(squared), axis)),
      html("td", { class: "number" }, Math.sqrt(squared).toFixed(3)),
    ),
  );
  return [
    html("h3", { id: "errors-title" }, "Typical error of a predicted rating"),
    html("table", { "aria-labelledby": "errors-title" }, html("tbody", {}, rows)),
    footnote(`The root of the mean squared error, on ${count(reviews, "review")} that training held out. Lower is better.`),
  ];
}
