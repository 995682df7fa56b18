// One review in a list.

import { html, joined } from "./dom.js";
import { day, stars } from "./format.js";
import { marked } from "./marks.js";

/** `source` stands between its rating and its day, and `attributesOf(span)` styles its marked words. */
export function reviewContent({ rating, time, lang, title, text, withheld }, source, attributesOf) {
  const paragraph = (part, kind) => part.text && html("p", { class: kind, lang, dir: "auto" }, marked(part.text, part.spans, attributesOf));
  return [
    html("header", {}, joined([html("b", {}, stars(rating)), source, time && html("time", { datetime: time }, day(time))])),
    paragraph(title, "title"),
    paragraph(text, "text"),
    !title.text && !text.text && html("p", { class: "muted" }, withheld ? "Its words are withheld." : "A rating without text."),
  ];
}
