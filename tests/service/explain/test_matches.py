from dataclasses import replace

import numpy as np
import pytest

from benchmarks.faithfulness import claimed_and_real, measure
from rgnn.review import Review
from rgnn_service.recommender import Recommender
from rgnn_training.network.rgnn import STATISTICS_SIZE
from rgnn_training.settings import Architecture
from tests.service.http.servers import fill


def test_effects_agree_with_removing_the_word_and_encoding_again(recommender):
    figures = measure(recommender, items=6, users=3, k=5, seed=0)
    assert figures["effects"] >= 40
    assert figures["spearman"] >= 0.8
    assert figures["mean_error"] < figures["mean_effect"] / 2


def test_effects_are_exact_outside_the_encoder_where_no_word_takes_the_free_node(
    tmp_path, shop, trained
):
    arrays = dict(trained.bundle.arrays)
    for name in ("fm.item.weights", "fm.item.factors"):
        arrays[name] = arrays[name].copy()
        arrays[name][:-STATISTICS_SIZE] = 0
    without = replace(trained, bundle=replace(trained.bundle, arrays=arrays))
    reviews = [
        Review("ann", "box", 5, text="Quiet and compact, with a sturdy steel housing."),
        Review("bob", "box", 4, text="Compact motors. A quiet, quiet and fast motor."),
        Review("cy", "box", 2, text="The flimsy housing cracked, and the beep is loud."),
    ]
    with Recommender(fill(tmp_path / "shop.db", shop[:200] + reviews, without)) as other:
        for found in claimed_and_real(other, "box", [shop[0].user, shop[1].user], k=100):
            claimed, real = zip(*found, strict=True)
            assert max(map(abs, real)) > 1e-3
            assert claimed == pytest.approx(real, abs=1e-5)


def test_effects_follow_a_model_that_leans_on_the_gist(tmp_path, shop, trained):
    arrays = dict(trained.bundle.arrays)
    shape = Architecture()
    start, size = shape.owner_size * (1 + shape.layers), shape.gist_size
    weights = arrays["fm.item.weights"] = np.zeros_like(arrays["fm.item.weights"])
    direction = np.random.default_rng(0).normal(size=size)
    # At most half a star, so that the end of the scale cuts no effect to nothing.
    weights[start : start + size] = direction / (2 * np.abs(arrays["words"] @ direction).max())
    arrays["fm.taste_weight"] = arrays["fm.taste_weight"] * 0
    arrays["fm.item.factors"] = arrays["fm.item.factors"] * 0
    leaning = replace(trained, bundle=replace(trained.bundle, arrays=arrays))
    with Recommender(fill(tmp_path / "shop.db", shop[:200], leaning)) as other:
        assert measure(other, items=6, users=1, k=5, seed=0)["spearman"] >= 0.8


def test_matches_are_strongest_first_and_differ_between_users(recommender, shop):
    users = sorted({review.user for review in shop})[:10]
    lists = [recommender.explain(user, shop[0].item, k=5).matches for user in users]
    for matches in lists:
        sizes = [abs(match.effect) for match in matches]
        assert len(sizes) == 5
        assert sizes == sorted(sizes, reverse=True)
    assert len({tuple(match.word for match in matches) for matches in lists}) >= 8


def test_matches_are_aspects_and_a_quote_never_contradicts_its_effect(recommender, reviewed, shop):
    item = reviewed(
        (5, "The design is lovely. The dial is intuitive."),
        (1, "The design is ugly. The housing is flimsy."),
    )
    found = {
        (match.word, match.effect > 0, match.quote and match.quote.text)
        for user in sorted({review.user for review in shop})[:60]
        for match in recommender.explain(user, item).matches
        if match.effect
    }
    assert len(found) > 3
    assert found <= {
        ("design", True, "The design is lovely."),
        ("design", False, "The design is ugly."),
        ("dial", True, "The dial is intuitive."),
        ("dial", False, None),
        ("housing", True, None),
        ("housing", False, "The housing is flimsy."),
    }


def test_the_answer_says_whether_the_text_moves_the_rating(recommender, reviewed, shop):
    known = [recommender.explain(review.user, shop[0].item) for review in shop[:20]]
    strongest = max(known, key=lambda found: abs(found.text_effect))
    assert abs(strongest.text_effect) > 0.1
    assert strongest.text_matters

    unknown_words = recommender.explain(
        shop[0].user, reviewed((4, "Zorblax quibbet."), *[(4, "")] * 40)
    )
    assert unknown_words.matches == ()
    assert not unknown_words.text_matters
