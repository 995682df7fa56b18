"""A user's or an item's graph, and the reviews that it was read from."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC
from itertools import islice

import numpy as np

from rgnn.model.encoding import EncodedWindow
from rgnn.model.graph import EdgeType
from rgnn.model.runtime import Model
from rgnn.review import Review
from rgnn.text.tokens import Tokens
from rgnn_service.explain.passages import Passage
from rgnn_service.explain.quotes import language_of
from rgnn_service.explain.results import (
    Edge,
    EdgeKind,
    GraphView,
    MarkedReview,
    MarkedText,
    Node,
    Span,
)

_KINDS: dict[int, EdgeKind] = {
    EdgeType.FORWARD: "forward",
    EdgeType.BACKWARD: "backward",
    EdgeType.SELF: "self",
}


def graph_view(
    model: Model, reading: EncodedWindow, id_: str, count: int, recent: int
) -> GraphView:
    """The graph exactly as the encoder saw it, untidied, with its nodes by score."""
    encoding = reading.encoding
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
    nodes = tuple(map(Node, *(column.tolist() for column in columns)))
    ends, types = encoding.graphs.edges(model.config.graph)
    sources, targets = np.argsort(order)[ends].tolist()
    places = {key: place for place, key in enumerate(reading.keys[order].tolist())}
    shown = zip(reading.reviews[:recent], reading.tokens[:recent], strict=True)
    return GraphView(
        encoding.side,
        id_,
        model.version,
        count,
        max((node.layer for node in nodes), default=0),
        nodes,
        tuple(map(Edge, sources, targets, (_KINDS[kind] for kind in types.tolist()))),
        tuple(_marked_review(review, tokens, places) for review, tokens in shown),
    )


def _marked_review(review: Review, tokens: Tokens, places: Mapping[int, int]) -> MarkedReview:
    keyed = zip(tokens.words, tokens.keywords["key"].tolist(), strict=True)
    uses = Counter((word, places[key]) for word, key in keyed if key in places)
    written = review.time or review.updated
    return MarkedReview(
        review.item,
        float(review.rating),
        written.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if written else None,
        language_of(review, tokens),
        review.id,
        _marked(tokens.title, uses),
        _marked(tokens.text, uses),
    )


def _marked(text: str, uses: Mapping[tuple[str, int], int]) -> MarkedText:
    """Marks each word of a node as often as the model read it, and not past its last keyword."""
    passage = Passage(text)
    found = (
        (*span, node)
        for (word, node), count in uses.items()
        for span in islice(passage.find(word), count)
    )
    spans: list[Span] = []
    for start, end, node in sorted(found):
        if not spans or start >= spans[-1].end:  # pairs of ideographs overlap
            spans.append(Span(start, end, node))
    return MarkedText(text, tuple(spans))
