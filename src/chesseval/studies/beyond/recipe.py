"""How one evaluator is made. The defaults are those of the dissertation's `dense_64`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from chesseval.data.encodings import ENCODINGS
from chesseval.networks.architecture import Architecture

TEN_TO_ONE = 650  # centipawns, as in `classifier_centipawns`


class Recipe(Architecture):
    body: Literal["conv2d", "conv3d", "dense"] = "dense"
    width: Annotated[int, Field(ge=1, le=16_384)] = 64
    outputs: Literal[1, 3] = 3

    positions: Annotated[int, Field(ge=1, le=2**31 - 1)] | None = None
    evaluation_share: Annotated[float, Field(ge=0, le=1)] = 0  # of a label; the rest is the result
    ten_to_one: Annotated[float, Field(ge=10, le=10_000)] = TEN_TO_ONE
    quiet: bool = False
    mirror: bool = False
    shuffle: bool = True

    loss: Literal["cross_entropy", "squared_error"] = "cross_entropy"
    optimizer: Literal["adadelta", "adamw"] = "adadelta"
    learning_rate: Annotated[float, Field(gt=0, le=100)] = 1.0
    schedule: Literal["constant", "cosine"] = "constant"
    weight_decay: Annotated[float, Field(ge=0, le=10)] = 0
    batch_size: Annotated[int, Field(ge=1, le=65_536)] = 256
    epochs: Annotated[int, Field(ge=1, le=10_000)] = 5

    @model_validator(mode="after")
    def _is_built_in(self) -> Self:
        if self.model or self.encoding not in ENCODINGS:
            raise ValueError("a model or encoding of your own belongs in chapters 2 to 5")
        return self
