// Small drawings that several cards share: bars, and text with marked words.

import { html } from "./dom.js";
import { percent } from "./format.js";

/** A bar between two values, on an axis from `low` to `high` with a line at `zero`. */
export function bar(from, to, { low, high, zero }, colour) {
  const share = (value) => (value - low) / (high - low);
  const place = {
    "--zero": percent(share(zero)),
    "--from": percent(share(Math.min(from, to))),
    "--width": percent(Math.abs(share(to) - share(from))),
  };
  return html("div", { class: "track", "aria-hidden": true, ...place }, html("i", { class: colour }));
}

/** The service counts offsets in code points, and JavaScript's strings do not. */
export function marked(text, spans, attributesOf = () => ({})) {
  const characters = Array.from(text);
  const slice = (from, to) => characters.slice(from, to).join("");
  return [
    spans.map((span, n) => [
      slice(spans[n - 1]?.end ?? 0, span.start),
      html("mark", attributesOf(span), slice(span.start, span.end)),
    ]),
    slice(spans.at(-1)?.end ?? 0),
  ];
}

export function quotation(quote) {
  if (!quote) return null;
  const words = html("q", { lang: quote.lang }, marked(quote.text, [quote]));
  return html("p", { class: "quote", dir: "auto" }, words);
}

/** Heat from 0 to 1 follows a word's rank by score, or one outstanding word would pale the rest. */
export const heatOf = (nodes) => (node) => (1 - nodes.indexOf(node) / nodes.length) ** 4;
