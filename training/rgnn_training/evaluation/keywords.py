"""How well ten keywords foretell a review that was held out."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from rgnn.arrays import Array
from rgnn.review import SIDES, Review, Side
from rgnn.text.vocabulary import MIN_REVIEWS_A_WORD
from rgnn.text.words import NEGATOR
from rgnn_training.data.counting import word_counts
from rgnn_training.evaluation.replay import Replay

TOP = 10
MAX_REVIEWS = 1_500


def keyword_lifts(
    replay: Replay, train: Sequence[Review], test: Sequence[Review]
) -> dict[Side, dict[str, float]]:
    """Each method's mean lift: Σ IDF × (1 if the review holds the word − any review's chance to).

    A word that everybody uses earns nothing, and nor does one that nobody uses again.
    """
    model, rng = replay.model, np.random.default_rng(0)
    data = replay.table
    keys, frequency = data.corpus.keys, data.corpus.holds.sum(axis=0)
    rate = frequency / len(train)
    idf = -np.log(rate)
    eligible = (frequency >= MIN_REVIEWS_A_WORD) & (keys & NEGATOR == 0)
    spelled: dict[str, list[int]] = defaultdict(list)
    for spelling, word in zip(data.corpus.spellings, data.corpus.word_of_form, strict=True):
        spelled[spelling].append(int(word))

    def lift(words: Array, review_keys: Array) -> float:
        return float(idf[words] @ (np.isin(keys[words], review_keys) - rate[words]))

    found: dict[Side, dict[str, float]] = {}
    for side in SIDES:
        counts = word_counts(data.corpus, data.ratings.histories(side, len(train)))
        counts.sort_indices()
        row = {id_: k for k, id_ in enumerate(data.ratings.ids[side])}
        lifts: dict[str, list[float]] = {"rgnn": [], "tfidf": [], "frequency": [], "random": []}
        for review in [r for r in test if r.owner(side) in row][:MAX_REVIEWS]:
            own = counts[[row[review.owner(side)]]]
            words, uses = own.indices[eligible[own.indices]], own.data[eligible[own.indices]]
            shown = replay.profile(side, review).keywords[:TOP]
            # A spelling may be a word of several languages. It means the one that this owner uses.
            used = Counter(dict(zip(words.tolist(), uses.tolist(), strict=True)))
            ours = [max(spelled[word], key=used.__getitem__) for word in shown if word in spelled]
            chosen = {
                "rgnn": np.array([k for k in ours if eligible[k]], np.int64),
                "tfidf": words[np.argsort(-uses * idf[words], kind="stable")[:TOP]],
                "frequency": words[np.argsort(-uses, kind="stable")[:TOP]],
                "random": rng.permutation(words)[:TOP],
            }
            review_keys = np.array([word.key for word in model.analyser(review).words], np.uint64)
            for method, picked in chosen.items():
                lifts[method].append(lift(picked, review_keys))
        if any(lifts["tfidf"]):
            found[side] = {method: float(np.mean(values)) for method, values in lifts.items()}
    return found
