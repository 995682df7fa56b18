// An item's summary, aspects and keywords. Each count is a link to the reviews behind it.

import { link } from "../parts/address.js";
import { shop } from "../parts/api.js";
import { empty, footnote, html, isolated, joined, note } from "../parts/dom.js";
import { count, money, number, percent, stars } from "../parts/format.js";
import { quotation } from "../parts/marks.js";
import { blockButton } from "./blocking.js";

const STANCES = { praise: ["praise", "for"], complaints: ["complaint", "against"] };

const reviewsOf = (item, fields) => link({ view: "item", item, ...fields });

/** `pick` is the item as a list shows it, with what a variant takes from its parent. */
export function summary(found, pick) {
  const { item, reviews, rating, brand, categories, available } = found;
  const facts = [
    reviews && html("a", { href: reviewsOf(item, { reviews: "shown" }) }, `${stars(rating)} from ${count(reviews, "review")}`),
    pick?.price != null && money(pick.price),
    brand && isolated(brand),
    ...categories.map(isolated),
    pick?.title && html("code", {}, isolated(item)),
    !available && html("b", { class: "problem" }, "unavailable"),
    !reviews && !shop.read_only && html("a", { href: reviewsOf(item, { reviews: "hidden" }) }, "Hidden reviews"),
  ];
  return [
    html("p", { class: "muted" }, joined(facts)),
    reviews
      ? html("p", { class: "summary", lang: found.summary_lang }, found.summary)
      : note("Nobody has reviewed this item yet."),
  ];
}

export function aspects({ item, aspects, reviews, reviews_read: read }) {
  if (!aspects.length) return empty("Its reviews judge no aspect yet.");
  const most = Math.max(...aspects.map(({ praise, complaints }) => praise.reviews + complaints.reviews));
  const rows = aspects.map((aspect) => {
    // A language is named only where two of them share the aspect's name.
    const lang = aspects.some((other) => other !== aspect && other.name === aspect.name) ? aspect.lang : "";
    const behind = (tone) => reviewsOf(item, { aspect: aspect.name, tone, lang });
    const stances = Object.entries(STANCES).filter(([side]) => aspect[side].reviews);
    const votes = stances.map(([side]) => html("i", { class: side, "--width": percent(aspect[side].reviews / most) }));
    const counts = stances.map(([side, [tone, word]]) => {
      const label = `${number(aspect[side].reviews)} ${word}`;
      return html("a", { class: tone, href: behind(tone), "aria-label": `${label} ${aspect.name}` }, label);
    });
    const quotes = stances.map(([side, [tone]]) =>
      aspect[side].quotes.map((quote) =>
        html("li", { class: tone }, quotation(quote), !shop.read_only && blockButton(item, quote, aspect.name, tone)),
      ),
    );
    return html(
      "li",
      { class: "aspect" },
      html("h3", {}, html("a", { href: behind("") }, isolated(aspect.name))),
      html("div", { class: "votes", "aria-hidden": true }, votes),
      html("p", { class: "number" }, joined(counts)),
      html("ul", { class: "quotes" }, quotes),
    );
  });
  return [html("ol", { class: "rows" }, rows), read < reviews && footnote(`Counted in the newest ${count(read, "review")}.`)];
}

export function keywords({ item, keywords }) {
  if (!keywords.length) return empty("Its reviews have no keywords yet.");
  const chips = keywords.map(({ word, reviews }) =>
    html("a", { class: "chip", href: reviewsOf(item, { word }) }, isolated(word), html("small", {}, number(reviews))),
  );
  return html("div", { class: "chips" }, chips);
}
