// Bars over time: what share of each period's reviews praise something, or complain of it.

import { html } from "./dom.js";
import { count, number, percent, share } from "./format.js";

const MOST_BARS = 48;
const RECENT_MONTHS = 36;
const ENOUGH_REVIEWS = 20;
const ENOUGH_MENTIONS = 3;
const FEW_REVIEWS = 5;
const MONTHS_A_BAR = [1, 3, 12];
const UNITS = { 1: "month", 3: "quarter", 12: "year" };
const VERBS = { praise: "praise", complaints: "complain" };

const monthNumber = (text) => 12 * Number(text.slice(0, 4)) + Number(text.slice(5, 7)) - 1;

/**
 * `periods` are months with counts, and `series` names one or two of those counts. The first
 * rises from the axis, and a second hangs below it. Bars from before the day `since` are pale.
 */
export function chart(periods, series, { since, latest, large, monthly } = {}) {
  const { bars, months } = barsOf(periods, series, latest, since, monthly ? [1] : MONTHS_A_BAR);
  if (bars.length < 2) return null;
  const sure = bars.filter((bar) => bar.reviews >= FEW_REVIEWS);
  const scaled = sure.length > 1 ? sure : bars.filter((bar) => bar.reviews);
  const tops = series.map((name) => Math.max(...scaled.map((bar) => bar[name] / bar.reviews)));
  const top = Math.max(...tops) || 1;
  const heights = tops.map((own) => Math.max(own, top / 5));

  const columns = bars.map((bar) => {
    const isPale = since ? bar.start + months <= monthNumber(since) : false;
    const parts = series.map((name, n) => {
      const height = percent(Math.min(bar[name] / (bar.reviews || 1) / heights[n], 1));
      return html("i", { class: name, "--height": height });
    });
    const kind = [isPale && "pale", bar.reviews < FEW_REVIEWS && "few"].filter(Boolean).join(" ");
    return html("div", { class: kind, title: describe(bar, months, series) }, parts);
  });
  const rows = heights.map((height) => `${(100 * height) / top}fr`).join(" ");
  const [first, last] = [bars[0], bars.at(-1)];
  const label = `Share of reviews by ${UNITS[months]}. ${describe(first, months, series)}. ${describe(last, months, series)}.`;
  const scale = `${large ? `by ${UNITS[months]}, ` : ""}peak ${share(top, 1)}`;
  return html(
    "figure",
    { class: large ? "chart large" : "chart" },
    html("div", { class: "bars", role: "img", "aria-label": label, "--rows": rows }, columns),
    html("figcaption", {}, [periodName(first, months), scale, periodName(last, months)].map((text) => html("span", {}, text))),
    large && figures(bars, months, series),
  );
}

/** The shortest periods that mostly hold enough reviews for their shares to mean something. */
function barsOf(periods, series, latest, since, lengths) {
  const known = periods.filter(({ period }) => !latest || period <= latest.slice(0, 7));
  if (!known.length) return { bars: [] };
  let chosen = null;
  for (const months of lengths) {
    const bars = grouped(known, months);
    if (chosen && bars.length < 4) break;
    chosen = { bars: bars.slice(since ? -RECENT_MONTHS / months : -MOST_BARS), months };
    const median = (...names) =>
      chosen.bars.map((bar) => Math.max(...names.map((name) => bar[name]))).sort((a, b) => a - b)[chosen.bars.length >> 1];
    const showsEnough = since || bars.length <= MOST_BARS;
    const isDense = median("reviews") >= ENOUGH_REVIEWS && median(...series) >= ENOUGH_MENTIONS;
    // A bar of a year would swallow a recent period.
    if ((showsEnough && isDense) || (since && months > 1)) break;
  }
  return chosen;
}

/** It starts after the oldest hundredth of the reviews, so that a stray date cannot stretch it. */
function grouped(periods, months) {
  let skipped = periods.reduce((sum, { reviews }) => sum + reviews, 0) / 100;
  const oldest = periods.find(({ reviews }) => (skipped -= reviews) < 0);
  const place = ({ period }) => Math.floor(monthNumber(period) / months);
  const bars = Array.from({ length: place(periods.at(-1)) - place(oldest) + 1 }, (_, n) => ({
    start: (place(oldest) + n) * months,
    reviews: 0,
    praise: 0,
    complaints: 0,
  }));
  for (const period of periods) {
    const bar = bars[place(period) - place(oldest)];
    for (const name of bar ? ["reviews", "praise", "complaints"] : []) bar[name] += period[name] ?? 0;
  }
  return bars;
}

function periodName({ start }, months) {
  const [year, month] = [Math.floor(start / 12), start % 12];
  if (months === 12) return `${year}`;
  if (months === 3) return `Q${month / 3 + 1} ${year}`;
  return new Date(year, month).toLocaleDateString("en", { month: "short", year: "numeric" });
}

function describe(bar, months, series) {
  const counts = series.map((name) => `${number(bar[name])} ${VERBS[name]}`).join(" and ");
  return `${periodName(bar, months)}: of ${count(bar.reviews, "review")}, ${counts}`;
}

/** The same as a table, for those who cannot point at a bar. */
function figures(bars, months, series) {
  const heads = ["reviews", ...series].map((name) => html("th", { scope: "col", class: "number" }, name));
  const rows = bars.toReversed().map((bar) => {
    const cells = ["reviews", ...series].map((name) => html("td", { class: "number" }, number(bar[name])));
    return html("tr", {}, html("th", { scope: "row" }, periodName(bar, months)), cells);
  });
  const head = html("thead", {}, html("tr", {}, html("th", { scope: "col" }, UNITS[months]), heads));
  return html("details", {}, html("summary", {}, "The figures"), html("table", {}, head, html("tbody", {}, rows)));
}
