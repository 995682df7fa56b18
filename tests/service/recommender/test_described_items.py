"""An item's catalogue entry reaches its profile at once, under a model that never saw it."""

import numpy as np
import pytest

from rgnn.model.runtime import Window
from rgnn.review import Review
from rgnn_service.models.publishing import publish
from tests.service.recommender.models import variant


def profile(recommender, item):
    return recommender.lookup(items=[item]).items[0]


def test_a_description_gives_a_new_item_a_topic_and_a_personal_rating(live, few):
    user, cold = few[0].user, live.model().cold("item")
    unknown = live.predict(user, "new").rating
    live.update_item("new", description="A quiet kettle that boils water fast")
    kettle = profile(live, "new")
    assert kettle.reviews == 0
    assert live.predict(user, "new").rating != pytest.approx(unknown, abs=1e-4)

    explanation = live.explain(user, "new")
    assert sum(explanation.parts.values()) == pytest.approx(live.predict(user, "new").rating)
    assert explanation.parts["taste"] != 0
    assert (explanation.item_reviews, explanation.matches, explanation.text_effect) == (0, (), 0)

    live.update_item("new", description="A blender that makes smoothies")
    assert not np.allclose(profile(live, "new").topic, kettle.topic, atol=0.01)
    live.update_item("new", description=None)
    assert profile(live, "new") == cold


def test_publishing_and_writing_read_entries_alike(live, few, trained):
    items = ["new", few[0].item]
    bare = profile(live, items[1]).topic
    for item in items:
        live.update_item(item, title="Quiet toaster", description="It browns <b>bread</b>")
    written = [profile(live, item).topic for item in items]
    assert not np.allclose(written[1], bare, atol=1e-3)
    publish(live.store, variant(trained, "second"))
    _, cached = live.store.profiles.get("second", [("item", item) for item in items])
    assert all(blob for _, _, blob in cached)
    np.testing.assert_allclose([profile(live, item).topic for item in items], written, atol=1e-5)


def test_an_entrys_topic_gives_way_to_the_reviews(live):
    model, entry = live.model(), live.update_item("new", title="Kettle")
    reviews = [Review(f"u{k}", "new", 4, text="The blender makes smoothies") for k in range(100)]

    def topic(count, entry):
        window = Window(reviews[:count], [None] * count, count, entry=entry)
        return model.rebuild("item", [window])[0].topic

    gaps = [np.linalg.norm(topic(count, entry) - topic(count, None)) for count in (1, 10, 100)]
    assert gaps[0] > 2 * gaps[1] > 10 * gaps[2] > 0
