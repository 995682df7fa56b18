// The catalogue's categories, which every category field suggests.

import { get } from "./api.js";
import { byId, html, replace } from "./dom.js";

export async function suggestCategories() {
  const list = byId("categories");
  if (list.options.length) return;
  const { categories } = await get("categories").catch(() => ({ categories: [] }));
  replace(list, categories.map((value) => html("option", { value })));
}
