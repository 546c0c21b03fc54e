"""What the referee and a player expect of each other."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple, Protocol, TypeVar, cast

import chess

MATE = 100_000
"""The score of giving mate; a mate n moves away scores n less."""


class EngineError(Exception):
    """An engine hung, died or broke the rules. It costs a game, not the match."""


@dataclass(frozen=True)
class Opening:
    """Where a game begins: a position and the UCI moves that are made for the players."""

    fen: str = chess.STARTING_FEN
    moves: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Limit:
    """Nodes for each move, a clock for the game, or both."""

    nodes: int | None = None
    seconds: float | None = None
    increment: float = 0.0

    def __str__(self) -> str:
        nodes = [] if self.nodes is None else [f"{self.nodes} nodes"]
        clock = [] if self.seconds is None else [f"{self.seconds:g}+{self.increment:g} s"]
        return ", ".join(nodes + clock)


class Turn(NamedTuple):
    """The game so far. `clocks` holds the seconds left and the increment, by colour."""

    board: chess.Board
    fen: str
    moves: list[str]
    clocks: dict[chess.Color, tuple[float, float]]


class Reply(NamedTuple):
    """A UCI move, and the mover's opinion of its position in centipawns, if it has one."""

    move: str
    score: int | None = None


Mover = Callable[[Turn], Reply]
Engine = TypeVar("Engine")


class Seat:
    """Keeps one side's engine between games, since starting it can cost more than a game."""

    def __init__(self) -> None:
        self._key: Hashable = None
        self._engine: object = None

    def engine(self, key: Hashable, start: Callable[[], Engine]) -> Engine:
        if self._engine is None or key != self._key:
            self.vacate()
            self._engine, self._key = start(), key
        return cast(Engine, self._engine)

    def vacate(self) -> None:
        engine, self._engine = self._engine, None
        if close := getattr(engine, "close", None):
            close()


class AnyPlayer(Protocol):
    """A small, frozen, picklable dataclass that says who plays: a `Player` or another engine."""

    @property
    def name(self) -> str: ...

    @property
    def limit(self) -> Limit: ...

    @property
    def identity(self) -> dict[str, Any]:
        """All that decides its moves, as JSON, and nothing else: no path, no display name."""

    @property
    def tags(self) -> dict[str, str]:
        """PGN tags that describe it, less the prefix White or Black."""

    def new_game(self, seat: Seat, random: Random) -> Mover:
        """Readies an engine that remembers nothing and draws only on `random`."""


def mate_score(moves: int) -> int:
    """The score for UCI's `mate n`, where n is not positive for the side that is mated."""
    return MATE - moves if moves > 0 else -MATE - moves


def moves_to_mate(score: int) -> int | None:
    """The inverse of `mate_score`; None for an ordinary score."""
    if abs(score) < MATE // 2:
        return None
    return MATE - score if score > 0 else -MATE - score
