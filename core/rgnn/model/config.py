"""The numbers, other than weights, that decide how a model turns reviews into a profile."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel, ConfigDict, Field

from rgnn.review import Side
from rgnn.text.analysis import Analyser


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class GraphConfig(Frozen):
    """How reviews become a graph."""

    window: int = Field(default=300, ge=1, le=2_000, description="newest reviews that are read")
    nodes: int = Field(default=96, ge=1, le=1_000, description="keywords that a graph keeps")
    omega: int = Field(default=3, ge=1, le=50, description="ω: words nearer than this are linked")
    by_idf: bool = Field(default=True, description="keep words by count × IDF, not by frequency")
    titles: bool = Field(default=True, description="read titles too")
    negators: bool = Field(default=True, description="keep not, no and never as nodes")
    forward_edges: bool = True
    backward_edges: bool = True
    self_loops: bool = True

    def analyser(
        self, stop_words: Mapping[str, Sequence[str]], languages: Sequence[str] = ()
    ) -> Analyser:
        return Analyser(stop_words, languages, titles=self.titles, negators=self.negators)


class Norms(Frozen):
    """The average review outside validation, towards which short histories are drawn."""

    mean: float
    spread: float
    residual: float  # the spread that the biases leave
    top: float  # the best rating given
    top_share: float
    log_length: float
    written: float = 0  # the mean date
    written_spread: float = 0  # It is zero where dates tell nothing.


class TasteConfig(Frozen):
    damping: float
    decay: float = 1.0  # the weight of each review beside the next newer one


class ModelConfig(Frozen):
    graph: GraphConfig
    languages: tuple[str, ...]
    norms: Norms
    damping: dict[Side, float]
    taste: TasteConfig
    recency: bool  # A profile knows how its ratings have drifted lately.
    gist: bool  # p and q end with the mean of the word embeddings under softmax(β)
    id_embeddings: bool  # e and the biases are looked up by id, as in the paper
    traits: bool = False  # Taste reads more of an item than its topic, and items have an appeal.
    entry_damping: float = 1  # An item's entry says as much of its bias as so many reviews.
