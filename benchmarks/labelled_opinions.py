"""How well an item's praises and complaints agree with opinions that people labelled."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl
import regex
from simplemma import lemmatize

from benchmarks.real_sets import data_file
from benchmarks.stores import retrain
from rgnn_service.opinions.quotes import Quote
from rgnn_service.opinions.results import COMPLAINT, PRAISE, Opinion
from rgnn_service.recommender import Recommender
from rgnn_training.settings import Settings

SETS = ("hotels", "electronics", "restaurants-ru")
LISTED = 5
MIN_REVIEWERS = 2

Aspect = frozenset[str]
"""The lemmas of its name. It is empty where people judged the item as a whole."""


class Label(NamedTuple):
    user: str
    aspect: Aspect
    tone: int
    sentence: str


def aspect_of(name: str, lang: str) -> Aspect:
    return frozenset(lemmatize(word, lang).lower() for word in regex.findall(r"\w+", name.lower()))


def agree(one: Aspect, another: Aspect) -> bool:
    """One name holds the other, as "front desk staff" holds "staff"."""
    return bool(one and another) and (one <= another or another <= one)


def letters(text: str) -> str:
    """The labels' sentences differ from their reviews in spaces, case and punctuation."""
    return regex.sub(r"\W", "", text.lower())


def labels_at(quote: Quote, review: str, labels: Iterable[Label]) -> list[Label]:
    """The labels of the sentence that holds the quote's marked word. The quote's id is its user."""
    text = letters(review)
    if (start := text.find(letters(quote.text))) < 0:
        return []
    word = start + len(letters(quote.text[: quote.start]))

    def holds_word(sentence: str) -> bool:
        first = text.rfind(sentence, 0, word + len(sentence))
        return first >= 0 and word < first + len(sentence)

    return [own for own in labels if own.user == quote.id and holds_word(letters(own.sentence))]


def main_aspects(labels: Iterable[Label], tone: int) -> list[Aspect]:
    """Those that most reviewers gave the tone. Ties go by the alphabet."""
    said = {(label.user, label.aspect) for label in labels if label.tone == tone and label.aspect}
    reviewers = Counter(aspect for _, aspect in said)
    ranked = sorted(reviewers, key=lambda aspect: (-reviewers[aspect], sorted(aspect)))
    return [aspect for aspect in ranked[:LISTED] if reviewers[aspect] >= MIN_REVIEWERS]


class Judge:
    def __init__(self, reviews: pl.DataFrame, opinions: pl.DataFrame) -> None:
        [self._lang] = reviews["lang"].unique()
        self._texts = {(row["user"], row["item"]): row["text"] for row in reviews.to_dicts()}
        self._labels: dict[str, list[Label]] = defaultdict(list)
        for row in opinions.to_dicts():
            aspect = aspect_of(row["aspect"], self._lang)
            label = Label(row["user"], aspect, row["polarity"], row["sentence"])
            self._labels[row["item"]].append(label)

    def shares(self, lists: dict[str, Sequence[Opinion]], tone: int) -> dict[str, float]:
        """From every item's list of one tone."""
        usual = main_aspects((label for own in self._labels.values() for label in own), tone)
        outcomes: dict[str, list[bool]] = defaultdict(list)
        for item, listed in lists.items():
            labels = self._labels[item]
            named = [aspect_of(opinion.aspect or opinion.word, self._lang) for opinion in listed]
            outcomes["Filled"] += [place < len(listed) for place in range(LISTED)]
            for aspect, quote in zip(named, (opinion.quote for opinion in listed), strict=True):
                found = labels_at(quote, self._texts[quote.id, item], labels)
                alike = [label.aspect for label in found if label.tone == tone]
                outcomes["Grounded"].append(any(agree(aspect, theirs) for theirs in alike))
                outcomes["Opposite"].append(bool(found) and not alike)
            for wanted in main_aspects(labels, tone):
                is_found = any(agree(aspect, wanted) for aspect in named)
                outcomes["Recall"].append(is_found)
                if wanted not in usual:
                    outcomes["Own"].append(is_found)
        return {name: sum(own) / len(own) for name, own in outcomes.items()}


def measure(name: str, seed: int) -> dict[str, str]:
    """Each share, for praise and for complaints. The shop is given no label."""
    print(f"Training on opinions/{name}", file=sys.stderr)
    reviews = pl.read_parquet(data_file(f"opinions/{name}.reviews"))
    judge = Judge(reviews, pl.read_parquet(data_file(f"opinions/{name}.gold")))
    with TemporaryDirectory() as folder, Recommender(Path(folder) / "shop.db") as shop:
        shop.import_reviews(reviews.with_columns(id="user"))  # A quote names only its review's id.
        retrain(shop, Settings(seed=seed))
        pages = {item: shop.item(item, k=LISTED) for item in reviews["item"].unique()}
    praise = judge.shares({item: page.praise for item, page in pages.items()}, PRAISE)
    complaints = judge.shares({item: page.complaints for item, page in pages.items()}, COMPLAINT)
    return {
        f"{share}: praise / complaints": f"{praise[share]:.2f} / {complaints[share]:.2f}"
        for share in praise
    }
