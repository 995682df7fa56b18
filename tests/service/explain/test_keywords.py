import numpy as np
import orjson
import pytest

from rgnn.errors import InvalidInputError
from rgnn.review import Review, newest_first
from rgnn_service.errors import NoModelError
from rgnn_service.explain import Question
from rgnn_service.models import publishing
from rgnn_service.models.stamped_cache import StampedCache
from rgnn_service.recommender import Recommender


def keywords_of(recommender, item, **options):
    found = recommender.explain("anybody", item, k=100, **options).item_keywords
    return {keyword.word: keyword for keyword in found}


def marked(quote):
    return quote.text[quote.start : quote.end]


@pytest.mark.parametrize("side", ["user", "item"])
def test_keywords_are_the_encoders_first_layer_scores_in_order(recommender, shop, side):
    for review in shop[::400]:
        history = newest_first(r for r in shop if r.owner(side) == review.owner(side))
        encoding = recommender.model().encode(side, history).encoding
        scores, layers, nodes = (
            encoding.encoded.scores,
            encoding.encoded.layers,
            encoding.graphs.nodes,
        )
        best = [n for n in np.argsort(-scores, kind="stable") if not nodes["negator"][n]][:10]

        found = getattr(recommender.explain(review.user, review.item), f"{side}_keywords")

        assert [k.word.split()[-1] for k in found] == encoding.words[best].tolist()
        assert [k.score for k in found] == scores[best].tolist()
        assert [k.layer for k in found] == layers[best].tolist()


def test_an_explanation_holds_the_prediction_and_parts_that_sum_to_it(recommender, shop):
    user, item = shop[0].user, shop[1].item
    explanation, prediction = recommender.explain(user, item), recommender.predict(user, item)
    for field in ("user", "item", "rating", "model", "user_reviews", "item_reviews"):
        assert getattr(explanation, field) == getattr(prediction, field)
    assert sum(explanation.parts.values()) == pytest.approx(prediction.rating)


def test_every_quote_is_real_and_marks_its_word(recommender, shop):
    item = shop[0].item
    texts = [text for r in shop if r.item == item for text in (r.title, r.text)]
    keywords = keywords_of(recommender, item)
    assert len(keywords) > 50
    for word, keyword in keywords.items():
        assert any(keyword.quote.text.strip("…") in text for text in texts)
        assert marked(keyword.quote).lower().split()[-1] == word.split()[-1]


def test_a_keyword_counts_its_reviews_and_quotes_one_that_fits_its_tone(recommender, reviewed):
    item = reviewed(
        (3.5, "The clamp is adequate for the money, and the spout pours neatly."),
        (1, "The clamp snapped on the first day, clamp and all."),
        (2, "My clamp lasted for about a week."),
        (5, "This spout is a joy to pour from."),
    )
    clamp, spout = (keywords_of(recommender, item)[word] for word in ("clamp", "spout"))
    assert (clamp.reviews, clamp.tone) == (3, "complaint")
    assert (clamp.quote.id, clamp.quote.rating) in [("en1", 1), ("en2", 2)]
    assert clamp.rating == pytest.approx(6.5 / 3)
    assert (spout.reviews, spout.rating, spout.tone, spout.quote.rating) == (2, 4.25, "praise", 5)


@pytest.mark.parametrize(
    ("lang", "texts", "forms"),
    [
        ("en", ["The string broke.", "Strings ring."], {"string", "strings"}),
        ("en", ["A box came.", "Two boxes came."], {"box", "boxes"}),
        ("es", ["Una canción bonita.", "Dos canciones bonitas."], {"canción", "canciones"}),
    ],
)
def test_a_plural_and_its_singular_are_one_keyword(recommender, reviewed, lang, texts, forms):
    item = reviewed(*((5, text) for text in texts), lang=lang)
    [merged] = [k for word, k in keywords_of(recommender, item).items() if word in forms]
    assert merged.reviews == 2
    assert merged.score == max(
        n.score for n in recommender.graph("item", item).nodes if n.word in forms
    )


def test_spanish_keywords_are_content_words_with_their_accents(recommender, reviewed):
    item = reviewed(
        (5, "Sin embargo, aqui la pelicula es tambien asi de bonita; la pelicula, aunque lenta."),
        (5, "Así es ésta: una película lenta, casi bonita."),
        lang="es",
    )
    keywords = keywords_of(recommender, item)
    assert set(keywords) == {"película", "bonita", "lenta"}
    assert keywords["película"].reviews == 2


def test_one_languages_grammar_is_anothers_keyword(recommender, reviewed):
    reviewed((5, "Una guitarra bonita."), lang="es")
    assert "solo" in keywords_of(recommender, reviewed((5, "It shines in a solo.")))


def test_filler_and_bare_praise_are_keywords_but_no_match(recommender, reviewed):
    item = reviewed((5, "Honestly great, with a sturdy housing."))
    explanation = recommender.explain("anybody", item)
    assert {"honestly", "great"} <= {keyword.word for keyword in explanation.item_keywords}
    assert [match.word for match in explanation.matches] == ["housing"]


