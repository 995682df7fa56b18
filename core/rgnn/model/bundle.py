"""One trained model as one file: a zip of JSON, ONNX and NumPy files, with no pickles or ids."""

import io
import secrets
import zipfile
import zlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

import numpy as np
import orjson
from pydantic import model_validator

from rgnn.arrays import Array
from rgnn.errors import BundleError
from rgnn.model.config import Frozen, ModelConfig
from rgnn.model.feature_set import CURRENT, FORMAT_1, FeatureSet
from rgnn.model.profile import Learned
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.review import SIDES, Side
from rgnn.scale import Scale

FORMAT = 2


class Validation(Frozen):
    """Mean squared errors on reviews that training held out."""

    method: str
    reviews: int
    mse: float
    bias_mse: float
    mean_mse: float
    clearly_worse: bool  # It loses to the biases by more than chance explains.


class Manifest(Frozen):
    """What a model is. One of an earlier format is upgraded as it is read."""

    format: int = FORMAT
    version: str
    created: datetime
    preset: str
    scale: Scale
    reviews: int
    users: int  # Both counts are of the ids that have reviews.
    items: int
    catalogue: int = 0  # how many items have a catalogue entry
    events: int = 0
    mean_rating: float
    validation: Validation | None  # None marks a plain model, whose ratings are damped biases.
    config: ModelConfig
    features: FeatureSet
    settings: dict[str, Any]  # They are kept for the record, and never read.

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, fields: Any) -> Any:
        found = fields.get("format", FORMAT) if isinstance(fields, dict) else FORMAT
        if found == 1:
            return _from_format_1(fields)
        if found != FORMAT:
            raise BundleError(
                f"the model has format {found}, and this release reads formats 1 to {FORMAT}; "
                "upgrade rgnn"
            )
        return fields

    @property
    def clearly_worse(self) -> bool:
        return self.validation is not None and self.validation.clearly_worse

    def on_scale(self, scale: Scale) -> Self:
        """A new version, with its prior at the same place on another scale. It saw no review."""
        mean = scale.low + self.scale.share(self.mean_rating) * (scale.high - scale.low)
        spread = self.config.norms.spread * (scale.high - scale.low)
        spread /= self.scale.high - self.scale.low
        moved = {"mean": mean, "spread": spread, "residual": spread, "top": scale.high}
        config = self.config.model_copy(
            update={"norms": self.config.norms.model_copy(update=moved)}
        )
        changes = {"scale": scale, "mean_rating": mean, "config": config}
        return self.model_copy(update=changes | {"version": new_version(datetime.now(UTC))})

    @property
    def advice(self) -> str | None:
        """For the operator, if the model is older than this release's features."""
        if self.features == CURRENT:
            return None
        advice = f"Model {self.version} predates this release's features"
        if self.features == FORMAT_1:
            advice += (
                ": it knows no aspects and too few lemmas, poor ratings still count in its links, "
                "and its shop average is approximate"
            )
        return f"{advice}. It keeps answering, and `rgnn train` would improve it."


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """The only mean that format 1 kept leaves out the validation reviews, a tenth at most."""
    kept = dict(fields)
    config = ModelConfig.model_validate(kept.pop("recipe", None))
    added = {"config": config, "features": FORMAT_1, "mean_rating": config.norms.mean}
    return kept | added | {"format": 2}


def new_version(created: datetime) -> str:
    return f"{created:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


@dataclass(frozen=True, slots=True)
class Bundle:
    manifest: Manifest
    encoders: dict[Side, bytes] = field(repr=False)
    arrays: dict[str, Array] = field(repr=False)
    stop_words: dict[str, list[str]] = field(repr=False)

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("manifest.json", self.manifest.model_dump_json(indent=2))
            archive.writestr("stop-words.json", orjson.dumps(self.stop_words))
            for side, encoder in self.encoders.items():
                archive.writestr(f"{side}.onnx", encoder)
            for name, array in self.arrays.items():
                with archive.open(f"{name}.npy", "w") as file:
                    np.save(file, array, allow_pickle=False)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        try:
            with zipfile.ZipFile(io.BytesIO(blob)) as archive:
                return cls._read(archive)
        except (
            zipfile.BadZipFile,
            zlib.error,
            KeyError,
            ValueError,
            EOFError,
            RuntimeError,
        ) as error:
            raise BundleError(f"the model bundle is corrupt ({error}); run rgnn train") from error

    @classmethod
    def _read(cls, archive: zipfile.ZipFile) -> Self:
        manifest = Manifest.model_validate_json(archive.read("manifest.json"))
        manifest.features.check()
        arrays = {
            name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
            for name in archive.namelist()
            if name.endswith(".npy")
        }
        return cls(
            manifest,
            {side: archive.read(f"{side}.onnx") for side in SIDES},
            arrays,
            orjson.loads(archive.read("stop-words.json")),
        )


@dataclass(frozen=True, slots=True)
class Trained:
    """What a training hands to publishing."""

    bundle: Bundle
    learned: dict[Side, dict[str, Learned]] = field(repr=False)
    reviews: PartitionedReviews = field(repr=False)
    newcomers: Array | None = field(default=None, repr=False)  # `NewcomerNorms.shapes`
