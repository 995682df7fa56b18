// The item's aspects that move this user's rating most.

import { empty, html, isolated } from "./dom.js";
import { direction, signed } from "./format.js";
import { bar, quotation } from "./marks.js";

const SHOWN = 8;

export function matches(explanation, scale) {
  const shown = explanation.matches.slice(0, SHOWN);
  if (!shown.length) return empty("This item’s reviews name no aspect yet.");
  // A least reach keeps tiny effects looking tiny.
  const reach = Math.max(Math.abs(shown[0].effect), (scale.high - scale.low) * 0.01);
  const axis = { low: -reach, high: reach, zero: 0 };
  const rows = shown.map(({ word, effect, quote }) =>
    html(
      "li",
      {},
      html("b", {}, isolated(word)),
      bar(0, effect, axis, direction(effect, 3)),
      html("span", { class: `number ${direction(effect, 3)}` }, signed(effect, 3)),
      quotation(quote),
    ),
  );
  const whole = `All of the item’s words together: ${signed(explanation.text_effect)} stars.`;
  return [
    !explanation.text_matters &&
      html("p", { class: "note" }, "The item’s words barely move this prediction: it rests on ratings."),
    html("ol", {}, rows),
    html("p", { class: "footnote" }, whole),
  ];
}
