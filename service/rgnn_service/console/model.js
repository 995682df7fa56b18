// The live model's version and validation figures.

import { empty, html } from "./dom.js";
import { count, day } from "./format.js";
import { bar } from "./marks.js";

export function model({ model: manifest, scale }) {
  if (!manifest) return empty("No model is published.");
  const { validation } = manifest;
  const facts = [
    ["Version", html("code", {}, manifest.version)],
    ["Trained", day(manifest.created)],
    ["Trained on", `${count(manifest.reviews, "review")}, ${count(manifest.events, "event")}`],
    ["Preset", manifest.preset],
    ["Scale", `${scale.low} to ${scale.high}`],
  ];
  const list = html("dl", {}, facts.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
  const plain = "With so few reviews, its ratings are damped biases, and none was held out to check them.";
  if (!validation) return [list, html("p", { class: "note" }, plain)];
  const errors = [
    ["This model", validation.mse],
    ["Biases alone", validation.bias_mse],
    ["An average alone", validation.mean_mse],
  ];
  const axis = { low: 0, zero: 0, high: Math.max(...errors.map(([, error]) => error)) || 1 };
  const rows = errors.map(([name, error]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name),
      html("td", {}, bar(0, error, axis)),
      html("td", { class: "number" }, error.toFixed(3)),
    ),
  );
  const method = `On ${count(validation.reviews, "held-out review")}, split: ${validation.method}. Lower is better.`;
  return [
    list,
    html("h3", { id: "errors-title" }, "Mean squared error"),
    html("table", { "aria-labelledby": "errors-title" }, html("tbody", {}, rows)),
    html("p", { class: "footnote" }, method),
  ];
}
