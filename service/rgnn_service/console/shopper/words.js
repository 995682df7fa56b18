// One side's keywords, and its newest reviews with each word shaded by its weight.

import { empty, footnote, html, isolated, replace } from "../parts/dom.js";
import { count, percent, stars } from "../parts/format.js";
import { heatOf, quotation } from "../parts/marks.js";
import { itemLink, namesOf } from "../parts/names.js";
import { reviewContent } from "../parts/review.js";
import { freshWords } from "./fresh.js";

const TONES = { praise: ["▲", "in happy reviews"], complaint: ["▼", "in unhappy reviews"] };

export async function words(graph) {
  const whose = graph.side === "user" ? "shopper" : "item";
  if (!graph.reviews) return empty(`There are no reviews yet for this ${whose}.`);
  const nameOf = graph.side === "user" && (await namesOf(graph.recent.map(({ item }) => item)));
  const heat = heatOf(graph.nodes);
  const shade = ({ node }) => ({ "--level": percent(0.1 + 0.9 * heat(graph.nodes[node])) });
  const review = (found) => html("li", {}, reviewContent(found, nameOf && itemLink(found.item, nameOf(found.item)), shade));
  const list = { class: "review-list rows shaded", tabindex: 0, "aria-label": `The ${whose}’s newest reviews` };
  return [
    graph.keywords.length && keywordChips(graph.keywords, freshWords(graph).keywords),
    html("ol", list, graph.recent.map(review)),
    footnote(`The newest ${graph.recent.length} of ${count(graph.reviews, "review")}`),
  ];
}

function keywordChips(keywords, fresh) {
  const detail = html("div", { class: "keyword-detail", "aria-live": "polite" });
  const chips = keywords.map(({ word, tone }, n) =>
    html(
      "button",
      { class: fresh.includes(word) ? "chip fresh" : "chip", type: "button", onclick: () => choose(n) },
      isolated(word),
      TONES[tone] && html("small", { class: tone, role: "img", "aria-label": TONES[tone][1] }, TONES[tone][0]),
      fresh.includes(word) && html("small", { class: "up" }, "new"),
    ),
  );

  function choose(place) {
    const { reviews, rating, quote } = keywords[place];
    chips.forEach((chip, n) => chip.setAttribute("aria-pressed", n === place));
    replace(detail, quotation(quote), html("small", {}, `In ${count(reviews, "review")}, averaging ${stars(rating)}`));
  }

  choose(0);
  return [html("div", { class: "chips keywords", role: "group", "aria-label": "Keywords" }, chips), detail];
}
