"""What is learned from an invented English shop, and how its reviews are then read."""

import random
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rgnn.model.config import GraphConfig
from rgnn.opinions.clauses import Clauses
from rgnn.opinions.opinions import Opinions
from rgnn.opinions.polarity import listed_polarity
from rgnn.opinions.reader import OpinionReader
from rgnn.opinions.tally import Tally, verdict
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.review import Review
from rgnn.scale import Scale
from rgnn.text import tokens
from rgnn.text.corpus import Corpus
from rgnn.text.words import key_of
from rgnn_training.data.languages import stop_words
from rgnn_training.opinions.learning import learn_opinions

ANALYSER = GraphConfig().analyser(stop_words(), ["en"])
THINGS = "room", "staff", "pool", "front desk", "WiFi", "bed"
# "Snazzy" and "grotty" are in no list, so only the stars can teach them.
PRAISE = "great", "very nice", "lovely", "very snazzy", "clean", "excellent"
BLAME = "awful", "very dirty", "poor", "very grotty", "small", "terrible"
ASIDES = (
    "This hotel is {}.",
    "The hotel was {}.",
    "It was a {} treat.",
    "We met the {} Kowalczyk.",
    "My suitcase is {}.",
    "We had a {} time.",
    "The noise was {}.",
)


def invented_shop(size=300):
    rng = random.Random(0)
    for n in range(size):
        rating = rng.choice([1, 2, 4, 5, 5])
        words = PRAISE if rating > 3 else BLAME
        said = [f"The {thing} was {rng.choice(words)}." for thing in rng.sample(THINGS, 2)]
        said += [rng.choice(ASIDES).format(rng.choice(words)), "It fits the bill."]
        yield Review(f"user-{n}", f"hotel-{n % 10}", rating, text=" ".join(said), lang="en")


def learn(reviews):
    return learn_opinions(PartitionedReviews.of(list(reviews), ANALYSER), Scale())


@pytest.fixture(scope="module")
def reader():
    return learn(invented_shop())


def read(reader, *reviews):
    analyses = [ANALYSER(Review("u", "i", 3, text=text, lang="en")) for text, _ in reviews]
    ratings = np.array([rating for _, rating in reviews], float)
    return analyses, reader.read(Corpus.of(analyses).tokens, ratings)


def text_of(analysis, span):
    if span[0] < 0:
        return None
    passage, start, end = analysis.span(*span)
    return passage.text[start:end]


def votes(reader, text, rating):
    [analysis], opinions = read(reader, (text, rating))
    found = opinions.votes()
    rows = zip(found.aspect, found.tone, found.judged, strict=True)
    return {reader.aspects[a].name: (tone, text_of(analysis, word)) for a, tone, word in rows}


def test_aspects_are_the_things_that_are_judged_and_no_other_nouns(reader):
    named = {aspect.name: aspect for aspect in reader.aspects}
    assert set(named) == {*THINGS, "noise"}
    assert (named["front desk"].article, named["front desk"].key) == ("the", key_of("desk"))
    assert [name for name, aspect in named.items() if aspect.is_fault] == ["noise"]


@pytest.mark.parametrize(
    ("text", "rating", "expected"),
    [
        ("The staff was great but the room was dirty.", 4, {"staff": 1, "room": -1}),
        ("Great pool, awful bed", 3, {"pool": 1, "bed": -1}),
        ("Awful stay. The staff was lovely.", 1, {"staff": 1}),
        ("The only downside is that the wi-fi was terrible.", 5, {"WiFi": -1}),
        ("The room was clean, quiet and comfortable.", 3, {"room": 1}),
        ("The bed was not very comfortable.", 3, {"bed": -1}),
        ("The bed wasn't bad.", 4, {"bed": 1}),
        ("The pool is not only clean but warm.", 4, {"pool": 1}),
        ("The pool was too warm.", 4, {"pool": -1}),
        ("The room was nice but small.", 4, {"room": -1}),
        ("The WiFi could be better.", 3, {"WiFi": -1}),
        ("The staff couldn't be better.", 4, {"staff": 1}),
        ("Without a doubt the best pool.", 4, {"pool": 1}),
        ("The pool is hard to beat.", 3, {"pool": 1}),
        ("Pool: terrible. Front desk - great.", 3, {"pool": -1, "front desk": 1}),
        ("Pros: pool\nCons: bed", 3, {"pool": 1, "bed": -1}),
        ("Terrible - the pool was okay.", 3, {}),
        ("The pool is great\nthe bed is awful", 3, {"pool": 1, "bed": -1}),
        ("The pool is great-the bed is awful.", 3, {"pool": 1, "bed": -1}),
        ("The room was snazzy.", 3, {"room": 1}),
        ("The room was grotty.", 3, {"room": -1}),
        ("There was no noise.", 4, {"noise": 1}),
        ("There was noise all night.", 2, {"noise": -1}),
        # These judge no aspect, whatever their stars.
        ("We swam in the pool.", 5, {}),
        ("We asked the staff about the room.", 1, {}),
        ("The room was okay.", 2, {}),
        ("Is the pool clean?", 5, {}),
        ("I hoped for a great room.", 3, {}),
        ("We pool lovely memories.", 5, {}),
        ("Liverpool Pool is lovely.", 5, {}),
    ],
)
def test_a_clause_has_its_own_tone_in_a_review_of_any_rating(reader, text, rating, expected):
    assert {name: tone for name, (tone, _) in votes(reader, text, rating).items()} == expected


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("A very small room.", "small"),
        ("The room was not very clean.", "not very clean"),
        ("The room is too warm.", "too warm"),
        ("The room was nice but small.", "small"),
        ("We hated the room.", None),
        ("The room had an ugly painting.", None),
    ],
)
def test_an_opinion_word_keeps_its_negator(reader, text, word):
    assert votes(reader, text, 2) == {"room": (-1, word)}


