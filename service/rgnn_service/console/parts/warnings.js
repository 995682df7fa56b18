// Rising complaints and bursts of reviews, for the whole shop or for one item.

import { link, linkWith } from "./address.js";
import { chart } from "./chart.js";
import { html, isolated, joined } from "./dom.js";
import { count, day, number, share, stars } from "./format.js";
import { quotation } from "./marks.js";
import { itemLink } from "./names.js";
import { WITHHELD, topicLink } from "./topics.js";

/** `name(item)` gives an item's name, and is left out on that item's own page. */
export function rises({ rising, latest, category }, name) {
  const everywhere = category ? ["all of ", isolated(category)] : "the whole shop";
  const rows = rising.map((rise) => {
    const { item, complaints, reviews, earlier_complaints: before, earlier_reviews: earlier } = rise;
    const lately = `${number(complaints)} of ${count(reviews, "review")} since ${day(rise.since)} (${share(complaints, reviews)})`;
    const where = item == null ? everywhere : name && itemLink(item, name(item));
    return html(
      "li",
      { class: "trend" },
      html(
        "div",
        {},
        html("h3", {}, joined([topic(rise), where])),
        html("p", {}, `${lately}, against ${number(before)} of ${number(earlier)} before (${share(before, earlier)}).`),
        quotation(rise.quotes[0]?.quote),
      ),
      chart(rise.periods, ["complaints"], { since: rise.since, latest, monthly: true }),
    );
  });
  return html("ol", { class: "rises rows" }, rows);
}

function topic({ item, topic, aspect }) {
  const reviews = aspect && aspect !== WITHHELD ? { aspect, tone: "complaint" } : { word: topic };
  const href = item == null ? linkWith({ aspect }) : link({ view: "item", item, ...reviews });
  return topicLink(topic, { class: "complaint", href });
}

export function bursts(found, name) {
  const rows = found.map(({ item, first, last, reviews, mean_rating: rating, new_accounts: doubted, buyers }) => {
    const days = first ? joined([day(first), last !== first && day(last)], " to ") : "undated";
    const facts = `${count(reviews, "review")} averaging ${stars(rating)}. ${number(doubted)} are by new accounts`;
    return html(
      "li",
      {},
      html("h3", {}, joined([itemLink(item, name ? name(item) : "A burst of reviews", { reviews: "shown" }), days])),
      html("p", {}, `${facts}, and ${number(buyers)} by buyers.`),
    );
  });
  return html("ol", { class: "bursts rows" }, rows);
}
