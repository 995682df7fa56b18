// A form whose fields are fields of the address.

import { adjust } from "./address.js";
import { suggestCategories } from "./categories.js";
import { byId } from "./dom.js";

const TYPING_PAUSE_MS = 250;

/** Gives a function that shows an address in the form. `reset` is cleared with every change. */
export function setUpFilters(id, reset = {}) {
  const form = byId(id);
  let pending = null;

  function apply() {
    clearTimeout(pending);
    pending = null;
    if (form.checkVisibility()) adjust({ ...Object.fromEntries(new FormData(form)), ...reset });
  }

  form.addEventListener("input", () => {
    clearTimeout(pending);
    pending = setTimeout(apply, TYPING_PAUSE_MS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    apply();
  });
  form.elements.category?.addEventListener("focus", suggestCategories);

  return (fields) => {
    if (pending) return; // What is being typed is newer than the address.
    for (const field of form.elements) {
      const value = fields[field.name] ?? "";
      if (field.name && field.value !== value) field.value = value;
    }
  };
}
