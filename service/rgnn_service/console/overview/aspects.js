// The aspects that are most praised or most criticised, and one aspect in detail.

import { linkWith } from "../parts/address.js";
import { chart } from "../parts/chart.js";
import { empty, footnote, html, joined } from "../parts/dom.js";
import { count, day, number, share } from "../parts/format.js";
import { quotation } from "../parts/marks.js";
import { itemLink, namesOf } from "../parts/names.js";
import { topicLink } from "../parts/topics.js";

const COMPARABLE_REVIEWS = 30;
const SIDES = {
  praise: { tone: "praise", items: "most_praised", quotes: "praise_quotes", heading: "Praised" },
  complaints: { tone: "complaint", items: "most_criticised", quotes: "complaint_quotes", heading: "Criticised" },
};

/** Two languages may share a name, so the aspect is found by the counts of its last month too. */
function overAllTime(aspect, whole) {
  const last = JSON.stringify(aspect.periods.at(-1));
  const named = whole.aspects.filter((own) => own.aspect === aspect.aspect);
  return named.find((own) => JSON.stringify(own.periods.at(-1)) === last) ?? named[0];
}

/** `side` is "praise" or "complaints". */
export function aspectTrends({ whole, recent, since }, side, listed) {
  const leading = recent.aspects.filter((aspect) => aspect[side]).sort((a, b) => b[side] - a[side]);
  if (!leading.length) return empty(`No ${SIDES[side].tone} was found in ${count(recent.reviews, "review")}.`);
  const rows = leading.slice(0, listed).map((aspect) => {
    const ever = overAllTime(aspect, whole);
    const earlier = since && ever ? whole.reviews - recent.reviews : 0;
    const before = earlier >= COMPARABLE_REVIEWS && `${share(ever[side] - aspect[side], earlier)} before`;
    return html(
      "li",
      { class: "trend" },
      html(
        "div",
        {},
        html("h3", {}, topicLink(aspect.aspect, { href: linkWith({ aspect: aspect.aspect }) })),
        html("p", {}, joined([html("b", {}, share(aspect[side], recent.reviews)), before])),
        html("p", {}, count(aspect[side], "review")),
      ),
      chart((ever ?? aspect).periods, [side], { since, latest: whole.latest }),
    );
  });
  return html("ol", { class: "rows" }, rows);
}

export async function aspectDetail({ whole, recent, since }, name) {
  const counted = [recent, whole].find(({ aspects }) => aspects.some((own) => own.aspect === name));
  if (!counted) return empty("This is not among the aspects that reviewers judge most.");
  const aspect = counted.aspects.find((own) => own.aspect === name);
  const named = Object.values(SIDES).flatMap(({ items, quotes }) => [...aspect[items], ...aspect[quotes]]);
  const nameOf = await namesOf(named.map(({ item }) => item));

  function stance([side, { tone, items, quotes, heading }]) {
    const linkTo = (item) => itemLink(item, nameOf(item), { aspect: name, tone, since: counted.since });
    const rows = aspect[items].map((own) =>
      html("li", {}, linkTo(own.item), html("span", { class: "number" }, `${number(own[side])} of ${count(own.reviews, "review")}`)),
    );
    const said = aspect[quotes].map(({ item, written, quote }) => [
      quotation(quote),
      footnote(joined([linkTo(item), written && day(written)])),
    ]);
    const total = `${heading} in ${count(aspect[side], "review")} (${share(aspect[side], counted.reviews)})`;
    return html("section", { class: "stance" }, html("h3", { class: tone }, total), html("ol", { class: "rows" }, rows), said);
  }

  return [
    html("p", { class: "muted" }, `Of ${count(counted.reviews, "review")}`, counted.since && ` since ${day(counted.since)}`),
    chart((overAllTime(aspect, whole) ?? aspect).periods, Object.keys(SIDES), { since, latest: whole.latest, large: true }),
    Object.entries(SIDES).map(stance),
  ];
}
