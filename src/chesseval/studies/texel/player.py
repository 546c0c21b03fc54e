"""A tuned model as a player, under the same search as every network."""

from pathlib import Path
from typing import Any

from chesseval.arena.network_player import NetworkPlayer
from chesseval.engine.alphabeta import AlphaBeta
from chesseval.runs.behaviours import behaviour_of
from chesseval.studies.texel.evaluator import TexelEvaluator
from chesseval.studies.texel.weights import Weights


class TexelPlayer(NetworkPlayer):
    """`net` is the path of a file of `Weights`."""

    @property
    def identity(self) -> dict[str, Any]:
        return super().identity | {"code": behaviour_of(__name__)}

    def _read_digest(self) -> str:
        return Weights.load(Path(self.net)).digest

    def _new_engine(self) -> AlphaBeta:
        return AlphaBeta(TexelEvaluator(Weights.load(Path(self.net)), self.name))
