"""Reviews in other languages, imported into a shop that was trained on English."""

from pathlib import Path

import pytest

SAMPLES = Path(__file__).parent / "samples"


@pytest.mark.parametrize(
    ("lang", "holders", "absent"),
    [
        ("zh", {"电池": 4, "问题": 4, "包装": 2, "破损": 2}, "池有 有问 装破 有 了"),
        ("ru", {"ужасно": 1, "зависает": 1}, "всё это просто очень почему"),
        ("ko", {"배터리": 4}, "배터리가 배터리는 배터리를"),
        ("tr", {"iade": 3, "kumaşı": 3, "kalitesiz": 3}, "i̇ade kumaşi çünkü"),
        ("ar", {"لذيذ": 3, "الطعام": 3}, "لَذِيذٌ لذيــــذ جدا"),
    ],
)
def test_a_graph_has_each_real_word_once(recommender, lang, holders, absent):
    recommender.import_reviews(SAMPLES / f"words-{lang}.csv")
    nodes = {node.word: node.reviews for node in recommender.graph("item", f"w-{lang}").nodes}
    assert holders.items() <= nodes.items()
    assert nodes.keys().isdisjoint(absent.split())
    summary = recommender.item(f"w-{lang}", k=10)
    for opinion in (*summary.praise, *summary.complaints):
        assert set(opinion.word.split()).isdisjoint(absent.split())


def test_a_negated_word_gets_no_space_in_a_script_that_has_none(recommender, reviewed):
    item = reviewed((1, "这个锅不耐用"), (1, "真的不耐用"), lang="zh")
    assert "不耐用" in [
        keyword.word for keyword in recommender.explain("anybody", item).item_keywords
    ]
