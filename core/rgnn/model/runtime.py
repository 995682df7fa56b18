"""A bundle at work: reviews to profiles, and profiles to ratings."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array, chunks
from rgnn.item import Item
from rgnn.model.aspects import AspectProfiler, Authors
from rgnn.model.biases import damped_bias
from rgnn.model.bundle import Bundle
from rgnn.model.descriptions import Describer, Descriptions
from rgnn.model.encoding import EncodedWindow, Encoder, Encoding, Texts
from rgnn.model.entry_terms import EntryTerms
from rgnn.model.feature_set import FORMAT_1
from rgnn.model.fm import Half
from rgnn.model.id_weights import IdWeights
from rgnn.model.packed import PackedReviews
from rgnn.model.profile import Learned, Profile, table
from rgnn.model.ratings import Histories
from rgnn.model.remarks import RemarkCache, Remarks
from rgnn.model.statistics import Residuals
from rgnn.model.taste_basis import TasteBasis
from rgnn.model.trait_blocks import TraitBlocks
from rgnn.model.traits import item_traits, user_traits
from rgnn.model.window_reviews import WindowReviews
from rgnn.opinions.reader import OpinionReader
from rgnn.review import SIDES, Review, Side, other
from rgnn.text.cache import AnalysisCache
from rgnn.text.corpus import Corpus
from rgnn.text.vocabulary import Vocabulary

_ENTRIES_A_BATCH = 2_000
_NODES_AN_ENTRY = 5  # Encoding five nodes takes about as much memory as reading one review.


class Window(NamedTuple):
    """All that one id's profile is made from."""

    reviews: Sequence[Review]  # newest first
    neighbours: Sequence[Profile | None]  # the other side of each review, where it has a profile
    total: int  # It counts all stored reviews, not only the window's.
    learned: Learned | None = None
    entry: Item | None = None


class PackedWindow(NamedTuple):
    """A `Window` whose reviews lie among some packed ones."""

    rows: Array
    counterparts: Sequence[str]
    neighbours: Sequence[Profile | None]
    total: int
    learned: Learned | None
    entry: Item | None


