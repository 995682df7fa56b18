// Which words a review that was written here has brought into a graph.

/** The last such review, with its user's and its item's graphs from just before it. */
let written = null;

export function remember(review, graphs) {
  written = review && { review, graphs };
}

/** A word is new only if the review holds it. Others can rise into the graph at the same time. */
export function freshWords(graph) {
  const { review, graphs } = written ?? {};
  const isWritten = ({ item, time }) => item === review.item && second(time) === second(review.time);
  const listed = review?.[graph.side] === graph.id && graph.recent.find(isWritten);
  if (!listed) return { nodes: [], keywords: [] };
  const held = [...listed.title.spans, ...listed.text.spans].map(({ node }) => graph.nodes[node]);
  const before = graphs[graph.side];
  const isNew = (among) => (own) => among.every(({ word }) => word !== own.word);
  // A keyword may be a negator with its word, and the review then needs both.
  const isHeld = ({ word }) =>
    held.some((node) => word === node.word || (held.some(({ negator }) => negator) && word.endsWith(` ${node.word}`)));
  const words = (found) => found.map(({ word }) => word);
  return { nodes: words(held.filter(isNew(before.nodes))), keywords: words(graph.keywords.filter(isNew(before.keywords)).filter(isHeld)) };
}

const second = (time) => Math.floor(Date.parse(time) / 1000);
