"""Clients that write reviews and purchases, and remember what they were promised."""

import json
import time
from collections import Counter
from datetime import UTC, datetime
from random import Random

import httpx
import orjson

from rgnn.event import Event
from rgnn.files import to_json_line
from rgnn.review import Review

HOT_ITEM = "hot/{item}"
BATCH = 20


class Writer:
    """Writers share users and items, but never a pair, so each knows how its pairs must end."""

    def __init__(self, number, writers, shop, replicas, seed):
        self.allowed = {}
        """For each pair, its last acknowledged state and any sent since. None is no review."""
        self.purchases = {}
        """Each purchase that was sent, and whether it was acknowledged."""
        self.tally = Counter()
        self.surprises = []
        self._random = Random(f"{seed}/{number}")
        self._shop, self._replicas = shop, replicas
        self._number, self._writers = number, writers
        self._items = sorted({review.item for review in shop}) + [f"new-{n}" for n in range(20)]
        self._editable = []

    def run(self, stop):
        with httpx.Client(timeout=30, trust_env=False) as self._http:
            while not stop.is_set():
                self._step()

    def _step(self):
        random, draw = self._random, self._random.random()
        if draw < 0.1 and self._editable:
            user, item = pair = self._editable.pop(random.randrange(len(self._editable)))
            self._send({pair: None}, "DELETE", "/reviews", params={"user": user, "item": item})
        elif draw < 0.25 and self._editable:
            self._post(random.choice(self._editable))
        elif draw < 0.35:
            self._post_batch([self._new_pair() for _ in range(BATCH)])
        elif draw < 0.45:
            self._post_order()
        else:
            self._post(self._new_pair())

    def _new_pair(self):
        random = self._random
        while True:
            item = 0 if random.random() < 0.3 else random.randrange(1, len(self._items))
            # A few users are hot as well.
            group = random.randrange(5 if random.random() < 0.2 else 700)
            user = group * self._writers + (self._number + item) % self._writers
            pair = f"writer:{user}", self._items[item] if item else HOT_ITEM
            if pair not in self.allowed:
                self.allowed[pair] = [None]
                self._editable.append(pair)
                return pair

    def _review(self, pair):
        like = self._random.choice(self._shop)
        return Review(*pair, like.rating, like.title, like.text, time=datetime.now(UTC))

    def _post(self, pair):
        review = self._review(pair)
        self._send({pair: review}, "POST", "/reviews", json=_body(review))

    def _post_batch(self, pairs):
        reviews = {pair: self._review(pair) for pair in pairs}
        body = {"reviews": list(map(_body, reviews.values()))}
        self._send(reviews, "POST", "/reviews/batch", json=body)

    def _post_order(self):
        random, order = self._random, f"{self._number}-{len(self.purchases)}"
        user, items = f"buyer:{self._number}:{len(self.purchases) // 20}", self._items
        bought = [
            Event(user, item, "purchase", datetime.now(UTC), order)
            for item in (HOT_ITEM, *random.sample(items, 4))
        ]
        self.purchases |= dict.fromkeys(bought, False)
        body = {"events": orjson.loads(orjson.dumps(bought))}
        self.purchases |= dict.fromkeys(bought, self._send({}, "POST", "/events/batch", json=body))

    def _send(self, states, method, path, **request):
        for pair, state in states.items():
            self.allowed[pair].append(state)
        while not self._attempt(method, path, request):
            self.tally["failed"] += 1
            time.sleep(0.05)
            # Giving up leaves what is half done to the service; a retry would finish it.
            if self._random.random() < 0.5:
                return False
        self.allowed |= {pair: [state] for pair, state in states.items()}
        self.tally["acknowledged"] += len(states)
        return True

    def _attempt(self, method, path, request):
        urls = [url for replica in self._replicas if (url := replica.url)]
        if not urls:
            return False
        try:
            reply = self._http.request(method, self._random.choice(urls) + path, **request)
        except httpx.TransportError:
            return False
        if reply.status_code not in (200, 429, 503) or '"stale"' in reply.text:
            self.surprises.append(f"{method} {path}: {reply.status_code} {reply.text}")
        return reply.is_success


def _body(review):
    return json.loads(to_json_line(review))
