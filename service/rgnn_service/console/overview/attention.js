// The items that draw clearly more complaints than is usual in the shop.

import { link } from "../parts/address.js";
import { empty, html } from "../parts/dom.js";
import { count, number } from "../parts/format.js";
import { itemLink, namesOf } from "../parts/names.js";
import { topicLink } from "../parts/topics.js";

export async function attention(insights, listed) {
  const found = insights.attention.slice(0, listed);
  if (!found.length) return empty("No item draws clearly more complaints than the others in this period.");
  const nameOf = await namesOf(found.map(({ item }) => item));
  const rows = found.map(({ item, reviews, praise, complaints, aspects }) => {
    const chips = aspects.map(({ aspect, complaints }) => {
      const href = link({ view: "item", item, aspect, tone: "complaint", since: insights.since });
      return topicLink(aspect, { class: "chip", href }, html("small", {}, number(complaints)));
    });
    const facts = `${number(complaints)} of ${number(complaints + praise)} opinions are complaints, in ${count(reviews, "review")}`;
    return html("li", {}, html("h3", {}, itemLink(item, nameOf(item))), html("p", {}, facts), html("div", { class: "chips" }, chips));
  });
  return html("ol", { class: "rows" }, rows);
}
