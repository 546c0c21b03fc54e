"""A network as a player: its evaluator under the alpha-beta search, in the worker's process."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from random import Random
from typing import Any

import chess

from chesseval.arena.contract import Limit, Mover, Reply, Seat, Turn, mate_score
from chesseval.engine.alphabeta import AlphaBeta
from chesseval.engine.interface import Engine
from chesseval.errors import ChessevalError
from chesseval.inference.evaluator import Evaluator
from chesseval.inference.loading import load_evaluator, network_path
from chesseval.inference.network import Network
from chesseval.runs.behaviours import behaviour_of

_MATERIAL = "material"
_MOVES_TO_GO = 25


@dataclass(frozen=True)
class NetworkPlayer:
    """`net` is a path, a shipped name or "material". `fallback` runs a network that needs Keras."""

    net: str | Path
    limit: Limit
    fallback: Callable[[Network], Evaluator] | None = None
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        if self.net != _MATERIAL:  # A worker may have another working folder.
            object.__setattr__(self, "net", network_path(self.net).absolute())
        object.__setattr__(self, "digest", self._read_digest())

    @property
    def name(self) -> str:
        return Path(self.net).stem

    @property
    def identity(self) -> dict[str, Any]:
        code = behaviour_of(__name__)
        return {"network": self.digest, "limit": asdict(self.limit), "code": code}

    @property
    def tags(self) -> dict[str, str]:
        engine = f"chesseval {behaviour_of(__name__)}"
        return {"Engine": engine, "Network": self.digest[:16], "Limit": str(self.limit)}

    def new_game(self, seat: Seat, random: Random) -> Mover:
        engine = seat.engine(self, self._start)
        engine.new_game()

        def move(turn: Turn) -> Reply:
            clock = turn.clocks.get(turn.board.turn)
            seconds = _seconds_to_spend(*clock) if clock else None
            found = engine.search(turn.fen, turn.moves, nodes=self.limit.nodes, seconds=seconds)
            score = found.centipawns if found.mate is None else mate_score(found.mate)
            return Reply(found.move or "", score)

        return move

    def _read_digest(self) -> str:
        return _MATERIAL if self.net == _MATERIAL else Network.load(Path(self.net)).digest

    def _new_engine(self) -> Engine:
        return AlphaBeta(load_evaluator(self.net, fallback=self.fallback))

    def _start(self) -> Engine:
        engine = self._new_engine()
        if self._read_digest() != self.digest:
            raise ChessevalError(f"{self.net} was changed while it was playing.")
        engine.search(chess.STARTING_FEN, depth=1)  # Compiles before any clock runs.
        return engine


def _seconds_to_spend(left: float, increment: float) -> float:
    return min(left / _MOVES_TO_GO + increment / 2, left / 2)
