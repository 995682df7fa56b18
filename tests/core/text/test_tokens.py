import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rgnn.model.config import GraphConfig
from rgnn.review import Review
from rgnn.text.clean import plain, split_words
from rgnn.text.tokens import MAX_KEYWORDS, RememberingTokenizer, Tokenizer
from rgnn_training.data.languages import shop_languages, stop_words

tokenize = Tokenizer(stop_words(), ("en", "es"), GraphConfig())


def review(text, **fields):
    return Review("u", "i", 5, text=text, **fields)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Good, great, the best: it works!", ["good", "great", "best", "works"]),
        ("The war made them die", ["war", "die"]),
        ("It doesn’t hum and I can't complain", ["not", "hum", "not", "complain"]),
        ("Loud<br />hum &amp; a &quot;buzz&quot; &amp;lt;br&amp;gt;", ["loud", "hum", "buzz"]),
        ("Write to ann.lee@mail.example or https://shop.example/x?y=1", ["write"]),
        ("An SM57 for 99 dollars", ["sm57", "dollars"]),
        ("Una peli\u0301cula para niños que emociona mucho", ["película", "niños", "emociona"]),
        ("que buena", ["buena"]),
        ("Die Saiten sind nicht gut und das war teuer", ["saiten", "nicht", "gut", "teuer"]),
        ("音质很好", ["音质", "质很", "很好"]),
        ("\x01\x7f\ufffe broken \U000e0001", ["broken"]),
        ("Thin body, thick head", ["thin", "body", "thick", "head"]),
        ("It didn\x92t hum", ["not", "hum"]),
        ("soft\u00adware", ["software"]),
        pytest.param("Nice &#" + "1" * 5_000 + " &amp;#" + "1" * 5_000, ["nice"], id="entity"),
        ("Ring SN2125550123", ["ring"]),
        ("", []),
    ],
)
def test_keywords(text, words):
    assert tokenize(review(text)).words == words


def test_a_stated_language_beats_detection():
    assert tokenize(review("die war", lang="de-AT")).words == []
    assert tokenize(review("die war", lang="EN_us")).words == ["die", "war"]


def test_a_plural_shares_its_singulars_key_but_a_word_in_s_does_not():
    string, strings, bass, bas = tokenize(review("string strings bass bas")).keywords["key"]
    assert string == strings
    assert bass != bas


def test_a_negator_reaches_the_next_keyword_of_its_clause_alone():
    tokens = tokenize(review("Not very durable strings. No, lovely tone."))
    assert [
        w for w, negated in zip(tokens.words, tokens.keywords["negated"], strict=True) if negated
    ] == ["durable"]


def test_a_very_long_review_is_read_up_to_the_limit():
    assert len(tokenize(review("loud hum " * 10_000)).words) == MAX_KEYWORDS


def test_piled_up_accents_are_cut_before_they_are_normalised():
    assert len(plain("a" + "\u0301" * 40_000 + "\u0316" * 40_000)) <= 31


def test_remembered_tokens_follow_an_edit():
    remembering = RememberingTokenizer(tokenize)
    first = remembering(review("loud"))
    assert remembering(review("loud")) is first
    assert remembering(review("", title="loud")).keywords["in_title"].all()
    assert remembering(review("quiet")).words == ["quiet"]


def test_the_shops_languages_come_commonest_first():
    spanish = review("Una película para niños que emociona mucho a toda la familia")
    english = review("These strings keep their bright tone for many weeks")
    assert shop_languages([spanish, english, spanish]) == ["es", "en"]
    assert shop_languages([review("")]) == ["en"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_text_is_cut_as_any_other(text):
    assert [*split_words(text), "é"] == split_words(f"{text} é")
