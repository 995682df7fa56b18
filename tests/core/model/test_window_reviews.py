"""A packed keyword is found in its review where the analysis has it."""

from rgnn.model.runtime import Model
from rgnn.review import Review

AWKWARD = [
    ("Lid, LID", "The lid and the eyelid: lids, lid-less, (lid), the lid's lid_lid."),
    ("", "I don't mind; not bad, but it isn't great. Mail great@example.com or email me."),
    ("İyi", "İİİ strap, strap, ｓｔｒａｐ and Strap"),
    ("电池", "电池很好，电池不错。"),
]


def test_a_search_finds_each_keyword_where_the_analysis_does(trained, shop):
    model = Model(trained.bundle)
    awkward = [Review(f"u{n}", "i", 3, *texts) for n, texts in enumerate(AWKWARD)]
    reviews = [*awkward, *shop[:30]]
    window = model.encode("item", reviews).reviews
    analyses = list(map(model.analyses, reviews))
    model.analyses.clear()
    for k, analysis in enumerate(analyses):
        for n in range(len(analysis.words)):
            assert window.place(k, window.packed.starts[k] + n) == analysis.place(n)
    assert sum(review in model.analyses for review in reviews) < len(reviews) / 2
