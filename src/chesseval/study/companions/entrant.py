"""What a companion study enters into the table that compares them all."""

from collections.abc import Callable
from dataclasses import dataclass

from chesseval.arena.contract import AnyPlayer, Limit


@dataclass(frozen=True, kw_only=True)
class Entrant:
    name: str
    seed: int
    search: str  # "alpha-beta", say
    player: Callable[[Limit], AnyPlayer]
