import tracemalloc

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from rgnn.filters import ItemFilter, values_of
from rgnn.item import Item
from rgnn_service.recommend.facets import Facets, Values

numbers = st.sampled_from([0, -0.0, 1, 19.99, 19.990000001, 1e300])
texts = st.sampled_from(["a", "A ", "b", "1", "true", "a > b", "b>a"])
names = st.sampled_from(["size", "Size", "abv", "price"])
items = st.builds(
    Item,
    st.just("id"),
    categories=st.lists(texts, max_size=2),
    brand=st.none() | texts,
    price=st.none() | numbers,
    attributes=st.dictionaries(
        names, numbers | texts | st.booleans() | st.lists(texts, max_size=2)
    ),
)
ranges = st.one_of(
    st.fixed_dictionaries({"min": numbers}),
    st.fixed_dictionaries({"max": numbers}),
    st.tuples(numbers, numbers).map(lambda ends: {"min": min(ends), "max": max(ends)}),
)
conditions = st.one_of(
    st.tuples(st.sampled_from(keys), st.lists(values, min_size=1, max_size=3))
    for keys, values in (
        (["category", "brand"], texts),
        (["price"], numbers | ranges),
        (["size", "abv"], numbers | texts | st.booleans() | ranges),
    )
)
filters = st.lists(conditions, min_size=1, max_size=2).map(dict).map(ItemFilter.of)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(items, min_size=6, max_size=6), st.lists(filters, min_size=6, max_size=6))
def test_after_any_writes_the_rows_that_pass_are_those_whose_items_do(pool, asked):
    facets, held, rng = Facets(), [], np.random.default_rng(0)
    for count in [60, *rng.integers(0, 6, 20)]:
        new = range(len(held), len(held) + count // 2)
        rows = np.array([*rng.permutation(len(held))[:count], *new], np.int64)
        held += [None] * len(new)
        for row in rows:
            held[row] = rng.choice([None, *pool])
        facets.put(rows, Values.of(values_of(held[row]) for row in rows))
        wanted = rng.choice(asked)
        assert facets.passing(wanted, len(held)).tolist() == list(map(wanted.passes, held))
        assert facets.passing(wanted, 3).tolist() == list(map(wanted.passes, held[:3]))


def test_memory_grows_with_the_values_held_and_not_with_their_names_or_with_edits():
    facets, size = Facets(), 2_000
    tracemalloc.start()
    for edit in range(5):
        for rows in np.arange(size).reshape(20, -1):
            facets.put(rows, Values.of([(f"name {row}", float(edit))] for row in rows))
    held = tracemalloc.take_snapshot().filter_traces(
        [tracemalloc.DomainFilter(True, np.lib.tracemalloc_domain)]
    )
    tracemalloc.stop()
    assert sum(trace.size for trace in held.traces) < 60 * size
    assert np.flatnonzero(facets.passing(ItemFilter.of({"name 7": 4}), size)).tolist() == [7]
