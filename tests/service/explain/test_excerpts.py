import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rgnn.text.masking import masked
from rgnn.text.sentences import Passage
from rgnn_service.opinions.excerpts import MAX_EXCERPT, excerpt


def around_hinge(text):
    start = masked(text).index("hinge")
    return excerpt(Passage(masked(text)), start, start + len("hinge"))


@pytest.mark.parametrize("detail", ["secret.name@example.com", "+1 212 555 0123"])
def test_no_cut_leaves_part_of_a_contact_detail(detail):
    for shift in range(0, 2 * MAX_EXCERPT, 3):
        filler = "la " * (shift // 3)
        text = around_hinge(
            f"{'la ' * 90}{detail} {filler}hinge {filler}{detail} {'la ' * 90}"
        ).text
        assert set(text.replace("…", " ").split()) <= {"la", "hinge", "[e-mail]", "[phone]"}


def test_an_excerpt_is_the_sentence_around_the_word():
    found = around_hinge("It came late. Mr. Lee said the hinge costs 2.50 to mend! Never again.")
    assert found.text == "Mr. Lee said the hinge costs 2.50 to mend!"


def test_a_very_short_sentence_brings_the_next():
    assert around_hinge("Bad hinge. It broke. Avoid.").text == "Bad hinge. It broke."


@settings(derandomize=True, max_examples=150, deadline=None)
@given(*[st.lists(st.sampled_from(["la ", "x" * 70, ". ", ", ", "é", "!", " - ", "好"]))] * 2)
def test_an_excerpt_is_short_real_and_holds_its_word(before, after):
    written = f"{''.join(before * 4)} hinge {''.join(after * 4)}"
    text, start, end, _ = around_hinge(written)
    assert text[start:end] == "hinge"
    assert len(text) <= MAX_EXCERPT
    assert text.strip("…") in masked(written)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("It is not very durable", "not very durable"),
        ("🙂 Isn’t durable", "Isn’t durable"),
        ("So 'not durable'", "not durable"),
        ("Not " + "-" * 5_000 + " durable", "durable"),
    ],
    ids=["two words", "contraction", "quoted", "too far"],
)
def test_a_span_reaches_back_to_a_negator_that_an_excerpt_can_hold(
    recommender, reviewed, text, phrase
):
    [keyword] = recommender.item(reviewed((1, text))).keywords
    assert keyword.word == "not durable"
    assert keyword.quote.text[keyword.quote.start : keyword.quote.end] == phrase


@pytest.mark.parametrize(
    ("text", "part", "expected"),
    [
        ("Fine lid, but the hinge broke. Oh.", "the hinge broke", "…the hinge broke."),
        ("A poor hinge, but a fine lid.", "A poor hinge,", "A poor hinge…"),
        ("Nice (but a poor hinge) and fast.", "a poor hinge)", "…a poor hinge…"),
        ("A poor hinge (but a fine lid).", "A poor hinge (", "A poor hinge…"),
        ("Bad hinge! Fine lid.", "Bad hinge", "Bad hinge!"),
        (f"Fine, but a hinge{' la' * 99}.", f"a hinge{' la' * 99}", f"…a hinge{' la' * 50}…"),
    ],
    ids=["end", "start", "bracket", "opener", "short sentence", "long clause"],
)
def test_an_excerpt_keeps_within_a_clause_and_shows_what_it_leaves_out(text, part, expected):
    start, left = text.index("hinge"), text.index(part)
    assert excerpt(Passage(text), start, start + 5, (left, left + len(part))).text == expected
