"""What reviewers praise and complain of, for a product page.

A mention is praise where a happy review has it in a cheerful clause, and a complaint where an
unhappy one has it in a gloomy clause. Every word of the window counts, not only the graph's: the
few complaints about a well-liked item rarely make it into the graph.
"""

from collections import Counter
from typing import Literal

import numpy as np

from rgnn.arrays import Array
from rgnn.text.words import CLAUSE_MARKS
from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.quotes import Quoter
from rgnn_service.explain.results import Opinion, Tone
from rgnn_service.explain.wordings import Wordings
from rgnn_service.opinions.quotes import Quote

_CANDIDATES_AN_OPINION = 12
_SAME_SENTENCE = 10  # Quotes share a sentence if so many characters around a word match.

_FIRM_PRAISE, _FIRM_COMPLAINT = 0.85, 0.3  # A milder review than these is half a voice.
_ENOUGH_VOICES = 2.0
_VOICES_OF_MOOD = 1.8  # One firm review is then enough for "broke", and not for "clamp".
_FLOOR = 0.05  # This keeps words that the model does not know.
_MIN_AGREEMENT = 0.5
_MIN_EXCESS = 2.5  # A rare tone counts if it is this much commoner among a word's reviews.
_MAX_RARITY = 3.0  # Rarer words are mostly names.
_PHRASE_BONUS = 1.5
_NOTABLE_SHARE = 0.15


def opinions(
    mentions: Mentions,
    wordings: Wordings,
    quoter: Quoter,
    tone: Literal["praise", "complaint"],
    k: int,
) -> tuple[Opinion, ...]:
    sign, voices = (1 if tone == "praise" else -1), _voices(mentions, tone)
    if not voices.any():
        return ()
    fitting = (sign * mentions.mood > -_FLOOR) & ~(mentions.doubted & (tone == "praise"))
    voiced = (fitting & (voices[mentions.review] > 0))[wordings.mention]
    scores, founded = _scores(mentions, wordings, voiced, voices, sign)
    found: list[Opinion] = []
    said: set[int] = set()
    for wording in np.lexsort((-scores, ~founded))[: k * _CANDIDATES_AN_OPINION].tolist():
        # With nothing well founded, a tone that many reviews share still gets one say.
        excused = not found and np.mean(voices > 0) >= _NOTABLE_SHARE
        if scores[wording] <= 0 or len(found) == k or not (founded[wording] or excused):
            break
        among = wordings.mention[voiced & (wordings.wording == wording)]
        size = 2 if wordings.is_phrase[wording] else 1
        lemmas = set(mentions.corpus.words[among[0] + 1 - size : among[0] + 1].tolist())
        if lemmas & said or _is_name(mentions, among):
            continue
        word = Counter(mentions.written[m] for m in among.tolist()).most_common(1)[0][0]
        is_pair = size == 2 or bool(mentions.negated[among[0]])
        reviews, rating = mentions.holders(among)
        quote = quoter.best(among, word, tone, rating, with_previous=is_pair)
        if quote and _adds_to(found, quote):
            shown = word
            if is_pair:  # Both halves are spelled as the same reviews have them, so they agree.
                alike = [mentions.written[m] == word for m in among.tolist()]
                shown = mentions.after_previous(among[alike], word)
            found.append(Opinion(shown, reviews, rating, quote))
            said |= lemmas
    return tuple(found)


def _voices(mentions: Mentions, tone: Tone) -> Array:
    """[reviews]: how much each review counts for this tone."""
    ratings, scale = mentions.ratings, mentions.model.scale
    shares = scale.share(ratings)
    if tone == "praise":
        sided, firm = ratings >= mentions.liked_from, shares >= _FIRM_PRAISE
    else:
        sided, firm = ratings <= mentions.disliked_up_to, shares <= _FIRM_COMPLAINT
    return np.asarray(sided * np.where(firm, 1, 0.5))


def _scores(
    mentions: Mentions, wordings: Wordings, voiced: Array, voices: Array, sign: int
) -> tuple[Array, Array]:
    """[wordings]: how well each sums up one tone's reviews, and whether enough of them say it."""
    size, count = len(wordings.is_phrase), len(voices)
    held = wordings.wording * count + mentions.review[wordings.mention]
    holders = np.bincount(np.unique(held) // count, minlength=size)
    wording, review = np.divmod(np.unique(held[voiced]), count)
    speakers, support = (
        np.bincount(wording, minlength=size),
        np.bincount(wording, voices[review], size),
    )
    share = np.count_nonzero(voices) / count
    sentiment = np.minimum(sign * wordings.sentiment, 1)

    agreed = speakers >= holders * min(_MIN_AGREEMENT, _MIN_EXCESS * share)
    fit = agreed & (support >= 1) & ((speakers > 1) | ~wordings.is_phrase)
    sided = voices[mentions.review[wordings.mention]] > 0
    moods = np.bincount(wordings.wording, sign * mentions.mood[wordings.mention] * sided, size)
    mood = moods / np.maximum(np.bincount(wordings.wording, sided, size), 1)
    contrast = np.maximum(speakers / (holders + 2) - share, 0)
    telling = np.maximum(sentiment + contrast / 3 + _FLOOR, 0) * np.maximum(mood + _FLOOR, 0)
    rarity = np.sqrt(np.minimum(wordings.rarity, _MAX_RARITY))
    scores = fit * support**0.8 * telling * rarity * np.where(wordings.is_phrase, _PHRASE_BONUS, 1)
    evidence = support + _VOICES_OF_MOOD * np.minimum(sentiment, mood)
    return scores, (scores > 0) & (evidence >= _ENOUGH_VOICES)


def _is_name(mentions: Mentions, among: Array) -> bool:
    """Reviewers give it a capital in mid-sentence. German does so for any noun."""
    firsts = among[np.unique(mentions.review[among], return_index=True)[1]].tolist()
    capitals = 0
    for mention in firsts:
        analysis = mentions.window.analyses[mentions.review[mention]]
        passage, start, _ = mentions.place(mention)
        if analysis.lang != "de" and passage is analysis.text and passage.text[start].isupper():
            before = passage.text[max(start - 2, 0) : start]
            capitals += before[:1].isalnum() and before[1:] == " "
    return capitals > 1 and 3 * capitals > len(firsts)


def _adds_to(found: list[Opinion], quote: Quote) -> bool:
    """It is in no earlier quote's sentence, and is no phrase that spans two clauses."""
    marked = quote.text[quote.start : quote.end]
    around = quote.text[max(quote.start - _SAME_SENTENCE, 0) : quote.end + _SAME_SENTENCE]
    repeated = any(around.strip("…") in earlier.quote.text for earlier in found)
    return not repeated and set(marked).isdisjoint(f"{CLAUSE_MARKS}/")
