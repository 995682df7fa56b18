from statistics import correlation, fmean

import pytest

from rgnn_cli.sample import SampleShop, sample_shop


@pytest.fixture(scope="module")
def planted():
    return SampleShop.generate()


def test_a_seed_repeats_its_shop():
    assert sample_shop(1, 20, 12) == sample_shop(1, 20, 12) != sample_shop(2, 20, 12)


def test_the_default_shop_has_thousands_of_varied_dated_reviews_one_a_pair(planted):
    reviews = planted.reviews
    assert 2_700 < len(reviews) < 3_300
    assert len({(r.user, r.item) for r in reviews}) == len(reviews)
    assert len({r.text for r in reviews}) > 0.95 * len(reviews)
    assert {r.rating for r in reviews} == {1, 2, 3, 4, 5}
    assert all(r.time and r.title and "{" not in r.title + r.text for r in reviews)


def test_tastes_drive_ratings_and_choices(planted):
    chosen = [planted.affinity(r.user, r.item) for r in planted.reviews]
    everything = [planted.affinity(u, i) for u in planted.tastes for i in planted.traits]
    assert correlation(chosen, [r.rating for r in planted.reviews]) > 0.5
    assert fmean(chosen) > fmean(everything) + 0.25


@pytest.mark.parametrize(("phrase", "sign"), [("not durable", -1), ("sturdy housing", 1)])
def test_remarks_follow_the_items_traits(planted, phrase, sign):
    traits = [planted.traits[r.item]["durability"] for r in planted.reviews if phrase in r.text]
    assert sign * fmean(traits) > 0.4
