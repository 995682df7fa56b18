import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rgnn.text.masking import masked
from rgnn_service.explain.passages import MAX_EXCERPT, Passage
from rgnn_service.explain.plurals import singulars


def shown(text):
    return Passage(masked(text))


@pytest.mark.parametrize("detail", ["secret.name@example.com", "+1 212 555 0123"])
def test_no_cut_leaves_part_of_a_contact_detail(detail):
    for shift in range(0, 2 * MAX_EXCERPT, 3):
        filler = "la " * (shift // 3)
        passage = shown(f"{'la ' * 90}{detail} {filler}hinge {filler}{detail} {'la ' * 90}")
        text = passage.excerpt(*next(passage.find("hinge"))).text
        assert set(text.replace("…", " ").split()) <= {"la", "hinge", "[e-mail]", "[phone]"}


def test_a_word_is_not_found_inside_another_or_inside_a_mask():
    passage = shown("Phone it: headphones, 212-555-0123, phoned, the phone's case")
    assert [passage.text[a:b] for a, b in passage.find("phone")] == ["Phone", "phone"]


@pytest.mark.parametrize(
    ("text", "word", "written"),
    [
        ("🙂 İSTANBUL is LOVELY", "lovely", "LOVELY"),
        ("İstanbul güzel", "İstanbul".lower(), "İstanbul"),
        ("Una cancio\u0301n", "canción", "canción"),
        ("这个水壶质量很好", "质量", "质量"),
    ],
)
def test_offsets_hold_in_any_script(text, word, written):
    passage = shown(text)
    excerpt = passage.excerpt(*next(passage.find(word)))
    assert excerpt.text[excerpt.start : excerpt.end] == written


def test_an_excerpt_is_the_sentence_around_the_word():
    passage = shown("It came late. Mr. Lee said the hinge costs 2.50 to mend! Never again.")
    excerpt = passage.excerpt(*next(passage.find("hinge")))
    assert excerpt.text == "Mr. Lee said the hinge costs 2.50 to mend!"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(*[st.lists(st.sampled_from(["la ", "x" * 70, ". ", ", ", "é", "!", " - ", "好"]))] * 2)
def test_an_excerpt_is_short_real_and_holds_its_word(before, after):
    passage = shown(f"{''.join(before * 4)} hinge {''.join(after * 4)}")
    text, start, end, _ = passage.excerpt(*next(passage.find("hinge")))
    assert text[start:end] == "hinge"
    assert len(text) <= MAX_EXCERPT
    assert text.strip("…") in passage.text


@pytest.mark.parametrize(
    ("lang", "plural", "singular"),
    [
        ("en", "boxes", "box"),
        ("en", "batteries", "battery"),
        ("en", "knives", "knife"),
        ("es", "canciones", "cancion"),
        ("es", "actrices", "actriz"),
        ("fr", "journaux", "journal"),
        ("pt", "canções", "canc\u0327ao"),
        ("de", "saiten", "saite"),
    ],
)
def test_plurals_find_their_singulars(lang, plural, singular):
    assert singular in singulars(plural, lang)


@pytest.mark.parametrize(("word", "other"), [("tones", "ton"), ("news", "new"), ("wines", "win")])
def test_lookalikes_are_not_plurals(word, other):
    assert other not in singulars(word, "en")


@pytest.mark.parametrize(
    ("text", "words_back", "phrase"),
    [
        ("It is not very durable", 2, "not very durable"),
        ("Isn’t durable", 1, "Isn’t durable"),
        ("So 'not durable'", 1, "not durable"),
        ("Not " + "-" * 5_000 + " durable", 1, "durable"),
    ],
    ids=["two words", "contraction", "quoted", "too far"],
)
def test_a_span_reaches_back_to_a_negator_that_an_excerpt_can_hold(text, words_back, phrase):
    passage = shown(text)
    start, end = next(passage.find("durable"))
    assert passage.text[passage.phrase_start(start, end, words_back) : end] == phrase
