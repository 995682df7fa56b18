"""What every kind of `Workers` does. A subclass has the fixtures `workers` and `store`."""

import itertools

import numpy as np
import pytest

from rgnn.errors import InvalidInputError
from tests.cli.workers import tasks


class WorkersContract:
    def test_results_come_in_the_order_of_the_calls(self, workers):
        calls = [(k, [str(k)], {"k": None}) for k in range(30)]
        assert list(workers.map(tasks.same, calls)) == calls
        assert list(workers.map(tasks.same, [])) == []
        assert workers.run(tasks.same) == ()

    def test_calls_are_taken_only_as_results_are_read(self, workers):
        taken = itertools.count()
        results = workers.map(tasks.same, ((k,) for k in taken))
        assert list(itertools.islice(results, 5)) == [(k,) for k in range(5)]
        assert next(taken) <= 5 + 8

    @pytest.mark.parametrize("size", [0, 3, 50_001])
    def test_kept_and_shared_values_become_arguments_alone_or_in_a_list(self, workers, size):
        made = list(workers.keep(tasks.pieces, [(0, 3, size), (10, 3, size)], 3))
        [(first, ours), (second, theirs)] = made
        assert (first, second) == (0, 10)
        factor, plain = workers.share({"by": 2}), {"numbers": np.array([100])}
        calls = [(ours[1], theirs, factor), (theirs[2], [plain, ours[2]], {"by": 1})]
        expected = [2 * 34 * size, 14 * size + 100]
        assert list(workers.map(tasks.total, calls)) == expected
        assert list(workers.map(tasks.total, calls)) == expected

    def test_a_value_outlasts_those_that_were_kept_beside_it(self, workers):
        [(_, kept)] = workers.keep(tasks.pieces, [(5, 33, 1)], 33)
        last = kept.pop()
        del kept
        assert workers.run(tasks.total, last, [], {"by": 1}) == 37

    def test_one_run_of_calls_can_feed_another(self, workers):
        made = workers.keep(tasks.pieces, ((k, 1, 1) for k in range(12)))
        calls = ((kept, [], workers.share({"by": k})) for k, [kept] in made)
        assert list(workers.map(tasks.total, calls)) == [k * k for k in range(12)]

    def test_an_error_is_raised_as_it_was_and_the_workers_go_on(self, workers):
        with pytest.raises(InvalidInputError) as raised:
            list(workers.keep(tasks.refuse, [("zoë",), ("bob",)]))
        assert (raised.value.field, str(raised.value)) == ("user", "user is zoë")
        assert workers.run(tasks.same, 1) == (1,)

    def test_a_worker_opens_a_store_once(self, workers, store):
        store.set_setting("colour", "red")
        found = set(workers.map(tasks.read_store, [(store,)] * 6))
        assert {colour for colour, _, _ in found} == {"red"}
        assert len(found) == len({process for _, process, _ in found})


class RemoteContract(WorkersContract):
    """For two workers in other processes."""

    def test_a_call_that_ends_first_still_waits_its_turn(self, workers, tmp_path):
        calls = [(tmp_path / "b", tmp_path / "a", "slow"), (None, tmp_path / "b", "quick")]
        assert list(workers.map(tasks.after, calls)) == ["slow", "quick"]