class Model:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.version = bundle.manifest.version
        self.scale = bundle.manifest.scale
        self.config = config = bundle.manifest.config
        self.window = config.graph.window
        self.average = bundle.manifest.mean_rating
        self.intercept = config.norms.mean + float(bundle.arrays["fm.intercept"])
        self.vocabulary = Vocabulary.from_arrays(bundle.arrays)
        self.analyser = config.graph.analyser(bundle.stop_words, config.languages)
        self.analyses = AnalysisCache(self.analyser)
        self.opinion_reader = OpinionReader.from_arrays(bundle.arrays, self.scale)
        self.id_weights = IdWeights(bundle.arrays) if config.id_embeddings else None
        self._remarks = RemarkCache(self.opinion_reader)
        self._aspects = AspectProfiler(self.opinion_reader.aspects)
        self.encoder = Encoder(bundle, self.vocabulary)
        self._leaning_columns = bundle.manifest.features.columns("leanings")
        self._halves = {
            side: Half(bundle.arrays[f"fm.{side}.weights"], bundle.arrays[f"fm.{side}.factors"])
            for side in SIDES
        }
        topic_size = self.vocabulary.vectors.shape[1]
        self._describer = Describer.from_arrays(bundle.arrays)
        self._undescribed = self._describer(EntryTerms.of([None], self.analyser), self.vocabulary)
        self.basis = TasteBasis.from_arrays(bundle.arrays)
        self.blocks = TraitBlocks(bundle, self.basis, self._describer.traits.shape[1])
        nothing = np.zeros(self._halves["user"].factors.shape[1] + self.blocks.size)
        self._stranger = Profile.of(0, 0, 0, 1, nothing, topic_size, ())
        self._cold = {side: self.rebuild(side, [Window([], [], 0)])[0] for side in SIDES}

    def __reduce__(self) -> tuple[object, ...]:
        """A worker loads the model once, however many of its tasks are sent it."""
        return _received, (pickle.dumps(self.bundle),)

    def encode(
        self,
        side: Side,
        reviews: Sequence[Review],
        learned: Learned | None = None,
        entry: Item | None = None,
    ) -> EncodedWindow:
        """Build and encode the graph of one id's reviews, given newest first.

        The service starts from stored windows instead; this is what those are checked against.
        """
        reviews = reviews[: self.window]
        known = {(review.user, review.item): review for review in reviews}
        pairs = [(review.user, review.item) for review in reviews]
        window = WindowReviews(self.pack(reviews), pairs, known, self.analyses)
        return self.encode_packed(side, window, learned, entry)

    def encode_packed(
        self, side: Side, reviews: WindowReviews, learned: Learned | None, entry: Item | None
    ) -> EncodedWindow:
        texts = self.encoder.texts(reviews.packed, reviews.packed.ratings)
        encoding = self.encode_histories(
            side, texts, Histories.in_turn([len(reviews.packed)]), [learned]
        )
        return EncodedWindow(reviews, texts, encoding, self.describe([entry]))

    def pack(self, reviews: Sequence[Review]) -> PackedReviews:
        analyses = self.analyses.many(reviews)
        return PackedReviews.of(
            Corpus.of(replace(one, tokens=[], opens=bytearray()) for one in analyses),
            np.array([review.rating for review in reviews], np.float64),
            np.array([review.written for review in reviews], np.int64),
            [analysis.lang for analysis in analyses],
            self._remarks(reviews, analyses),
        )

    def describe(self, entries: Sequence[Item | None]) -> Descriptions:
        # A model of format 1 goes on giving the ratings that it gave.
        if self.bundle.manifest.features == FORMAT_1 or not any(entries):
            return self._undescribed.take(np.zeros(len(entries), int))
        return self._describer(EntryTerms.of(entries, self.analyser), self.vocabulary)

    def rebuild(self, side: Side, windows: Sequence[Window]) -> list[Profile]:
        """A profile for each window. Many at once cost far less each than one does alone."""
        lengths = np.array([min(len(w.reviews), self.window) for w in windows])
        profiles = []
        for group in self.batches(lengths):
            reviews: list[Review] = []
            cut = []
            for k in group:
                (own, neighbours, *rest), newest = windows[k], slice(self.window)
                rows, others = np.arange(lengths[k]), [r.owner(other(side)) for r in own[newest]]
                cut.append(PackedWindow(rows + len(reviews), others, neighbours[newest], *rest))
                reviews += own[newest]
            profiles += self.rebuild_packed(side, self.pack(reviews), cut)
        return profiles

    def rebuild_packed(
        self, side: Side, packed: PackedReviews, windows: Sequence[PackedWindow]
    ) -> list[Profile]:
        """As `rebuild`. No two of the windows may share a review."""
        texts = self.encoder.texts(packed, packed.ratings)
        lengths = np.array([len(w.rows) for w in windows])
        groups = ([windows[k] for k in group] for group in self.batches(lengths))
        return [one for group in groups for one in self._rebuild(side, packed, texts, group)]

    def cold(self, side: Side) -> Profile:
        return self._cold[side]

    def predict(self, user: Profile, item: Profile) -> float:
        return float(self.predict_many([user], [item])[0])

    def predict_many(self, users: Sequence[Profile], items: Sequence[Profile]) -> Array:
        return self.predict_tables(table(users), table(items)) if users else np.empty(0)

    def predict_tables(self, users: Array, items: Array) -> Array:
        """As `predict_many`, from each side's `table`."""
        ratings = np.einsum("ij,ij->i", users["vector"], items["vector"], dtype=np.float64)
        ratings = ratings + self.intercept + users["offset"] + items["offset"]
        return np.asarray(ratings.clip(self.scale.low, self.scale.high))

    def parts(self, user: Profile, item: Profile) -> dict[str, float]:
        """Named numbers that sum to the predicted rating."""
        cross = user.vector.astype(np.float64) * item.vector
        taste = float(cross[-self.blocks.particular :].sum())
        parts = {
            "mean": self.average,
            "constant": self.intercept - self.average,
            "user_bias": user.bias,
            "item_bias": item.bias,
            "user_profile": user.offset - user.bias,
            "item_profile": item.offset - item.bias,
            "interaction": float(cross.sum()) - taste,
            "taste": taste,
        }
        total = sum(parts.values())
        return parts | {"scale_limit": self.scale.clip(total) - total}

    def batches(self, lengths: Array) -> Iterator[Array]:
        """Groups of histories. They are kept small, as onnxruntime holds on to its peak memory."""
        return chunks(lengths + self.config.graph.nodes // _NODES_AN_ENTRY + 1, _ENTRIES_A_BATCH)

    def _rebuild(
        self, side: Side, packed: PackedReviews, texts: Texts, windows: Sequence[PackedWindow]
    ) -> list[Profile]:
        in_turn = Histories.in_turn([len(w.rows) for w in windows])
        histories = replace(in_turn, reviews=np.concatenate([w.rows for w in windows]))
        # Only an item's profile names authors, and they are its counterparts.
        authors = Authors(
            [id_ for w in windows for id_ in w.counterparts], np.empty(len(packed), int)
        )
        authors.numbers[histories.reviews] = in_turn.reviews
        learned = [w.learned for w in windows]
        encoding = self.encode_histories(side, texts, histories, learned)

        # The stranger stands in for a neighbour without a profile, and shapes an empty table.
        known = (profile or self._stranger for w in windows for profile in w.neighbours)
        near = table([self._stranger, *known])[1:]
        reliability, norms = near["reliability"].astype(float), self.config.norms
        unexplained = texts.ratings[histories.reviews] - norms.mean - near["bias"]
        if self.id_weights:
            biases = self.id_weights.biases(side, learned)
        else:
            biases = damped_bias(histories, unexplained, self.config.damping[side])
        left = unexplained - biases[histories.owner]
        residuals = Residuals(histories, in_turn.reviews, reliability, norms, biases, left)
        written, remarks = packed.written, packed.remarks
        theirs = self.blocks.traits_in(other(side), near["vector"])
        shifts: Array | float = 0
        if side == "user":
            own = user_traits(residuals, written, near["topic"])
        else:
            said = self.describe([w.entry for w in windows])
            own = item_traits(residuals, written, said, encoding.topics, self.basis)
            shifts = self.blocks.shifts(residuals, said)
        totals = [w.total for w in windows]
        drafts = self.draft(texts, remarks, authors, encoding, residuals, shifts, totals)
        return self.finish(side, drafts, residuals, own, theirs)

    def encode_histories(
        self, side: Side, texts: Texts, histories: Histories, learned: Iterable[Learned | None]
    ) -> Encoding:
        embeddings = self.id_weights.embeddings(side, learned) if self.id_weights else None
        return self.encoder(side, texts, histories, embeddings)

    def draft(
        self,
        texts: Texts,
        remarks: Remarks,
        authors: Authors,
        encoding: Encoding,
        residuals: Residuals,
        shifts: Array | float,
        totals: Sequence[int],
    ) -> list[Profile]:
        """The one place where words and ratings become profiles. `finish` adds their traits.

        `shifts` is what a catalogue entry adds to each owner's ratings.
        """
        side, histories, biases = encoding.side, encoding.histories, residuals.biases
        leanings = residuals.leanings(self.config.recency).take(self._leaning_columns, axis=1)
        z = np.hstack([encoding.encoded.embeddings, encoding.summaries, leanings])
        within, cross = self._halves[side](z)
        if side == "user":
            aspects = self._aspects.users(remarks, encoding, texts.corpus.keys)
        else:
            aspects = self._aspects.items(remarks, histories, authors)
        offsets = biases + within + shifts
        numbers = np.stack([biases, offsets, residuals.reliability()], axis=1).tolist()
        sums, lengths = histories.total(texts.ratings[histories.reviews]), histories.lengths
        means = (sums / np.maximum(lengths, 1)).astype(object)
        means[(lengths != totals) | (lengths == 0) | (side == "user")] = None
        rows = zip(totals, numbers, cross, encoding.keywords(), means, aspects, strict=True)
        return [
            Profile.of(total, bias, offset, reliable, vector, 0, keywords, mean, *own)
            for total, (bias, offset, reliable), vector, keywords, mean, own in rows
        ]

    def finish(
        self, side: Side, drafts: Sequence[Profile], residuals: Residuals, own: Array, theirs: Array
    ) -> list[Profile]:
        """With the owners' own traits, and those of `residuals.neighbour`'s rows."""
        blocks, size = self.blocks(side, residuals, own, theirs), self.vocabulary.vectors.shape[1]
        return [draft.extended(block, size) for draft, block in zip(drafts, blocks, strict=True)]


@lru_cache(maxsize=1)
def _received(bundle: bytes) -> Model:
    return Model(pickle.loads(bundle))
