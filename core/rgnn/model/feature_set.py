"""The names of what a model is fed. Each bundle declares the ones that it was trained on.

A name keeps its meaning for good. To add or change a feature, append a column under a new name:
an older bundle is then still fed its own columns, in its own order.
"""

from typing import Literal

from rgnn.errors import BundleError
from rgnn.model.config import Frozen


class FeatureSet(Frozen):
    text: int  # the version of text handling
    nodes: tuple[str, ...]  # columns of `node_features`
    summaries: tuple[str, ...]  # columns of `summarise`
    leanings: tuple[str, ...]  # columns of `leanings`
    ranking: tuple[str, ...]  # the signals that the ranking's weights belong to

    def columns(self, kind: Literal["nodes", "summaries", "leanings"]) -> list[int]:
        """Where these features stand among the columns that this release computes."""
        return [getattr(CURRENT, kind).index(name) for name in getattr(self, kind)]

    def check(self) -> None:
        """Refuse what this release can neither compute nor stand in for."""
        unknown = [f"text handling {self.text}"] if self.text > CURRENT.text else []
        for kind in ("nodes", "summaries", "leanings"):
            known = getattr(CURRENT, kind)
            unknown += [f"{kind}.{name}" for name in getattr(self, kind) if name not in known]
        if self.ranking not in (CURRENT.ranking, FORMAT_1.ranking):
            unknown.append(f"ranking by {' + '.join(self.ranking)}")
        if unknown:
            raise BundleError(
                f"the model needs features that this release lacks ({', '.join(unknown)}); "
                "upgrade rgnn, or run rgnn train"
            )


FORMAT_1 = FeatureSet(
    text=1,
    nodes=(
        *("holders", "history_length", "share", "idf", "lift", "damped_lift", "excess", "uses"),
        *("repeat", "recency", "rating", "sentiment", "negated", "in_title", "negator"),
        *("unknown", "once"),
    ),
    summaries=("newness", "shortness", "rating", "extremity", "top_share", "length", "sentiment"),
    leanings=(
        *("bias", "uncertain_bias", "noise", "clipped_residual", "reliable_residual"),
        *("fast_drift", "medium_drift", "slow_drift"),
    ),
    ranking=("popularity", "trend", "bias", "topic", "taste", "any_links"),
)
"""What every bundle of format 1 was trained on. They did not say so themselves."""

CURRENT = FeatureSet(
    text=3,
    nodes=FORMAT_1.nodes,
    summaries=FORMAT_1.summaries,
    leanings=FORMAT_1.leanings,
    ranking=(
        *("approval", "recent_approval", "quality", "topic", "taste", "audience"),
        *("links", "brand", "category"),
    ),
)
"""What this release computes, and trains on. An older model reads today's text too, since
older handling let private words through."""
