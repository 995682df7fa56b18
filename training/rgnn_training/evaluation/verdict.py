"""The figures, said plainly: is the model worth using on these reviews?"""

from collections.abc import Mapping
from typing import Literal

from rgnn.review import Side
from rgnn_training.evaluation.report import Comparison, Verdict

NAMES = {
    "mean": "the mean rating",
    "biases": "damped biases",
    "factorisation": "matrix factorisation",
    "tfidf": "TF-IDF",
    "frequency": "the most frequent words",
    "random": "random words",
    "popularity": "popularity",
    "ease": "EASE",
}
_WHERE = {"random": "on random splits", "streamed": "on the newest reviews, streamed"}


def verdict(
    splits: Mapping[str, Comparison],
    keywords: Mapping[Side, Mapping[str, float]],
    ranking: Mapping[str, float],
    ranking_by_time: Mapping[str, float],
) -> Verdict:
    """Judged against the best baseline of each split, and only by differences beyond chance."""
    sentences, better, worse, ahead = [], False, False, True
    for name in (name for name in _WHERE if name in splits):
        baseline = splits[name].best_baseline
        found = splits[name].against[baseline]
        better, worse = better or found.high < 1, worse or found.low > 1
        ahead = ahead and found.ratio < 1
        size = f"{abs(found.ratio - 1):.1%} {'below' if found.ratio < 1 else 'above'}"
        sure = "more than chance explains" if found.high < 1 or found.low > 1 else "within chance"
        sentences.append(f"Its MSE {_WHERE[name]} is {size} that of {NAMES[baseline]}, {sure}.")
    sentences += [_beside(f"Its {side} keywords", lifts) for side, lifts in keywords.items()]
    lists = {
        "Its recommendations": ranking,
        "Its recommendations on the time split": ranking_by_time,
    }
    sentences += [_beside(subject, scores) for subject, scores in lists.items() if scores]
    if not splits:
        opening = "There are too few reviews to judge its ratings."
        return Verdict(ratings=None, text=" ".join([opening, *sentences]))

    outcome: Literal["better", "same", "worse"] = (
        "worse" if worse else "better" if better and ahead else "same"
    )
    openings = {
        "better": "Worth using: it predicts ratings better than every baseline here.",
        "same": "Not worth using for ratings alone: a simple baseline predicts them as well here.",
        "worse": "Not worth using for ratings: a simple baseline predicts them better here.",
    }
    return Verdict(ratings=outcome, text=" ".join([openings[outcome], *sentences]))


def _beside(subject: str, scores: Mapping[str, float]) -> str:
    best = max((method for method in scores if method != "rgnn"), key=scores.__getitem__)
    if scores[best] <= 0:
        return f"{subject} cannot be judged on so little."
    return f"{subject} score {scores['rgnn'] / scores[best]:.2f} times as well as {NAMES[best]}."
