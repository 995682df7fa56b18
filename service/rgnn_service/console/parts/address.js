// What the console shows is in the URL's fragment: it can be shared, and no server logs it.

const VIEWS = ["overview", "item", "shopper"];

/** The fragment's fields. One that names no view shows the user, or else the item, that it names. */
export function address() {
  const fields = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const implied = (fields.user && "shopper") || (fields.item && "item") || "overview";
  return { ...fields, view: VIEWS.includes(fields.view) ? fields.view : implied };
}

export function link({ view, ...fields }) {
  const given = Object.entries(fields).filter(([, value]) => value);
  return `#${new URLSearchParams([["view", view], ...given])}`;
}

/** The present address, with some fields changed. */
export const linkWith = (change) => link({ ...address(), ...change });

export function go(change) {
  location.hash = linkWith(change);
}

/** As `go`, but it adds no step to the browser's history. */
export function adjust(change) {
  location.replace(linkWith(change));
}
