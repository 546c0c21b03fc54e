"""How a network that scores a position is made. The defaults are the dissertation's baseline."""

import math
from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from chesseval.inference.evaluator import CENTIPAWNS_FOR_TENFOLD_ODDS
from chesseval.networks.architecture import Architecture
from chesseval.networks.plugins import is_import_path, known_or_import_path, plugin_code
from chesseval.runs.own_code import OwnCode

DRAW_CENTIPAWNS = 8  # the dissertation's Equation 2.2

# Each with its name in Keras.
LOSSES = {
    "categorical_crossentropy": "categorical_crossentropy",
    "categorical_focal_crossentropy": "categorical_focal_crossentropy",
    "mean_squared_error": "mean_squared_error",
    "cross_entropy": "categorical_crossentropy",
    "squared_error": "mean_squared_error",
}


class Recipe(Architecture):
    """An architecture, the examples that it learns from, and how it is fitted to them."""

    positions: Annotated[int, Field(ge=1, le=2**31 - 1)] | None = None
    evaluation_share: Annotated[float, Field(ge=0, le=1)] = 0  # of a label; the rest is the result
    ten_to_one: Annotated[float, Field(ge=10, le=10_000)] = CENTIPAWNS_FOR_TENFOLD_ODDS
    quiet: bool = False
    mirror: bool = False
    shuffle: bool = True

    loss: str = "categorical_crossentropy"
    optimizer: Literal["adadelta", "adam", "adamw", "rmsprop", "sgd"] = "adadelta"
    learning_rate: Annotated[float, Field(gt=0)] = 1.0  # Keras's default for Adadelta in 2020
    schedule: Literal["constant", "cosine"] = "constant"
    weight_decay: Annotated[float, Field(ge=0, le=10)] | None = None  # None: Keras's default
    batch_size: Annotated[int, Field(ge=1, le=65_536)] = 256
    epochs: Annotated[int, Field(ge=1)] = 5
    sparse: bool = False  # changes nothing, but names the trainings that are cached

    @field_validator("loss")
    @classmethod
    def _is_a_loss(cls, loss: str) -> str:
        return known_or_import_path(loss, LOSSES)

    @model_validator(mode="after")
    def _loss_suits_the_outputs(self) -> Self:
        if self.outputs == 1 and self.loss == "categorical_focal_crossentropy":
            raise ValueError(f"{self.loss} needs outputs: 3")
        return self

    @property
    def scale(self) -> float:
        """What a lone output, which is a logit, is multiplied by to give centipawns."""
        return self.ten_to_one / math.log(10) if self.outputs == 1 else 1.0

    @property
    def plugins(self) -> dict[str, str]:
        named = {"encoding": self.encoding, "model": self.model or "", "loss": self.loss}
        return {key: path for key, path in named.items() if is_import_path(path)}

    @property
    def own_code(self) -> list[OwnCode]:
        return [plugin_code(path) for path in self.plugins.values()]

    def spec(self, always: Collection[str], usual: "Recipe") -> dict[str, Any]:
        """The keys in `always`, and any other that is not as in `usual`.

        So a key that is added to the schema does not rename the trainings that are cached.
        """
        unusual = {key for key in Recipe.model_fields if getattr(self, key) != getattr(usual, key)}
        return self.model_dump(mode="json", include={*always, *unusual})
