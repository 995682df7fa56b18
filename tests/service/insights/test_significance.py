import numpy as np
import pytest
from scipy.stats import false_discovery_control, hypergeom

from rgnn_service.insights.days import latest_day
from rgnn_service.insights.significance import Tables, discoveries, expected_by_chance


def random_tables(rng, count):
    reviews = rng.integers(4, 400, count)
    recent, complaints = rng.integers(2, reviews // 2 + 1), rng.integers(2, reviews // 2 + 1)
    return Tables(reviews, recent, complaints, rng.integers(0, 3, count))


def test_p_values_are_fishers():
    tables = random_tables(rng := np.random.default_rng(0), 200)
    outcomes = rng.integers(0, np.minimum(tables.recent, tables.complaints) + 1)
    exact = hypergeom.sf(outcomes - 1, tables.reviews, tables.complaints, tables.recent)
    assert tables.p_values(outcomes) == pytest.approx(exact, rel=1e-8, abs=0)


def test_discoveries_are_those_of_benjamini_and_hochberg():
    p_values = np.random.default_rng(0).random(100) ** 4
    kept = np.flatnonzero(false_discovery_control(p_values) <= 0.05)
    assert 10 < len(kept) < 90
    assert sorted(discoveries(100 * p_values)) == kept.tolist()


def test_chance_gives_as_many_rises_as_are_expected():
    tables, counts = random_tables(rng := np.random.default_rng(0), 60), []
    for _ in range(300):
        outcomes = rng.hypergeometric(
            tables.complaints, tables.reviews - tables.complaints, tables.recent
        )
        rows = np.flatnonzero(outcomes >= tables.least_rise())
        expected = expected_by_chance(tables.take(rows), outcomes[rows], tables, np.ones(60))
        counts.append(np.count_nonzero(expected <= 0.5))
    assert np.mean(counts) == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize(
    ("later", "reviewers", "latest"),
    [
        ([], [], 199),
        ([203], [900], 203),
        ([260], [900], 199),
        ([560, 930, 1_300, 4_000], [900, 901, 902, 903], 199),
        ([560, 560, 561], [900, 900, 900], 199),
        ([560, 560, 561], [900, 901, 902], 561),
    ],
)
def test_the_latest_day_needs_three_reviewers_near_it(later, reviewers, latest):
    usual = list(range(100, 200))
    assert latest_day(np.array(usual + later), np.array(usual + reviewers)) == latest


def test_a_quiet_item_has_wide_gaps_that_are_no_mistakes():
    assert latest_day(np.array([100, 160, 230, 270, 360]), np.arange(5)) == 360
