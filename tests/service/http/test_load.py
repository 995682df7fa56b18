"""Requests that arrive together. The first call is held, so what waits is known exactly."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from rgnn_service.errors import StoreUnavailableError
from rgnn_service.http.queues import CallQueue, Queue
from rgnn_service.recommend.reloading import Reloader
from rgnn_service.recommender import Recommender
from tests.redis_servers import wait_until
from tests.service.http.servers import in_process


class Held:
    """Wraps a function, notes its last argument, and holds its calls until `go` is set."""

    def __init__(self, function):
        self.function, self.calls = function, []
        self.begun, self.go = threading.Event(), threading.Event()

    def __call__(self, *arguments):
        self.calls.append(arguments[-1])
        self.begun.set()
        assert self.go.wait(30)
        return self.function(*arguments)


def behind_the_first(held, submit, jobs):
    async def scenario():
        waiting = [asyncio.ensure_future(submit(jobs[0]))]
        await asyncio.to_thread(held.begun.wait)
        waiting += [asyncio.ensure_future(submit(job)) for job in jobs[1:]]
        await asyncio.sleep(0)
        held.go.set()
        return await asyncio.gather(*waiting, return_exceptions=True)

    return asyncio.run(scenario())


def time_out(*arguments):
    raise StoreUnavailableError("no answer")


def test_waiting_jobs_share_a_call_but_never_one_that_has_begun():
    held = Held(lambda jobs: [-job for job in jobs])
    answers = behind_the_first(held, Queue(held, 10, size=3).submit, [1, 2, 3, 4, 5])
    assert answers == [-1, -2, -3, -4, -5]
    assert held.calls == [[1], [2, 3, 4], [5]]


def test_one_bad_job_fails_alone():
    held = Held(lambda jobs: [12 // job for job in jobs])
    answers = behind_the_first(held, Queue(held, 10, size=10).submit, [1, 2, 0, 3, 4])
    assert isinstance(answers.pop(2), ZeroDivisionError)
    assert answers == [12, 6, 4, 3]


@pytest.mark.parametrize("kind", ["jobs", "calls"])
def test_what_waits_behind_a_timeout_fails_with_it_and_later_work_tries_again(kind):
    held, calls = Held(time_out), CallQueue(lambda: None, 10, threads=1)
    submit = {
        "jobs": Queue(held, 10, size=2).submit,
        "calls": lambda job: calls.run(lambda _: held(job)),
    }[kind]
    answers = behind_the_first(held, submit, range(8))
    assert all(isinstance(answer, StoreUnavailableError) for answer in answers)
    assert len(held.calls) == 1
    behind_the_first(held, submit, [8])
    assert len(held.calls) == 2


def test_writes_past_the_queue_get_429_while_reads_are_answered(published, known, monkeypatch):
    held = Held(Recommender.add_reviews)
    monkeypatch.setattr(Recommender, "add_reviews", lambda *arguments: held(*arguments))
    with in_process(published, write_queue=3) as api, ThreadPoolExecutor(5) as pool:

        def post(user):
            return api.post("/reviews", json={"user": user, "item": "new", "rating": 4})

        first = pool.submit(post, "first")
        held.begun.wait()
        others = [pool.submit(post, name) for name in "abcd"]
        refused = next(as_completed(others)).result()
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        assert api.post("/predict", json=known).status_code == 200
        assert api.get("/recommend/nobody").status_code == api.get("/readyz").status_code == 200
        held.go.set()
        assert sorted(f.result().status_code for f in [first, *others]) == [200] * 4 + [429]
        assert [len(call) for call in held.calls] == [1, 3]
        assert api.get("/items/new").json()["reviews"] == 4


def test_lists_that_wait_hold_up_nothing_else(api, known, monkeypatch):
    assert api.get("/readyz").status_code == 200
    held = Held(Reloader.current)
    monkeypatch.setattr(Reloader, "current", lambda *arguments: held(*arguments))
    with ThreadPoolExecutor(8) as pool:
        lists = [pool.submit(api.get, "/recommend/nobody") for _ in range(8)]
        wait_until(lambda: len(held.calls) >= 4)
        assert api.post("/predict/batch", json={"pairs": [known]}).status_code == 200
        assert api.get("/readyz").status_code == api.get("/status").status_code == 200
        held.go.set()
    assert {waited.result().status_code for waited in lists} == {200}


def test_a_rating_off_the_scale_fails_only_its_own_request(api):
    def post(n):
        review = {"user": n, "item": "new", "rating": 9 if n % 5 == 0 else 4}
        return api.post("/reviews", json=review).json()

    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(post, range(20)))
    outcomes = [answer.get("result") or answer["error"]["field"] for answer in answers]
    assert outcomes == ["rating", "created", "created", "created", "created"] * 4


def test_batches_past_their_bound_get_429(untrained, monkeypatch):
    held = Held(Recommender.add_reviews)
    monkeypatch.setattr(Recommender, "add_reviews", lambda *arguments: held(*arguments))
    batch = {"reviews": [{"user": n, "item": "i", "rating": 4} for n in range(1000)]}
    with ThreadPoolExecutor(6) as pool:
        posts = [pool.submit(untrained.post, "/reviews/batch", json=batch)]
        held.begun.wait()
        posts += [pool.submit(untrained.post, "/reviews/batch", json=batch) for _ in range(5)]
        assert next(as_completed(posts)).result().status_code == 429
        held.go.set()
    assert sorted(post.result().status_code for post in posts) == [202] * 5 + [429]
    assert untrained.post("/reviews/batch", json=batch).status_code == 202


def test_batches_that_share_a_call_each_get_their_own_answers(api, known, shop, monkeypatch):
    pairs = [{"user": review.user, "item": review.item} for review in shop[:6]]
    batches = [[known], pairs[:2], [], [{**known, "user": "nobody"}, *pairs[2:]]]
    expected = [[api.post("/predict", json=pair).json() for pair in own] for own in batches]
    held = Held(Recommender.predict_columns)
    monkeypatch.setattr(Recommender, "predict_columns", lambda *arguments: held(*arguments))
    waiting = api.app_state["backend"].prediction_batches._waiting
    with ThreadPoolExecutor(len(batches)) as pool:
        posts = []
        for own in batches:
            posts.append(pool.submit(api.post, "/predict/batch", json={"pairs": own}))
            wait_until(lambda: held.begun.is_set() and len(waiting) == len(posts) - 1)
        held.go.set()
    assert [post.result().json()["predictions"] for post in posts] == expected
    assert [len(asked) for asked in held.calls] == [1, 7]
