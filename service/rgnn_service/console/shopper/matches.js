// The item's aspects that move this shopper's rating most.

import { empty, footnote, html, isolated, note } from "../parts/dom.js";
import { direction, signed } from "../parts/format.js";
import { bar, quotation } from "../parts/marks.js";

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
  const whole = `All of the item’s words together: ${signed(explanation.text_effect)}. The lines above overlap, so they do not add up to that.`;
  return [
    !explanation.text_matters && note("The item’s words barely move this prediction: it rests on ratings."),
    html("ol", { class: "rows" }, rows),
    footnote(whole),
  ];
}
