// The summary, aspects, praise and complaints, as a product page would show them.

import { empty, html, isolated } from "./dom.js";
import { count, stars } from "./format.js";
import { quotation } from "./marks.js";

export function opinions({ reviews, rating, available, summary, summary_lang, aspects, praise, complaints }) {
  if (!reviews) return empty("Nobody has reviewed this item yet.");
  const totals = `${stars(rating)} from ${count(reviews, "review")}${available ? "" : " · unavailable"}`;
  return [
    html("p", { class: "totals muted" }, totals),
    html("p", { class: "summary", lang: summary_lang }, summary),
    html("ul", { class: "aspects" }, aspects.map(aspect)),
    group("Praise", "praise", praise, "No praise stands out."),
    group("Complaints", "complaint", complaints, "No complaint stands out."),
  ];
}

function aspect({ name, verdict, praise, complaints }) {
  const counts = `${praise.reviews} for, ${complaints.reviews} against`;
  return html("li", { title: verdict }, isolated(name), " ", html("small", { class: "muted" }, counts));
}

function group(heading, tone, found, none) {
  const rows = found.map(({ word, reviews, quote }) =>
    html(
      "li",
      { class: tone },
      html("b", {}, isolated(word)),
      html("small", {}, count(reviews, "review")),
      quotation(quote),
    ),
  );
  const list = rows.length ? rows : html("li", { class: "muted" }, none);
  return [html("h3", {}, heading), html("ul", { class: "opinions" }, list)];
}
