// What the console shows is in the URL's fragment: it can be shared, and no server logs it.

const VIEWS = ["overview", "item", "shopper"];

/** The fragment's fields. One that names no view shows the user, or else the item, that it names. */
export function address({ hash } = location) {
  const fields = Object.fromEntries(new URLSearchParams(hash.slice(1)));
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

/** Drops these fields. It takes back the steps that added them, or Back would later seem to do nothing. */
export function drop(names) {
  const without = (at) => link({ ...at, ...Object.fromEntries(names.map((name) => [name, ""])) });
  const target = without(address());
  const earlier = globalThis.navigation?.entries().slice(0, navigation.currentEntry.index) ?? [];
  for (const { key, url, sameDocument } of earlier.toReversed()) {
    const at = sameDocument && address(new URL(url));
    if (!at || without(at) !== target) break;
    if (link(at) === target) return navigation.traverseTo(key);
  }
  location.replace(target);
}
