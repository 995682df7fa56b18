"""Learning which words praise and which blame.

No clause has a label, so each gets a guess from its review's stars and its plainest judgements.
A logistic regression then finds the other words that go with those guesses.
"""

import numpy as np
import scipy.sparse as sp
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from rgnn.arrays import Array
from rgnn.opinions.clauses import FUNCTION, bounds
from rgnn.opinions.polarity import listed_polarity
from rgnn.text.cues import STRONG, Cue
from rgnn_training.opinions.sample import SEVERAL, Sample

_ODDS_A_DEVIATION = 1.2  # These are log-odds for a rating one standard deviation from the mean.
_SMOOTHING = 2.0
_NEGLIGIBLE = 0.1


def learn_weights(sample: Sample) -> Array:
    """[terms, 2]: log-odds of praise, for each term when it is plain and when it is denied."""
    clauses, size = sample.clauses, 2 * len(sample.terms)
    listed = listed_polarity(clauses)
    is_settled = np.abs(clauses.tokens.column("polarity")[:, 0]) >= STRONG
    used = (
        clauses.has(Cue.KEYWORD)
        & ~clauses.has(FUNCTION | Cue.MIDDLING)
        & ~is_settled
        & ~clauses.unreal
    )
    used &= (sample.reviewers >= SEVERAL)[sample.term]
    if not used.any():
        return np.zeros((len(sample.terms), 2), np.float32)

    ratings = sample.ratings
    stars = ((ratings - ratings.mean()) / max(ratings.std(), 1e-9)).clip(-2, 2)
    review = clauses.tokens.review[bounds(clauses.clause)[:, 0]]
    said = np.bincount(clauses.clause, listed * is_settled).clip(-STRONG, STRONG)
    guess = 2 * expit(_ODDS_A_DEVIATION * stars[review] + said) - 1

    cells = clauses.clause[used], (2 * sample.term + clauses.denied)[used]
    x = sp.csr_matrix((np.ones(len(cells[0])), cells), (len(guess), size)).sign()
    rows = (x.getnnz(axis=1) > 0) & (guess != 0)
    x, praises, sureness = x[rows], guess[rows] > 0, np.abs(guess[rows])
    if praises.all() or not praises.any():
        return np.zeros((len(sample.terms), 2), np.float32)

    # Both tones weigh the same, so that a word that says nothing gets no weight.
    totals = np.bincount(praises, sureness)
    sureness *= totals.min() / totals[praises.astype(int)]
    # Scaling each word by its naive Bayes ratio keeps the fit from spreading over bystanders.
    counts = [x.T @ (sureness * side) + _SMOOTHING for side in (praises, ~praises)]
    ratio = np.abs(np.log(counts[0] / counts[1]))
    fit = LogisticRegression(solver="liblinear", random_state=0)
    fit.fit(x @ sp.diags(ratio), praises, sureness)
    weights: Array = (fit.coef_[0] * ratio).clip(-STRONG, STRONG).astype(np.float32)
    weights[np.abs(weights) < _NEGLIGIBLE] = 0
    return weights.reshape(-1, 2)