def test_a_quote_leaves_out_the_half_that_says_the_opposite(reader):
    [analysis], found = read(reader, ("Hi. The staff was great, but the bed was awful. Bye.", 3))
    quotes = [text_of(analysis, span).strip(",") for span in found.quoted]
    assert quotes == ["The staff was great", "the bed was awful."]


def test_spans_in_a_title_and_in_a_text_are_told_apart(reader):
    analysis = ANALYSER(Review("u", "i", 3, title="Great pool", text="Awful bed.", lang="en"))
    found = reader.read(Corpus.of([analysis]).tokens, np.array([3.0]))
    assert [text_of(analysis, span) for span in found.quoted] == ["Great pool", "Awful bed."]


def test_a_reviewer_counts_once_and_the_most_said_comes_first(reader):
    reviews = ("Great pool. Lovely pool. Nice pool. Great bed.", 5), ("Great bed. Awful pool.", 3)
    tally = Tally.of(read(reader, *reviews)[1])
    names = [reader.aspects[aspect].name for aspect in tally.aspect]
    counts = dict(zip(names, zip(tally.praise, tally.complaints, strict=True), strict=True))
    assert counts == {"pool": (1, 1), "bed": (2, 0)}
    assert [names[k] for k in tally.ranked(1)] == ["bed", "pool"]
    assert [names[k] for k in tally.ranked(-1)] == ["pool"]


def test_a_verdict_needs_a_clear_majority():
    counts = (7, 3), (6, 4), (1, 1), (3, 7), (0, 1)
    expected = ["praised", "mixed", "mixed", "criticised", "criticised"]
    assert [verdict(*pair) for pair in counts] == expected


def test_an_aspect_is_named_as_it_is_judged():
    texts = [f"We stood by the wall. The walls were {word}. The wall!" for word in BLAME * 3]
    more = [Review(f"guest-{n}", "inn", 2, text=text, lang="en") for n, text in enumerate(texts)]
    assert "walls" in {aspect.name for aspect in learn([*invented_shop(), *more]).aspects}


def test_one_reviewer_cannot_make_an_aspect_or_a_common_word():
    texts = [f"The zorblax was {word}." for word in BLAME * 5]
    spam = [Review("spammer", f"hotel-{n}", 1, text=t, lang="en") for n, t in enumerate(texts)]
    reader = learn([*invented_shop(), *spam])
    assert "zorblax" not in {aspect.name for aspect in reader.aspects}
    assert reader.is_common([key_of("zorblax"), key_of("pool")]).tolist() == [False, True]


@pytest.mark.parametrize("text", ["", "!!!", "Good.", "widget", "The bed is good."])
@pytest.mark.parametrize("stars", [(5, 5), (1, 5)])
def test_a_shop_with_nothing_to_learn_from_has_no_aspects(text, stars):
    reader = learn(Review(f"user-{n}", "item", stars[n % 2], text=text) for n in range(20))
    assert reader.aspects == []
    assert len(read(reader, ("The bed is good.", 5))[1]) == 0


def test_a_reader_comes_back_from_its_arrays(reader):
    review = "The front desk was grotty, and the noise was awful.", 3
    again = OpinionReader.from_arrays(reader.to_arrays(), Scale())
    assert again.aspects == reader.aspects
    assert votes(again, *review) == votes(reader, *review) != {}
    assert votes(OpinionReader.from_arrays({}, Scale()), *review) == {}


WORDS = "the this room front desk of pool was not too but and if in great small noise , . ? - : Bed"
TEXTS = st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(reviews=st.lists(st.tuples(TEXTS, st.integers(1, 5)), min_size=1, max_size=4))
def test_a_review_reads_the_same_alone_and_among_others(reader, reviews):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokens, "_TOKENS_A_BLOCK", 20)
        analyses, together = read(reader, *reviews)
    alone = Opinions.joined([read(reader, review)[1] for review in reviews])
    for field in fields(Opinions)[1:]:
        expected, found = (getattr(opinions, field.name) for opinions in (alone, together))
        np.testing.assert_allclose(found, expected, atol=1e-5)
    for review, named, quoted in zip(together.review, together.named, together.quoted, strict=True):
        assert 0 <= quoted[0] <= named[0] <= named[1] <= quoted[1] < len(analyses[review].tokens)


@pytest.mark.parametrize(
    ("lang", "text", "sign"),
    [
        ("es", "un poco aburrida", -1),
        ("es", "poco original", -1),
        ("es", "sin duda excelente", 1),
        ("es", "no tuve ningún problema", 1),
        ("ru", "довольно холодный", -1),
        ("ru", "остались довольны", 1),
    ],
)
def test_a_word_with_two_uses_is_read_by_its_neighbours(lang, text, sign):
    corpus = Corpus.of([ANALYSER(Review("u", "i", 3, text=text, lang=lang))])
    assert np.sign(listed_polarity(Clauses(corpus.tokens)).sum()) == sign
