"""Everything that can be set about a training. Importing it loads no torch."""

from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from rgnn.errors import InvalidInputError
from rgnn.model.config import Frozen, GraphConfig

MIN_REVIEWS = 50

Preset = Literal["default", "paper"]


class Architecture(Frozen):
    """The network's shape."""

    word_size: int = Field(default=32, ge=1, le=512, description="d0, of a word embedding")
    owner_size: int = Field(default=16, ge=1, le=512, description="d1, of e and of each readout")
    hidden_size: int = Field(default=16, ge=1, le=512, description="d2, of a node after TGAT")
    layers: int = Field(default=2, ge=0, le=8, description="L; 0 max-pools words with no graph")
    alpha: float = Field(default=0.5, gt=0, le=1, description="α, the share that a pooling keeps")
    factors: int = Field(default=8, ge=1, le=512, description="the FM's factor size")
    factorization: bool = Field(default=True, description="the FM; off, the dot product p·q")
    edge_types: bool = Field(default=True, description="TGAT tells the edge types apart")
    personal: bool = Field(default=True, description="θ comes from e; off, one θ for everybody")
    diversity: bool = Field(default=True, description="the second term of β")
    pooling: bool = Field(default=True, description="PGP drops and scales nodes")
    signed_scores: bool = Field(default=True, description="no absolute value on β's first term")
    residual: bool = Field(default=True, description="a residual connection around TGAT")
    gist: bool = Field(default=True, description="read out the words' mean under softmax(β) too")
    id_embeddings: bool = Field(default=False, description="look e and the biases up by id")

    @property
    def gist_size(self) -> int:
        return self.word_size if self.gist and self.layers else 0


class Settings(Architecture, GraphConfig):
    preset: Preset = "default"
    validation: Literal["time", "random"] = "time"
    seed: int = Field(default=0, ge=0, lt=2**32)
    device: str = Field(default="auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")

    hide_review: bool = Field(default=True, description="keep the predicted review out of sight")
    keyword_weight: float = Field(default=0.1, ge=0, description="weight of the keyword loss")
    taste: bool = Field(default=True, description="the topic and taste blocks")
    recency: bool = Field(default=True, description="recent reviews may count more")
    fall_back: bool = Field(default=True, description="shrink the network to what validation shows")

    sample: int = Field(default=200_000, ge=1, description="reviews in a fold's graphs, at most")
    batch_size: int = Field(default=192, ge=1, description="pairs a step")
    epochs: int = Field(default=40, ge=1, description="at most")
    steps: int = Field(default=400, ge=1, description="at most")
    learning_rate: float = Field(default=0.01, gt=0)
    weight_decay: float = Field(default=1e-4, ge=0, description="L2, on the mean loss")
    word_rate: float = Field(default=0.1, ge=0, description="of the learning rate, for the words")
    averaging: float = Field(default=0.95, ge=0, lt=1, description="decay of the weights' average")

    @model_validator(mode="before")
    @classmethod
    def _start_from_preset(cls, given: dict[str, Any]) -> dict[str, Any]:
        return PRESETS.get(given.get("preset", "default"), {}) | given

    @classmethod
    def of(cls, preset: str = "default", **overrides: Any) -> Self:
        try:
            return cls.model_validate({"preset": preset, **overrides})
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"cannot be used: {first['msg']}"
            if first["type"] == "extra_forbidden":
                problem = f"is no setting; there are {', '.join(cls.model_fields)}"
            raise InvalidInputError(str(first["loc"][0]), problem) from None

    @property
    def architecture(self) -> Architecture:
        return Architecture(**self.model_dump(include=set(Architecture.model_fields)))

    @property
    def graph(self) -> GraphConfig:
        return GraphConfig(**self.model_dump(include=set(GraphConfig.model_fields)))


PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "word_size": 16,
        "hidden_size": 8,
        "signed_scores": False,
        "residual": False,
        "gist": False,
        "id_embeddings": True,
        "window": 2_000,
        "nodes": 300,
        "by_idf": False,
        "titles": False,
        "negators": False,
        "hide_review": False,
        "keyword_weight": 0.0,
        "taste": False,
        "recency": False,
        "fall_back": False,
        "sample": 10**12,  # Each id learns from its own reviews.
        "batch_size": 128,
        "steps": 1_000_000,
        "weight_decay": 0.01 / 128,  # The authors' 0.01 is on a loss summed over the batch.
        "learning_rate": 0.005,
        "word_rate": 1.0,
        "averaging": 0.0,
    },
}

ABLATIONS: dict[str, dict[str, Any]] = {
    "-RG": {"layers": 0},
    "-FM": {"factorization": False},
    "-T": {"edge_types": False},
    "-P": {"personal": False},
    "-S": {"diversity": False},
    "-PL": {"pooling": False},
    "-f": {"forward_edges": False},
    "-b": {"backward_edges": False},
    "-s": {"self_loops": False},
}
