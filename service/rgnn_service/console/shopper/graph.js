// The review graph's card: which side, and which pooling layer.

import { empty, html, replace } from "../parts/dom.js";
import { draw } from "./drawing.js";
import { freshWords } from "./fresh.js";

const NAMES = { item: "Item", user: "Shopper" };

const chosen = { side: "item", layer: 1 };

/** `graphs` has each side's graph or null. */
export function graphCard(graphs) {
  const sides = ["item", "user"].filter((side) => graphs[side]);
  const controls = html("div", { class: "controls" });
  const canvas = html("div", { class: "canvas" });
  const caption = html("p", { class: "caption" });

  function view() {
    const side = sides.includes(chosen.side) ? chosen.side : sides[0];
    return { side, graph: graphs[side], layer: Math.min(chosen.layer, graphs[side].layers) };
  }

  function segments(name, options) {
    const buttons = options.map(([value, ...label]) => {
      const onclick = () => {
        chosen[name] = value;
        showControls();
        controls.querySelector(`[name=${name}][aria-pressed=true]`).focus();
        showGraph();
      };
      return html("button", { type: "button", name, "aria-pressed": value === view()[name], onclick }, label);
    });
    return html("div", { class: "segments", role: "group", "aria-label": name === "side" ? "Whose words" : "Layer" }, buttons);
  }

  function showControls() {
    const { nodes, layers } = view().graph;
    const depths = Array.from({ length: layers + 1 }, (_, layer) => [
      layer,
      layer ? `Layer ${layer}` : "All",
      html("small", {}, `${nodes.filter((node) => node.layer >= layer).length}`),
    ]);
    const names = sides.map((side) => [side, NAMES[side]]);
    replace(controls, segments("side", names), nodes.length && segments("layer", depths));
  }

  function showGraph() {
    const { side, graph, layer } = view();
    const { nodes } = freshWords(graph);
    if (graph.nodes.length) return draw(canvas, caption, graph, layer, (node) => nodes.includes(node.word));
    replace(canvas, empty(`This ${NAMES[side].toLowerCase()} has no words yet. A review with text starts its graph.`));
    replace(caption);
  }

  showControls();
  const resizing = new ResizeObserver(() => (canvas.isConnected ? canvas.clientWidth && showGraph() : resizing.disconnect()));
  resizing.observe(canvas);
  return [controls, canvas, caption];
}
