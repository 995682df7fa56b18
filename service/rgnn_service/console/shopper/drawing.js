// Draws the words that survived one layer, and shows a word's edges on hover or focus.

import { html, isolated, replace, svg } from "../parts/dom.js";
import { count, percent, stars } from "../parts/format.js";
import { heatOf } from "../parts/marks.js";
import { arrange } from "./layout.js";

const ARROW_STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
const ruler = document.createElement("canvas").getContext("2d");

export function draw(canvas, caption, graph, layer, isFresh) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const heat = heatOf(graph.nodes);
  const kept = graph.nodes.filter((node) => node.layer >= layer);
  const places = graph.nodes.map((node) => kept.indexOf(node));
  const links = graph.edges
    .filter(({ type, source, target }) => type === "forward" && places[source] >= 0 && places[target] >= 0)
    .map(({ source, target }) => [places[source], places[target]]);
  const zoom = Math.min(Math.sqrt((width * height) / kept.length) / 80, 1.15);
  const boxes = kept.map((node) => measure(node.word, Math.max(zoom * (11.5 + 4 * heat(node)), 9)));
  arrange(boxes, links, width, height);

  const lines = links.map(([from, to]) => line(boxes[from], boxes[to]));
  const nodes = kept.map((node, n) => {
    const element = label(node, boxes[n], heat(node), isFresh(node));
    element.setAttribute("tabindex", n ? -1 : 0);
    for (const type of ["focus", "pointerenter"]) element.addEventListener(type, () => point(n));
    for (const type of ["blur", "pointerleave"]) element.addEventListener(type, () => point(-1));
    element.addEventListener("keydown", (event) => {
      if (!(event.key in ARROW_STEPS)) return;
      event.preventDefault();
      const next = nodes.at((n + ARROW_STEPS[event.key]) % nodes.length);
      element.setAttribute("tabindex", -1);
      next.setAttribute("tabindex", 0);
      next.focus();
    });
    return element;
  });

  function point(place) {
    const after = links.filter(([from]) => from === place).map(([, to]) => to);
    const before = links.filter(([, to]) => to === place).map(([from]) => from);
    canvas.classList.toggle("pointing", place >= 0);
    links.forEach(([from, to], n) => {
      lines[n].classList.toggle("forward", from === place);
      lines[n].classList.toggle("backward", to === place);
    });
    nodes.forEach((node, n) => {
      node.classList.toggle("pointed", n === place);
      node.classList.toggle("linked", after.includes(n) || before.includes(n));
    });
    const named = (heading, found) =>
      found.length && [` ${heading}: `, isolated(found.slice(0, 6).map((n) => kept[n].word).join(", ")), "."];
    const overview = `${count(kept.length, "word")} and ${count(links.length, "link")}; a deeper yellow weighs
      more. Point at a word, or use the arrow keys, to see its neighbours.`;
    if (place < 0) return replace(caption, overview);
    const word = html("b", {}, isolated(kept[place].word));
    replace(caption, word, ` ${facts(kept[place])}`, named("It stands before", after), named("It stands after", before));
  }

  const ink = percent(Math.min(Math.max(4 / Math.sqrt(links.length), 0.12), 0.55));
  const attributes = { role: "group", "aria-label": `The ${graph.side === "user" ? "shopper" : "item"}’s words`, "--ink-level": ink };
  replace(canvas, svg("svg", attributes, ["forward", "backward"].map(arrowhead), lines, nodes));
  point(-1);
}

function facts({ score, layer, reviews, rating }) {
  return `is in ${count(reviews, "review")} averaging ${stars(rating)}, with weight ${score.toFixed(2)}, and reaches layer ${layer}.`;
}

function measure(word, size) {
  ruler.font = `500 ${size}px ${getComputedStyle(document.body).fontFamily}`;
  return { size, width: ruler.measureText(word).width + size * 1.1, height: size * 1.65 };
}

function label(node, { x, y, width, height, size }, heat, fresh) {
  return svg(
    "g",
    {
      class: fresh ? "node fresh" : "node",
      role: "img",
      "aria-label": `${node.word} ${facts(node)}`,
      "--level": percent(heat),
    },
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: height / 2 }),
    svg("text", { x, y, "font-size": size }, node.word),
  );
}

/** Ends at the edge of the second box, where its arrowhead can be seen. */
function line(a, b) {
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const inside = Math.min(b.width / 2 / Math.abs(dx), b.height / 2 / Math.abs(dy), 1);
  return svg("line", { x1: a.x, y1: a.y, x2: b.x - dx * inside, y2: b.y - dy * inside });
}

function arrowhead(id) {
  const marker = { id, refX: 7, refY: 3.5, markerWidth: 7, markerHeight: 7, orient: "auto" };
  return svg("marker", marker, svg("path", { d: "M0 0 7 3.5 0 7z" }));
}
