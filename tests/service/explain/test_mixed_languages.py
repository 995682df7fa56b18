from types import SimpleNamespace

import numpy as np
import pytest

from rgnn.model.profile import Profile
from rgnn.text.analysis import Analyser
from rgnn.text.vocabulary import Vocabulary
from rgnn.text.words import key_of
from rgnn_service.recommend.reasons import reasons
from rgnn_training.data.languages import stop_words

FILMS, TOOLS = np.eye(2)


def shop_model(languages, vectors):
    """A real analyser and vocabulary, in which each word has the given topic."""
    words = sorted(vectors, key=key_of)
    keys = np.array([0, *map(key_of, words)], np.uint64)
    ones, rows = np.ones(len(keys)), np.array([np.zeros(2), *map(vectors.get, words)])
    return SimpleNamespace(
        vocabulary=Vocabulary(keys, np.array(100), 5 * ones, ones, ones, ones, rows, np.zeros(2)),
        analyser=Analyser(stop_words(), languages),
        config=SimpleNamespace(languages=languages),
    )


def item(topic, *keywords):
    return Profile.of(1, 0, 0, 1, topic, 2, keywords)


@pytest.mark.parametrize("languages", [("de", "en"), ("en", "de")])
def test_because_reads_each_keyword_in_its_own_language(languages):
    # "war" is a German stop word, and "kurs" is no plural of "kur".
    model = shop_model(
        languages, {"war": FILMS, "actor": FILMS, "box": TOOLS, "kurs": TOOLS, "kur": FILMS}
    )
    english, german = item(FILMS, "box", "war", "actors"), item(TOOLS, "war", "kurs")
    assert reasons(model, [english], FILMS) == [("war", "actors")]
    assert reasons(model, [german], TOOLS) == [("kurs",)]


def test_two_stop_words_of_another_language_are_not_one_shared_keyword():
    model = shop_model(("de", "en"), {"war": FILMS, "die": TOOLS, "hat": TOOLS})
    assert reasons(model, [item(FILMS, "die", "war")], FILMS, wanted=["hat"]) == [("war",)]


def test_one_german_review_does_not_make_english_words_plurals(recommender, reviewed):
    reviewed((5, "Sehr schöne Saiten"), lang="de")
    item = reviewed((5, "The player can play"), (4, "A player to play"))
    assert {"player", "play"} <= {
        k.word for k in recommender.explain("anybody", item).item_keywords
    }
