"""Many reviews as arrays. They are read as a stream, so their text is never all held."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from sys import intern
from typing import Self

import numpy as np

from rgnn.arrays import Array
from rgnn.model.ratings import Ratings
from rgnn.review import Review
from rgnn.text.analysis import Analyser
from rgnn.text.batch import Batch, Forms
from rgnn.text.corpus import Corpus


@dataclass(frozen=True, slots=True)
class ReviewTable:
    """One row a review."""

    ratings: Ratings
    written: Array
    corpus: Corpus
    langs: list[str]

    @classmethod
    def of(
        cls, reviews: Iterable[Review], analyser: Analyser, doubtful: list[Review] | None = None
    ) -> Self:
        """In the order given. With a list for them, reviews in a doubtful language go there."""
        users, items, values, written, langs = [], [], [], [], []
        forms = Forms()

        def batches() -> Iterator[Batch]:
            for texts, batch in analyser.batches(reviews, forms, doubtful):
                yield batch
                for review, lang, _, _ in texts:
                    users.append(intern(review.user))
                    items.append(intern(review.item))
                    values.append(review.rating)
                    written.append(review.written)
                    langs.append(intern(lang))

        corpus = Corpus.of_batches(forms, batches())
        ratings = Ratings.of_columns({"user": users, "item": items}, values)
        return cls(ratings, np.array(written, np.int64), corpus, langs)
