from rgnn.review import Review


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


def test_a_doubted_compliment_is_not_a_keywords_quote(recommender, reviewed):
    doubt = (5, "Lovely, great, wonderful, but it did not seem to be quiet.")
    keywords = recommender.item(reviewed((4, "Quiet."), (5, "Quiet."), doubt), k=100).keywords
    assert [keyword.quote.text for keyword in keywords if keyword.word == "quiet"] == ["Quiet."]
