import pytest

from rgnn.review import Review


def words(opinions):
    return [opinion.word for opinion in opinions]


def test_praise_comes_from_happy_reviews_and_complaints_from_unhappy_ones(recommender, reviewed):
    item = reviewed(
        (5, "It is wonderfully quiet in the morning."),
        (5, "So quiet that the baby sleeps on."),
        (5, "I love how quiet it is."),
        (4, "Good, though the cord is short."),
        (4, "The cord could be longer."),
        (1, "Unfortunately the flimsy hinge cracked within a week."),
        (2, "Unfortunately it has a flimsy hinge."),
    )
    summary = recommender.item(item)
    assert (summary.reviews, summary.rating) == (7, pytest.approx(26 / 7))
    assert words(summary.praise)[0] == "quiet"
    assert words(summary.complaints)[0] == "flimsy hinge"
    assert not {"cord", "unfortunately"} & set(words(summary.complaints))
    complaint = summary.complaints[0]
    assert (complaint.reviews, complaint.rating) == (2, 1.5)
    assert complaint.quote.text[complaint.quote.start : complaint.quote.end] == "flimsy hinge"


def test_four_star_reviews_make_no_complaints(recommender, reviewed):
    item = reviewed(*[(5, "Sturdy and quiet.")] * 5, *[(4, "A flimsy, loud lid.")] * 3)
    assert recommender.item(item).complaints == ()


def test_a_word_can_be_praise_while_its_negation_is_a_complaint(recommender, reviewed):
    summary = recommender.item(reviewed(*[(5, "Very durable."), (1, "It is not durable.")] * 3))
    assert (words(summary.praise), words(summary.complaints)) == (["durable"], ["not durable"])


def test_complaints_need_no_word_that_training_saw(recommender, reviewed):
    summary = recommender.item(reviewed(*[(1, "The clamp snapped.")] * 5))
    assert (summary.praise, words(summary.complaints)) == ((), ["clamp snapped"])


def test_names_are_not_opinions(recommender, reviewed):
    item = reviewed(*[(5, "A lovely Zorblax. Quiet too.")] * 3)
    assert words(recommender.item(item).praise) == ["quiet"]


def test_opinions_are_given_only_with_a_quote_in_the_language(recommender, reviewed):
    reviewed(*[(5, "Very quiet.")] * 3)
    item = reviewed(*[(5, "Muy silencioso.")] * 3, lang="es")
    assert words(recommender.item(item, lang="es").praise) == ["silencioso"]
    assert recommender.item(item, lang="fr").praise == ()


def test_count_and_mean_reach_beyond_the_window(recommender, reviewed):
    window = recommender.model().window
    item = reviewed(*[(5, "")] * window)
    recommender.add_reviews([Review(f"other-{n}", item, 1) for n in range(window)])
    summary = recommender.item(item)
    assert (summary.reviews, summary.rating, summary.reviews_read) == (2 * window, 3, window)


def test_availability_shows_at_once(recommender, reviewed):
    item = reviewed((5, "Quiet."))
    assert recommender.item(item).available
    recommender.set_available({item: False})
    assert not recommender.item(item).available


def test_the_graph_has_the_papers_edges_and_marks_its_words(recommender, reviewed):
    text = "My son likes this beautiful looking football"
    graph = recommender.graph("item", reviewed((5, text)))
    named = [node.word for node in graph.nodes]
    edges = {kind: set() for kind in ("forward", "backward", "self")}
    for edge in graph.edges:
        edges[edge.type].add((named[edge.source], named[edge.target]))

    assert edges["forward"] == {
        ("son", "likes"),
        ("likes", "beautiful"),
        ("beautiful", "looking"),
        ("beautiful", "football"),
        ("looking", "football"),
    }
    assert edges["backward"] == {(b, a) for a, b in edges["forward"]}
    assert edges["self"] == {(word, word) for word in named}
    assert [n.score for n in graph.nodes] == sorted((n.score for n in graph.nodes), reverse=True)
    assert [sum(n.layer >= depth for n in graph.nodes) for depth in (0, 1, 2)] == [5, 3, 2]
    spans = graph.recent[0].text.spans
    assert [text[s.start : s.end] for s in spans] == [named[s.node] for s in spans]
    assert len(spans) == 5


def test_a_doubted_compliment_is_not_quoted_as_praise(recommender, reviewed):
    doubt = (5, "Lovely, great, wonderful, but it did not seem to be quiet.")
    summary = recommender.item(reviewed((4, "Quiet."), (5, "Quiet."), (5, "Quiet."), doubt))
    [quiet] = [opinion for opinion in summary.praise if opinion.word == "quiet"]
    assert (quiet.reviews, quiet.quote.text) == (3, "Quiet.")
