"""A user's or an item's graph, and the reviews that it was read from."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import UTC

import numpy as np

from rgnn.model.encoding import EncodedWindow
from rgnn.model.graph import EdgeType
from rgnn.model.runtime import Model
from rgnn.review import Review
from rgnn.text.analysis import Analysis
from rgnn.text.cues import grammar
from rgnn.text.words import NEGATOR
from rgnn_service.explain.results import (
    Edge,
    EdgeKind,
    GraphView,
    MarkedReview,
    MarkedText,
    Neighbour,
    Node,
    Span,
)
from rgnn_service.opinions.evidence import Evidence
from rgnn_service.opinions.results import TONES

_KINDS: dict[int, EdgeKind] = {
    EdgeType.FORWARD: "forward",
    EdgeType.BACKWARD: "backward",
    EdgeType.SELF: "self",
}


def graph_view(model: Model, window: EncodedWindow, id_: str, count: int, recent: int) -> GraphView:
    """The graph exactly as the encoder saw it, with its nodes by score."""
    encoding = window.encoding
    order = np.argsort(-encoding.encoded.scores, kind="stable")
    found = encoding.graphs.nodes[order]
    columns = (
        encoding.words[order],
        encoding.encoded.scores[order],
        encoding.encoded.layers[order].astype(int),
        found["reviews"],
        found["rating"],
        found["negator"],
    )
    ends, types = encoding.graphs.edges(model.config.graph)
    sources, targets = np.argsort(order)[ends].tolist()
    keys = window.texts.corpus.keys[found["word"]].tolist()
    places = {key: place for place, key in enumerate(keys)}
    evidence = Evidence.of(model, window.reviews.all())
    heads = evidence.aspects_by_head()
    names = (evidence.aspects[heads[key]].name if key in heads else None for key in keys)
    judging = _opinion_words(evidence, places)
    neighbours = (tuple(judging.get(key, ())) for key in keys)
    nodes = tuple(map(Node, *(column.tolist() for column in columns), names, neighbours))
    shown = zip(evidence.reviews[:recent], evidence.analyses[:recent], strict=True)
    return GraphView(
        encoding.side,
        id_,
        model.version,
        count,
        max((node.layer for node in nodes), default=0),
        nodes,
        tuple(map(Edge, sources, targets, (_KINDS[kind] for kind in types.tolist()))),
        tuple(_marked_review(review, analysis, places) for review, analysis in shown),
    )


def _opinion_words(evidence: Evidence, nodes: Mapping[int, int]) -> dict[int, list[Neighbour]]:
    """By the key of each aspect's head word, the commonest first."""
    votes = evidence.votes.take(np.flatnonzero(evidence.votes.judged[:, 0] >= 0))
    counts: Counter[tuple[int, str, int, int | None]] = Counter()
    for review, aspect, tone, span in zip(
        *(column.tolist() for column in (votes.review, votes.aspect, votes.tone, votes.judged)),
        strict=True,
    ):
        analysis = evidence.analyses[review]
        tokens = [analysis.tokens[place] for place in sorted(set(span))]
        word = grammar(analysis.lang).space.join(token.spelling for token in tokens)
        key = next((t.key for t in reversed(tokens) if not t.key & NEGATOR), tokens[-1].key)
        counts[evidence.aspects[aspect].key, word, tone, nodes.get(key)] += 1
    found: defaultdict[int, list[Neighbour]] = defaultdict(list)
    for (head, word, tone, node), reviews in counts.most_common():
        found[head].append(Neighbour(word, TONES[tone], reviews, node))
    return found


def _marked_review(review: Review, analysis: Analysis, nodes: Mapping[int, int]) -> MarkedReview:
    in_text: list[Span] = []
    in_title: list[Span] = []
    for k, word in enumerate(analysis.words):
        if word.key in nodes:
            span = Span(analysis.starts[k], analysis.ends[k], nodes[word.key])
            (in_title if analysis.in_title[k] else in_text).append(span)
    written = review.time or review.updated
    return MarkedReview(
        review.item,
        float(review.rating),
        written.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if written else None,
        analysis.lang,
        review.id,
        MarkedText(analysis.title.text, tuple(in_title)),
        MarkedText(analysis.text.text, tuple(in_text)),
    )
