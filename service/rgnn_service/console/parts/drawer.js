// A dialog at the page's side. It is open while the address has one of its fields.

import { drop } from "./address.js";
import { byId } from "./dom.js";

/** Gives a function that opens or closes it, to suit an address. */
export function setUpDrawer(id, fields) {
  const dialog = byId(id);
  const isAskedFor = (at) => fields.some((name) => at[name]);

  function dismiss(event) {
    event.preventDefault();
    drop(fields);
  }

  dialog.addEventListener("cancel", dismiss);
  dialog.querySelector(".close").addEventListener("click", dismiss);
  dialog.addEventListener("click", (event) => event.target === dialog && dismiss(event));

  return (at) => {
    if (!isAskedFor(at)) dialog.close();
    else if (!dialog.open) dialog.showModal();
    return dialog.open;
  };
}
