"""The section `texel` of params.yaml."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from chesseval.networks.architecture import Settings
from chesseval.study.sections import Section

TAPERED = "tapered"

_Count = Annotated[int, Field(ge=1, le=2**31 - 1)]
_Games = Annotated[_Count, Field(multiple_of=2)]
_Units = Annotated[int, Field(ge=1, le=1024)]


def crelu_name(units: int) -> str:
    return f"crelu_{units}"


class _Tuning(Settings):
    corpus: str
    positions: Annotated[_Count, Field(ge=100)]
    quiet_only: bool = True
    swap_colours: bool = True
    tuning: Annotated[float, Field(gt=0, le=0.5)]
    l1: Annotated[tuple[Annotated[float, Field(ge=0, le=1)], ...], Field(min_length=1)]
    learning_rate: Annotated[float, Field(gt=0, le=10)]
    batch_size: _Count
    epochs: _Count

    @model_validator(mode="after")
    def _lists_a_weight_once(self) -> Self:
        if len(set(self.l1)) < len(self.l1):
            raise ValueError("l1 lists a weight twice")
        return self


class Recipe(_Tuning):
    """A model is tuned once with each weight in `l1`, and the best is kept."""

    units: _Units | None  # None: the tapered model


class TexelSettings(_Tuning, Section):
    units: _Units
    other_units: tuple[_Units, ...] = ()
    match_games: _Games
    ladder_games: _Games

    @property
    def models(self) -> dict[str, int | None]:
        """Each model's k, which the tapered one lacks."""
        return {TAPERED: None} | {crelu_name(k): k for k in sorted({self.units, *self.other_units})}

    @property
    def main_models(self) -> list[str]:
        return [TAPERED, crelu_name(self.units)]


SECTION = TexelSettings
