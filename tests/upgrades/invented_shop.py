"""The reviews, beside some of the sample shop's, that the fixtures were made from."""

from datetime import UTC, datetime

from rgnn.review import Review
from rgnn.scale import Scale

SCALE = Scale(0.5, 5)
MARCH = datetime(2024, 3, 13, tzinfo=UTC)
FUTURE = datetime(2062, 3, 13, tzinfo=UTC)

LEAK = "Write to dana84 at gmail.com. Really, dana84 at gmail.com."
KEPT = [
    Review("Ann@X.test", "kettle-01", 4.5, "Tïtle", 'A "b"\n\\ 😀', MARCH, MARCH, "en", "007"),
    Review("{x}:y", "cable/6m", 0.5, text="Hums.", time=MARCH),
    Review("0108775015", "cable/6m", 3),
    Review("dana", "teapot", 5, text=LEAK, time=MARCH),
    Review("misdated", "cable/6m", 2, text="From the future.", time=FUTURE),
]
ERASED_USER = Review("erased@x.test", "kettle-01", 1, text="Forget me.", time=MARCH)
ERASED_ITEM = Review("bo", "withdrawn", 2, text="Recalled.", time=MARCH)
DELETED = Review("bo", "cable/6m", 2, text="I take it back.", time=MARCH)
SPAM = Review("cy", "cable/6m", 5, text="Hidden with the spam button.", time=MARCH)
ERASED_ON_A_FAST_CLOCK = Review("bo", "relisted", 4, text="The old listing.", time=MARCH)
UNAVAILABLE = ["kettle-02", "never-reviewed"]
