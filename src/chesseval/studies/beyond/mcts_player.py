"""A network as a player that searches by MCTS."""

from typing import Any

import chess

from chesseval.arena.network_player import NetworkPlayer
from chesseval.engine.mcts import Mcts
from chesseval.inference.loading import load_evaluator
from chesseval.runs.behaviours import behaviour_of


class MctsPlayer(NetworkPlayer):
    @property
    def identity(self) -> dict[str, Any]:
        return super().identity | {"search": "MCTS", "code": behaviour_of(__name__)}

    @property
    def tags(self) -> dict[str, str]:
        return super().tags | {"Engine": f"chesseval {behaviour_of(__name__)}"}

    def _new_engine(self) -> Mcts:
        engine = Mcts(load_evaluator(self.net, fallback=self.fallback))
        engine.search(chess.STARTING_FEN, nodes=2)  # Compiles before any clock runs.
        return engine
