// The reviews behind a count, a page at a time, each with buttons to block or hide it.

import { link } from "../parts/address.js";
import { get, shop, write } from "../parts/api.js";
import { button, byId, empty, html, isolated, replace } from "../parts/dom.js";
import { setUpDrawer } from "../parts/drawer.js";
import { count, day } from "../parts/format.js";
import { Panel } from "../parts/panel.js";
import { reviewContent } from "../parts/review.js";
import { setBlocked } from "./blocking.js";

const PAGE = 10;
const FILTERS = ["aspect", "tone", "lang", "word", "quote", "since"];
const LISTS = { shown: "All", blocked: "Blocked", hidden: "Hidden" };
const JUDGING = { praise: "praise", complaint: "complain about" };

// A write must not reload this card: a review that was just hidden stays, so that it can be shown again.
const panel = new Panel("reviews", firstPage, { followsWrites: false });
const showDrawer = setUpDrawer("reviews", ["reviews", ...FILTERS]);

export function showReviews(at) {
  if (!showDrawer(at.item ? at : {})) return panel.clear();
  const list = Object.hasOwn(LISTS, at.reviews) && !shop.read_only ? at.reviews : "shown";
  const filter = Object.fromEntries(FILTERS.map((name) => [name, at[name]]));
  const isFiltered = Object.values(filter).some(Boolean);
  const tabs = Object.entries(LISTS).map(([reviews, label]) => {
    const href = link({ view: "item", item: at.item, reviews });
    return html("a", { href, "aria-current": reviews === list && !isFiltered }, label);
  });
  const hadFocus = byId("review-lists").contains(document.activeElement);
  replace(byId("reviews-title"), heading(filter, list), Date.parse(filter.since) && ` since ${day(filter.since)}`);
  replace(byId("review-lists"), shop.read_only ? tabs[0] : tabs);
  if (hadFocus) byId("review-lists").querySelector("[aria-current=true]")?.focus();
  panel.show({ item: at.item, ...filter, ...(!shop.read_only && { moderation: list, unscreened: true }) });
}

function heading({ aspect, tone, word, quote }, list) {
  const quoted = (text) => ["“", isolated(text), "”"];
  if (quote) return ["Reviews that say ", quoted(quote)];
  if (word) return ["Reviews that mention ", quoted(word)];
  if (aspect || tone) return [`Reviews that ${JUDGING[tone] ?? "judge"} `, aspect ? quoted(aspect) : "something"];
  return `${LISTS[list]} reviews`;
}

/** A filter searches one stretch of the history at a time, so some pages come back empty. */
async function pageOf(asked, cursor) {
  const page = await get("reviews", { ...asked, cursor, k: PAGE });
  return page.reviews.length || !page.next ? page : pageOf(asked, page.next);
}

async function firstPage(asked) {
  const first = await pageOf(asked);
  if (!first.reviews.length) return empty("There are no such reviews.");
  const [list, footer] = [html("ol", { class: "review-list rows" }), html("p", { class: "more" })];
  const older = `These are older than the newest ${count(first.reviews_read, "review")}, which the item’s page counts.`;
  let counted = true;

  function add({ reviews, next }) {
    const rows = reviews.map(review);
    if (counted && reviews[0]?.counted === false) rows[0].prepend(html("p", { class: "note" }, older));
    counted &&= reviews[0]?.counted !== false;
    list.append(...rows);
    replace(footer, next ? moreButton(next) : html("span", { class: "muted" }, "That is all."));
    return rows[0];
  }

  function moreButton(cursor) {
    const control = html("button", { class: "secondary", type: "button" }, "More reviews");
    control.addEventListener("click", () =>
      busy(control, footer, async () => (add(await pageOf(asked, cursor)) ?? list.lastChild).focus()),
    );
    return control;
  }

  add(first);
  return [html("p", { class: "total muted" }, count(first.total, "review")), list, footer];
}

function review(found) {
  const { item, moderation } = found;
  const author = moderation && html("a", { href: link({ view: "shopper", user: moderation.user, item }) }, isolated(moderation.user));
  const row = html("li", { tabindex: -1 }, reviewContent(found, author, ({ tone }) => ({ class: tone })));
  if (moderation) row.append(controls(row, { item, user: moderation.user }, { ...moderation }));
  return row;
}

/** Each button turns into its own undo. */
function controls(row, pair, state) {
  const status = html("span", { class: "state", role: "status" });
  const footer = html("footer", {});
  const toggle = (name, send) => {
    const control = button("", () =>
      busy(control, footer, async () => {
        await send(!state[name]);
        state[name] = !state[name];
        draw();
      }),
    );
    return control;
  };
  const block = toggle("blocked", (blocked) => setBlocked(pair, blocked));
  const hide = toggle("hidden", async (hidden) => {
    const { found } = await write("PUT", "reviews/hidden", { ...pair, hidden });
    if (!found) throw new Error("This review has been deleted.");
  });

  function draw() {
    replace(block, state.blocked ? "Allow quoting" : "Block quoting");
    replace(hide, state.hidden ? "Show again" : "Hide");
    replace(status, state.hidden ? "Hidden: it counts nowhere." : state.blocked && "Blocked: it counts, but shoppers see none of its words.");
    row.classList.toggle("withdrawn", state.hidden || state.blocked);
  }

  draw();
  footer.append(block, hide, status);
  return footer;
}

/** Runs a button's action once at a time, and reports its error in `place`. */
async function busy(control, place, action) {
  if (control.ariaDisabled === "true") return;
  control.ariaDisabled = "true";
  place.querySelector(".problem")?.remove();
  await action().catch((error) => place.append(html("span", { class: "problem", role: "alert" }, error.message)));
  control.ariaDisabled = "false";
}
