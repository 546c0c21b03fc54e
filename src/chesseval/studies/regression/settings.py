"""The `regression` section of params.yaml."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from chesseval.inference.outline import Outline
from chesseval.networks.architecture import Settings
from chesseval.studies.regression.labels import SIGNED
from chesseval.study.sections import Section

ORIGINAL = "original"
CONTROLS = ("constant", "material", "fitted_material")

_Count = Annotated[int, Field(ge=1, le=2**31 - 1)]
_Units = Annotated[int, Field(ge=1, le=4096)]
_Share = Annotated[float, Field(gt=0, lt=1)]
_Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.+-]{0,59}$")]


class Recipe(Settings):
    """One network, and what it learns from. The defaults are the source's."""

    kernels: Annotated[tuple[Annotated[int, Field(ge=1, le=8)], ...], Field(max_length=50)] = (
        3,
        3,
        3,
        2,
    )
    filters: tuple[_Units, ...] = (8, 16, 32, 64)
    head: Annotated[tuple[_Units, ...], Field(max_length=50)] = ()
    clip: Annotated[float, Field(gt=0, le=255)] | None = None
    data: Annotated[float, Field(gt=0, le=1000)] = 1

    @model_validator(mode="after")
    def _fits_the_board(self) -> Self:
        if len(self.kernels) != len(self.filters):
            raise ValueError("give as many kernels as filters: one of each to a convolution")
        if sum(self.kernels) - len(self.kernels) > 7:
            raise ValueError("without padding, these kernels shrink the board to nothing")
        return self

    def outline(self) -> Outline:
        outline = Outline(SIGNED.shape)
        for filters, kernel in zip(self.filters, self.kernels, strict=True):
            outline.convolution(filters, (kernel, kernel), "valid", "relu")
        return outline.with_head(self.head)


class Regression(Section):
    corpus: str
    samples: Annotated[_Count, Field(ge=100)]
    tuning_share: _Share
    test_share: _Share
    networks: dict[_Name, Recipe]
    learning_rate: Annotated[float, Field(gt=0, le=10)]
    batch_size: Annotated[int, Field(ge=1, le=65_536)]
    epochs: _Count
    patience: _Count
    games: Annotated[_Count, Field(multiple_of=2)] | None = None
    entrants: tuple[str, ...]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.tuning_share + self.test_share >= 1:
            raise ValueError("tuning_share and test_share leave nothing to train on")
        if ORIGINAL not in self.networks:
            raise ValueError(f"networks needs `{ORIGINAL}`, with which the others are compared")
        if taken := set(CONTROLS) & set(self.networks):
            raise ValueError(f"networks: the name {min(taken)} is taken; choose another")
        if unknown := set(self.entrants) - set(self.networks):
            raise ValueError(f"entrants: {min(unknown)} is not among the networks")
        return self

    def outlines(self) -> dict[str, Outline]:
        return {f"networks.{name}": each.outline() for name, each in self.networks.items()}


SECTION = Regression
