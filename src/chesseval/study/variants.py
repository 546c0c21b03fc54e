"""A variant: a recipe, with the games it learns from and the nodes it plays at."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any

from pydantic import Field, field_validator

from chesseval.inference.loading import shipped_networks
from chesseval.networks.architecture import Architecture
from chesseval.networks.recipe import Recipe

BASELINE = "baseline"
CONTROLS = ("majority", "material", "stockfish")
SHIPPED = {f"{name} (shipped)": name for name in shipped_networks()}

_Share = Annotated[float, Field(gt=0, le=1)]


class Variant(Recipe):
    corpus: str = "main"  # or "engine", the profile's other one, or any by its name
    game_share: _Share = 1.0
    draws: bool = True
    start_from: str | None = None
    curve_positions: Annotated[int, Field(ge=1, le=2**31 - 1)] | None = None
    node_shares: tuple[Annotated[float, Field(gt=0)], ...] = (1.0,)

    @field_validator("node_shares")
    @classmethod
    def _include_the_whole(cls, shares: tuple[float, ...]) -> tuple[float, ...]:
        if 1 not in shares:
            raise ValueError("should include 1, the limit at which variants are compared")
        return shares

    @property
    def architecture(self) -> Architecture:
        return Architecture(**self.model_dump(include=set(Architecture.model_fields)))

    def node_limits(self, nodes: int) -> list[int]:
        return list(dict.fromkeys(max(round(share * nodes), 1) for share in self.node_shares))

    def changes_from(self, other: "Variant") -> str:
        """What makes this another network."""
        ours, theirs = self.model_dump(exclude={"node_shares"}), other.model_dump()
        return written({key: value for key, value in ours.items() if value != theirs[key]})


def written(keys: dict[str, Any]) -> str:
    """In the notation of params.yaml."""
    return ", ".join(f"{key}: {as_yaml(value)}" for key, value in keys.items())


def expand_grid(
    name: str, changes: dict[str, Any], grid: dict[str, list[Any]]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """A variant for each combination of the grid's values, with those values in its name."""
    for values in product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        labels = (f"{key}_{_as_label(value)}" for key, value in point.items())
        yield "_".join([name, *labels]), changes | point


def as_yaml(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(as_yaml, value))}]"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return f"{value:g}" if isinstance(value, float) else str(value)


def _as_label(value: object) -> str:
    return as_yaml(value).strip("[]").replace(", ", "x").rpartition(":")[2] or "none"
