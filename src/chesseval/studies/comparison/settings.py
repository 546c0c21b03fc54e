"""The `comparison` section of params.yaml."""

from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field, field_validator

from chesseval.study.sections import Section

_Count = Annotated[int, Field(ge=1, le=2**31 - 1)]
_Games = Annotated[_Count, Field(multiple_of=2)]


class Comparison(Section):
    variants: tuple[str, ...]
    nodes: _Count
    seconds: Annotated[float, Field(ge=0.001, le=600)]
    games: _Games
    slow_games: dict[Literal["regression", "texel", "alphavile", "triplets"], _Games] = Field(
        default_factory=dict
    )
    corpus: str
    timed_positions: Annotated[int, Field(ge=2, le=1000)]
    puzzles: Literal["lichess", "corpus"]
    puzzle_paths: tuple[Annotated[str, Field(min_length=1)], ...] = ()
    puzzle_url: Annotated[str, Field(pattern="^https?://")] | None = None
    puzzle_bands: Annotated[tuple[Annotated[int, Field(ge=1, le=9999)], ...], Field(min_length=1)]
    puzzles_to_a_band: Annotated[int, Field(ge=1, le=100_000)]

    @field_validator("puzzle_bands")
    @classmethod
    def _rise(cls, edges: tuple[int, ...]) -> tuple[int, ...]:
        if any(lower >= upper for lower, upper in pairwise(edges)):
            raise ValueError("should be ratings in rising order")
        return edges


SECTION = Comparison
