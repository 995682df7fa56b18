// An aspect or a rising topic, as a link to what is behind it.

import { html, isolated } from "./dom.js";

/** What a read-only key gets in place of a name that is unfit for shoppers. */
export const WITHHELD = "[withheld]";

/** A withheld name finds nothing, so it is no link. */
export function topicLink(name, { href, ...attributes }, ...more) {
  const [tag, target] = name === WITHHELD ? ["span", null] : ["a", href];
  return html(tag, { ...attributes, href: target }, isolated(name), more);
}
