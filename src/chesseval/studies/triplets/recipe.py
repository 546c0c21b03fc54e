"""The settings that decide a network's weights, apart from its width, games and seed."""

from typing import Annotated

from pydantic import Field

from chesseval.networks.architecture import Settings

Count = Annotated[int, Field(ge=1, le=2**31 - 1)]


class Recipe(Settings):
    depth: Annotated[int, Field(ge=1, le=100)]
    kappa: Annotated[float, Field(gt=0, le=1000)]
    positions: Count | None
    batch_size: Annotated[int, Field(ge=1, le=2**20)]
    epochs: Annotated[int, Field(ge=1, le=10_000)]
    epoch_steps: Count
    learning_rate: Annotated[float, Field(gt=0, le=10)]
    momentum: Annotated[float, Field(ge=0, lt=1)]
    decay: Annotated[float, Field(ge=0, le=50)]
