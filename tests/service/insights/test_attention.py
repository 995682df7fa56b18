from rgnn.review import Review
from rgnn_service.insights.results import AspectComplaints, CriticisedItem
from tests.service.insights.test_rising import write


def saying(item, text, count):
    return [Review(f"{item}-{text}-{n}", item, 3, text=text) for n in range(count)]


def test_an_item_needs_attention_for_its_share_of_complaints_and_not_for_its_size(live):
    ugly, good = "The design is ugly.", "The design is great."
    for item in "best-seller", "lemon", "unlucky":
        live.update_item(item, categories=["Lamps"], title=item.title())
    write(live, saying("best-seller", good, 80) + saying("best-seller", ugly, 12))
    write(live, saying("lemon", ugly, 8) + saying("lemon", good, 1) + saying("unlucky", ugly, 2))

    found = live.insights(category="Lamps")
    assert found.attention == [CriticisedItem("lemon", 9, 1, 8, [AspectComplaints("design", 8)])]
    assert found.titles["lemon"] == "Lemon"
    assert live.insights(item="lemon").attention == []
