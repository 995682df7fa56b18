from datetime import UTC, date, datetime, timedelta

from rgnn.event import Event
from rgnn.review import Review
from rgnn_service.insights.results import Burst
from rgnn_service.stores.changes import Write

MAY = datetime(2025, 5, 1, tzinfo=UTC)


def test_a_burst_is_listed_with_its_days_and_who_wrote_it(whole, shop):
    assert whole.insights().bursts == []
    item = shop[0].item
    reviews = [Review(f"new-{n}", item, 5 - n % 2, time=MAY + timedelta(n % 3)) for n in range(60)]
    whole.add_events([Event(review.user, item, "purchase") for review in reviews[:5]])
    whole.add_reviews(reviews)
    whole.store.reviews.apply([Write(Review(f"other-{n}", "rival", 1)) for n in range(30)])
    dated = Burst(item, date(2025, 5, 1), date(2025, 5, 3), 60, 4.5, 55, 5)
    whole.profiles.catch_up(whole.model())
    assert whole.insights().bursts == [dated, Burst("rival", None, None, 30, 1, 30, 0)]

    for scope in ({"k": 1}, {"item": item}, {"since": dated.last}, {"until": dated.first}):
        assert whole.insights(**scope).bursts == [dated]
    for scope in ({"since": date(2025, 5, 4)}, {"until": date(2025, 4, 30)}):
        assert whole.insights(**scope).bursts == []
