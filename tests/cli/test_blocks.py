from rgnn.review import Review
from rgnn_service.recommender import Recommender


def test_blocks_are_made_listed_and_lifted(rgnn):
    with Recommender() as recommender:
        recommender.add_review(Review("ann\x1b", "kettle", 1))
    assert rgnn("blocks").out == "Nothing is blocked\n"
    assert rgnn("block", "Dana Kowalczyk").out == "Blocked\n"
    assert rgnn("block", "dana kowalczyk").out == "It was already blocked\n"
    assert rgnn("block", "--review", "ann\x1b", "kettle").status == 0
    assert rgnn("blocks").out == "word    dana kowalczyk\nreview  ann\\x1b  kettle\n"
    assert rgnn("unblock", "--review", "ann\x1b", "kettle").out == "Unblocked\n"
    assert rgnn("blocks", "--json").json() == {"words": ["dana kowalczyk"], "reviews": []}
    assert "no such block" in rgnn("unblock", "dana").out
    assert rgnn("block").status == rgnn("block", "a", "--review", "b", "c").status == 2
    assert "has no review" in rgnn("block", "--review", "bo", "kettle").err
