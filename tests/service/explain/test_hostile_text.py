"""Texts that are made to leak or to stall. `benchmarks/hostile_text.py` times the same ones."""

from dataclasses import asdict

import pytest

from rgnn.review import Review
from rgnn.text import masking
from rgnn.text.batch import MAX_WORDS_A_REVIEW
from rgnn.text.masking import MAX_READ, masked
from rgnn_service.opinions.excerpts import MAX_EXCERPT, excerpt
from tests.core.text.hostile import repeated, units

DETAILS = "Ask dana84 at gmail.com, @kowalczyk_d, bit.ly/3xAb or (212) 555-0123 about the hinge."


def answers(recommender, item):
    return [
        recommender.explain("shopper-001", item, k=100),
        recommender.item(item, k=100),
        recommender.graph("item", item),
    ]


def test_no_answer_holds_a_part_of_a_contact_detail_and_the_store_holds_them_all(
    recommender, reviewed
):
    item = reviewed(*[(1 + n % 5, DETAILS) for n in range(6)])
    explanation, summary, graph = found = answers(recommender, item)
    found.append(recommender.rank([item]))
    shown = " ".join(str(value) for x in found for value in asdict(x).values()).lower()
    for part in ("dana84", "gmail", "kowalczyk", "3xab", "bit.ly", "555-0123"):
        assert part not in shown
    assert {node.word for node in graph.nodes} == {"ask", "hinge"}
    assert {k.word for k in (*explanation.item_keywords, *summary.keywords)} == {"ask", "hinge"}
    [history] = recommender.store.reviews.histories([("item", item)], 10)
    assert {review.text for review in history.reviews} == {DETAILS}


def test_a_review_is_masked_once_for_its_write_and_every_answer(recommender, reviewed, monkeypatch):
    read, fold = [], masking.fold
    monkeypatch.setattr(masking, "fold", lambda text: read.append(text) or fold(text))
    texts = [repeated(f"Hinge {n} broke. ", "a'", "@") for n in range(12)]
    item = reviewed(*[(1, text) for text in texts])
    answers(recommender, item)
    searched = [text for text in read if text.startswith("Hinge")]
    assert len(searched) == len(texts)
    assert max(map(len, searched)) < 1.1 * MAX_READ


@pytest.mark.parametrize("seed", range(3))
def test_a_detail_is_masked_and_a_word_is_quoted_whatever_follows_them(recommender, seed):
    analyse = recommender.model().analyser
    for kind in units(60, seed):
        text = f"Lid: dana84@example.com and {repeated(*kind, 15_000)}"
        analysis = analyse(Review("u", "i", 5, text=text))
        assert analysis.text.text.startswith("Lid: [e-mail] and")
        assert len(analysis.text.text) <= 2 * MAX_READ  # A mask may be longer than its detail.
        for k in {word: k for k, word in enumerate(analysis.words)}.values():
            passage, start, end = analysis.place(k)
            found = excerpt(passage, start, end)
            assert len(found.text) <= MAX_EXCERPT
            assert found.text[found.start : found.end] == passage.text[start:end]


def test_a_graph_marks_no_more_words_than_were_read(recommender, reviewed):
    [review] = recommender.graph("item", reviewed((5, "lid " * 20_000))).recent
    assert len(review.text.spans) == MAX_WORDS_A_REVIEW


def test_an_address_is_found_after_any_amount_of_its_own_alphabet():
    assert masked("a'" * 5_900 + " dana84@example.com").endswith("a' [e-mail]")
