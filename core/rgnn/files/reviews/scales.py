"""The scale that the ratings are on."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

from rgnn.files.options import ReadOptions
from rgnn.files.refusals import UnusableFileError
from rgnn.files.reviews.report import ReviewReport
from rgnn.scale import Scale

_TOPS = (5, 10, 20, 100)
_STRAY_SHARE = 0.1  # On a real scale, far more than this share lies above the next smaller one.
_RARE_SHARE = 0.02
_UNRATED_RATIO = 3
_TELLING_COUNT = 20


def choose_scale(files: Sequence[ReviewReport], options: ReadOptions) -> Scale:
    """The given scale, else the store's, else the inferred one. A file on another is refused."""
    names = ", ".join(file.name for file in files)
    tops = sorted({top for file in files for top in file.tops})
    if len(tops) > 1:
        problem = f"some ratings are out of {tops[0]:g} and some out of {tops[1]:g}"
        raise UnusableFileError(names, f"{problem}; convert them to one scale")
    if options.scale:
        if tops == [1] and options.scale.high != 1:
            raise UnusableFileError(names, f"its ratings are on 0-1, not on {options.scale}")
        return options.scale
    scale = options.known_scale or infer_scale(sum((f.ratings for f in files), Counter()), tops)
    if not scale:
        problem = "the ratings fit no usual scale; give it, as in --scale=-10..10"
        raise UnusableFileError(names, problem)
    for file in files:
        if _is_on_another_scale(file.ratings, file.tops, scale):
            own = infer_scale(file.ratings, file.tops) or "another scale"
            whose = "the store is" if options.known_scale else "the files together are"
            problem = f"its ratings look like {own}, but {whose} on {scale}; convert them"
            advice = "" if tops == [1] else f", or add --scale {scale} to take them as they are"
            raise UnusableFileError(file.name, problem + advice)
    return scale


@lru_cache(maxsize=1024)
def bucket(rating: float) -> float:
    """The rating to the nearest half if it is one, else the quarter between the two around it.

    That is all that inference needs, so counting ratings takes bounded memory.
    """
    doubled = 2 * min(max(rating, -1000), 1000)
    return doubled / 2 if doubled == int(doubled) else math.floor(doubled) / 2 + 0.25


def infer_scale(ratings: Counter[float], stated_tops: Collection[float] = ()) -> Scale | None:
    """The smallest usual, or stated, scale that holds all but stray ratings, if there is one."""

    def count(condition: Callable[[float], bool]) -> int:
        return sum(n for rating, n in ratings.items() if condition(rating))

    total = ratings.total()
    beyond_unit = count(lambda r: not 0 <= r <= 1)
    on_unit = _are_strays(beyond_unit, total) and count(lambda r: r < 1) > count(lambda r: r > 1)
    if 1 in stated_tops or (on_unit and not stated_tops):
        return Scale(0, 1)
    for top in stated_tops or _TOPS:
        if not _are_strays(sum(n for r, n in ratings.items() if not 0 <= r <= top), total):
            continue
        # Zeros mean "not rated" if they are few, or far outnumber the ones and twos.
        outnumber = ratings[0] > _UNRATED_RATIO * count(lambda r: 0 < r < 3)
        unrated = outnumber and (top == 5 or 2 * ratings[0] > total)
        zeros_are_meant = ratings[0] > max(1, _RARE_SHARE * total) and not unrated
        if top > 10 or zeros_are_meant or ratings[0.25] > 1:
            return Scale(0, top)
        halves, other_fractions = count(lambda r: r % 1 == 0.5), count(lambda r: r % 0.5 != 0)
        half_stars = top == 5 and not other_fractions and (halves > 1 or halves > 0.1 * total)
        return Scale(0.5 if half_stars or ratings[0.5] + ratings[0.75] > 1 else 1, top)
    return None


def _is_on_another_scale(
    ratings: Counter[float], stated_tops: Collection[float], scale: Scale
) -> bool:
    """Whether they say so, too many lie above the scale, or very many all lie in its lower half."""
    if stated_tops:
        return scale.high not in stated_tops
    total = ratings.total()
    above = sum(n for rating, n in ratings.items() if rating > bucket(scale.high))
    if above > max(1, _STRAY_SHARE * total):
        return True
    own = infer_scale(ratings)
    return total >= _TELLING_COUNT and own is not None and 2 * own.high <= scale.high


def _are_strays(count: int, total: int) -> bool:
    return not count or (count <= max(1, _STRAY_SHARE * total) and 2 * count < total)
