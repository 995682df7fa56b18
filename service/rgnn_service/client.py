"""A client for the HTTP service, with the Recommender's verbs. It loads no model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import date, datetime
from typing import Any, Self

import httpx

from rgnn.errors import RgnnError
from rgnn.event import Event
from rgnn.filters import Criteria
from rgnn.item import ItemUpdate
from rgnn.review import SIDES, Review, id_text

Json = dict[str, Any]
"""An answer. Its keys are the fields of the result that the Recommender gives for that verb."""


class ServiceError(RgnnError):
    """The service refused. If `retry_after` is set, the same call may succeed in that time."""

    def __init__(self, response: httpx.Response) -> None:
        try:
            problem = response.json()["error"]
            code, message, field = problem["code"], problem["message"], problem["field"]
        except (ValueError, LookupError, TypeError):  # A proxy has answered with its own page.
            code, message, field = "http", f"the server answered {response.status_code}", None
        super().__init__(message)
        seconds = response.headers.get("Retry-After", "")
        self.status = response.status_code
        self.code: str = code
        self.field: str | None = field
        self.retry_after = int(seconds) if seconds.isdecimal() else None


class Client:
    """Thread-safe. Every call is safe to repeat; a broken connection raises httpx's own errors.

    >>> with Client("http://127.0.0.1:8000", key=os.environ["RGNN_API_KEY"]) as client:
    ...     client.predict("ann", "kettle")["rating"]
    """

    def __init__(
        self, url: str = "http://127.0.0.1:8000", *, key: str | None = None, timeout: float = 60
    ) -> None:
        headers = {"Authorization": f"Bearer {key.strip()}"} if key else {}
        self._http = httpx.Client(base_url=url, headers=headers, timeout=timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def predict(self, user: str, item: str) -> Json:
        return self._send("POST /predict", user=user, item=item)

    def predict_many(self, pairs: Iterable[tuple[str, str]]) -> list[Json]:
        answer = self._send("POST /predict/batch", pairs=[{"user": u, "item": i} for u, i in pairs])
        return list(answer["predictions"])

    def explain(self, user: str, item: str, *, k: int = 10, lang: str | None = None) -> Json:
        return self._send("GET /explain", user=user, item=item, k=k, lang=lang)

    def item(self, item: str, *, k: int = 5, lang: str | None = None) -> Json:
        return self._send("GET /items", item=item, k=k, lang=lang)

    def reviews(
        self,
        item: str | None = None,
        *,
        user: str | None = None,
        aspect: str | None = None,
        tone: str | None = None,
        lang: str | None = None,
        word: str | None = None,
        quote: str | None = None,
        since: date | None = None,
        cursor: str | None = None,
        k: int = 20,
        unscreened: bool = False,
        moderation: str | None = None,
    ) -> Json:
        owner = {side: id_ for side, id_ in (("item", item), ("user", user)) if id_ is not None}
        wanted = {"aspect": aspect, "tone": tone, "lang": lang, "word": word, "quote": quote}
        private = {"unscreened": unscreened or None, "moderation": moderation}
        return self._send(
            "GET /reviews", **owner, **wanted, **private, since=since, cursor=cursor, k=k
        )

    def insights(
        self,
        *,
        since: date | None = None,
        until: date | None = None,
        item: str | None = None,
        category: str | None = None,
        k: int = 10,
    ) -> Json:
        of_item = {} if item is None else {"item": item}
        return self._send(
            "GET /insights", since=since, until=until, category=category, k=k, **of_item
        )

    def recommend(
        self,
        user: str | None = None,
        *,
        query: str | None = None,
        items: Sequence[str] = (),
        filter: Criteria | None = None,
        exclude: Sequence[str] = (),
        offset: int = 0,
        k: int = 10,
        min_rating: float | None = None,
        lang: str | None = None,
    ) -> Json:
        page = {"filter": filter, "exclude": exclude, "offset": offset, "k": k, "lang": lang}
        return self._send(
            "POST /recommend", user=user, query=query, items=items, min_rating=min_rating, **page
        )

    def rank(
        self,
        candidates: Sequence[str],
        user: str | None = None,
        *,
        items: Sequence[str] = (),
        filter: Criteria | None = None,
        exclude: Sequence[str] = (),
        offset: int = 0,
        k: int = 1_000,
        lang: str | None = None,
    ) -> Json:
        page = {"filter": filter, "exclude": exclude, "offset": offset, "k": k, "lang": lang}
        return self._send("POST /rank", candidates=candidates, user=user, items=items, **page)

    def similar(
        self,
        item: str,
        *,
        filter: Criteria | None = None,
        exclude: Sequence[str] = (),
        offset: int = 0,
        k: int = 10,
        lang: str | None = None,
    ) -> Json:
        page = {"filter": filter, "exclude": exclude, "offset": offset, "k": k, "lang": lang}
        return self._send("POST /similar", item=item, **page)

    def bought_with(
        self,
        item: str,
        *,
        filter: Criteria | None = None,
        exclude: Sequence[str] = (),
        offset: int = 0,
        k: int = 10,
        lang: str | None = None,
    ) -> Json:
        page = {"filter": filter, "exclude": exclude, "offset": offset, "k": k, "lang": lang}
        return self._send("POST /bought-with", item=item, **page)

    def add_review(self, review: Review) -> Json:
        return self._send("POST /reviews", **_fields(review))

    def add_reviews(self, reviews: Iterable[Review]) -> list[Json]:
        answer = self._send("POST /reviews/batch", reviews=[_fields(review) for review in reviews])
        return list(answer["results"])

    def swap_review(self, old: Review | None, new: Review | None, *, dated: bool = False) -> Json:
        before, after = (review and _fields(review) for review in (old, new))
        return self._send("POST /reviews/swap", old=before, new=after, dated=dated)

    def set_hidden(self, user: str, item: str, hidden: bool) -> bool:
        """Returns False if the pair has no review."""
        return bool(self._send("PUT /reviews/hidden", user=user, item=item, hidden=hidden)["found"])

    def user(self, user: str) -> Json:
        return self._send("GET /users", user=user)

    def delete_review(self, user: str, item: str) -> int:
        """Each deletion returns how many reviews it removed."""
        return int(self._send("DELETE /reviews", user=user, item=item)["deleted"])

    def delete_user(self, user: str) -> int:
        return int(self._send("DELETE /users", user=user)["deleted"])

    def delete_item(self, item: str) -> int:
        return int(self._send("DELETE /items", item=item)["deleted"])

    def set_available(self, items: Mapping[str, bool]) -> None:
        self.update_items(ItemUpdate(item, {"available": flag}) for item, flag in items.items())

    def update_item(self, item: str, **fields: Any) -> Json:
        """A field that is left out stays, and None clears one."""
        query = {"item": id_text("item", item)}
        return _answer(self._http.put("/items", params=query, json=fields))

    def update_items(self, updates: Iterable[ItemUpdate]) -> list[Json]:
        entries = [{**fields, "item": item} for item, fields in updates]
        return list(self._send("POST /items/batch", items=entries)["items"])

    def add_event(self, event: Event) -> str:
        return str(self._send("POST /events", **_fields(event))["result"])

    def add_events(self, events: Iterable[Event]) -> list[str]:
        answer = self._send("POST /events/batch", events=[_fields(event) for event in events])
        return [receipt["result"] for receipt in answer["results"]]

    def delete_event(self, event: Event) -> int:
        return int(self._send("DELETE /events", **_fields(event))["deleted"])

    def block_word(self, word: str) -> bool:
        """Each block and unblock returns False if nothing changed."""
        return bool(self._send("PUT /blocks/words", word=word)["changed"])

    def unblock_word(self, word: str) -> bool:
        return bool(self._send("DELETE /blocks/words", word=word)["changed"])

    def block_review(self, user: str, item: str) -> bool:
        return bool(self._send("PUT /blocks/reviews", user=user, item=item)["changed"])

    def unblock_review(self, user: str, item: str) -> bool:
        return bool(self._send("DELETE /blocks/reviews", user=user, item=item)["changed"])

    def blocks(self) -> Json:
        return self._send("GET /blocks")

    def categories(self) -> list[str]:
        return list(self._send("GET /categories")["categories"])

    def status(self) -> Json:
        return self._send("GET /status")

    def _send(self, route: str, **fields: Any) -> Json:
        method, path = route.split()
        if method in ("GET", "DELETE"):
            # Ids travel as query parameters: in a path, `..` would be resolved before it was sent.
            query = {name: value for name, value in fields.items() if value is not None}
            query |= {side: id_text(side, fields[side]) for side in SIDES if side in fields}
            response = self._http.request(method, path, params=query)
        else:
            response = self._http.request(method, path, json=fields)
        return _answer(response)


def _answer(response: httpx.Response) -> Json:
    if not response.is_success:
        raise ServiceError(response)
    return dict(response.json())


def _fields(record: Review | Event) -> dict[str, object]:
    return {
        name: value.isoformat() if isinstance(value, datetime) else value
        for name, value in asdict(record).items()
    }