def test_a_language_stated_by_its_name_is_found_by_its_code(recommender, reviewed):
    text = "La tetera es muy bonita y calienta el agua en un momento, sin hacer ruido."
    item = reviewed((5, text), lang="Spanish")
    assert keywords_of(recommender, item, lang="es")["tetera"].quote.lang == "es"


def test_a_negator_is_shown_with_its_word_and_never_alone(recommender, reviewed):
    item = reviewed(
        (1, "Sadly it is not durable in the least. No."),
        (2, "It isn't very durable, but there were no leaks."),
        (5, "Durable, and not only quiet. Quiet!"),
    )
    keywords = keywords_of(recommender, item)
    assert {"not durable", "no leaks", "quiet"} <= set(keywords)
    assert not {"not", "no", "durable"} & set(keywords)
    assert (keywords["not durable"].reviews, keywords["not durable"].rating) == (2, 1.5)
    assert marked(keywords["not durable"].quote) in ("not durable", "isn't very durable")


def test_answers_name_no_author_and_hold_no_contact_details(recommender, reviewed):
    item = reviewed(*[(1, "Flimsy hinge, mail zoe.private@example.com or 212-555-0123 now")] * 2)
    views = (
        recommender.explain("anybody", item),
        recommender.item(item),
        recommender.graph("item", item),
        recommender.reviews(item),
    )
    for view in views:
        # The version holds the time of training, whose digits can pass for the phone number's.
        answer = orjson.dumps(view).decode().replace(view.model, "")
        assert "hinge" in answer
        assert ("mail [e-mail] or [phone] now" in answer) == (view in views[2:])
        for secret in ("author-", "private", "example", "555-"):
            assert secret not in answer


def test_quotes_follow_the_language(recommender, reviewed):
    reviewed((5, "The motor is strong."))
    item = reviewed((5, "El motor es muy potente."), lang="es")
    spanish = keywords_of(recommender, item, lang="es-MX")
    assert spanish["motor"].quote.text == "El motor es muy potente."
    assert spanish["strong"].quote is None
    assert keywords_of(recommender, item, lang="EN")["motor"].quote.text == "The motor is strong."


def test_unknown_ids_and_reviews_without_text_have_no_words(recommender, reviewed):
    for item in ("unheard of", reviewed((5, ""), (1, "it is"))):
        found = recommender.explain("nobody", item)
        assert found.user_keywords == found.item_keywords == found.matches == ()
        assert (found.text_effect, found.text_matters) == (0, False)
        assert recommender.item(item).praise == recommender.graph("item", item).nodes == ()


def test_a_warm_answer_reads_no_reviews(recommender, shop, monkeypatch):
    questions = [Question(r.user, r.item) for r in shop[:3]]
    first = recommender.explain_many(questions)
    monkeypatch.setattr(recommender.store.reviews, "outlines", None)
    assert recommender.explain_many(questions) == first


def test_another_replicas_writes_and_deletions_show_at_once(location, trained):
    def answers():
        views = reader.explain("ann", "pot"), reader.item("pot"), reader.graph("user", "ann")
        views += (reader.reviews("pot"),)
        return [orjson.dumps(view).decode() for view in views]

    with Recommender(location) as writer, Recommender(location) as reader:
        writer.add_review(Review("bob", "pot", 4, text="A fine lid."))
        with pytest.raises(NoModelError):
            reader.explain("ann", "pot")
        publishing.publish(writer.store, trained)
        for word, take_back in [
            ("hinge", lambda: writer.add_review(Review("ann", "pot", 2, text="Edited."))),
            ("dial", lambda: writer.delete_review("ann", "pot")),
            ("motor", lambda: writer.delete_user("ann")),
            ("housing", lambda: writer.delete_item("pot")),
        ]:
            writer.add_review(Review("ann", "pot", 1, text=f"The {word} is flimsy."))
            assert all(word in answer for answer in answers())
            take_back()
            assert not any(word in answer for answer in answers())


def test_the_cache_drops_the_least_recently_used_past_its_size():
    cache, stamp = StampedCache(max_bytes=25), ("v1", 1)
    cache.put("a", stamp, "A", 10)
    cache.put("b", stamp, "B", 10)
    cache.get("a", stamp)
    cache.put("c", stamp, "C", 10)
    assert [cache.get(key, stamp) for key in "abc"] == ["A", None, "C"]
    assert cache.get("a", ("v2", 1)) is cache.get("c", ("v1", 2)) is None


@pytest.mark.parametrize(
    ("field", "ask"),
    [
        ("user", lambda r: r.explain("", "pot")),
        ("k", lambda r: r.explain("ann", "pot", k=101)),
        ("k", lambda r: r.item("pot", k=0)),
        ("lang", lambda r: r.explain("ann", "pot", lang="Spanish")),
        ("recent", lambda r: r.graph("item", "pot", recent=51)),
    ],
)
def test_a_bad_question_names_its_field(recommender, field, ask):
    with pytest.raises(InvalidInputError) as refusal:
        ask(recommender)
    assert refusal.value.field == field
