"""A tuned model as a player, under the same search as every network."""

from pathlib import Path
from typing import Any

from chesseval.arena.network_player import NetworkPlayer
from chesseval.companions.texel.evaluator import TexelEvaluator
from chesseval.companions.texel.weights import Weights
from chesseval.engine.alphabeta import AlphaBeta
from chesseval.runs.behaviours import behaviour_of


class TexelPlayer(NetworkPlayer):
    """`net` is the path of a file of `Weights`."""

    @property
    def identity(self) -> dict[str, Any]:
        return super().identity | {"code": behaviour_of(__name__)}

    def _read_digest(self) -> str:
        return Weights.load(Path(self.net)).digest

    def _new_engine(self) -> AlphaBeta:
        return AlphaBeta(TexelEvaluator(Weights.load(Path(self.net)), self.name))
