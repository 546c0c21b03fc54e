"""A policy and value network as a player, under the Monte Carlo tree search."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chess

from chesseval.arena.network_player import NetworkPlayer
from chesseval.engine.mcts import Mcts, WithPast
from chesseval.runs.behaviours import behaviour_of
from chesseval.studies.alphavile.planes import REMEMBERED


@dataclass(frozen=True)
class GuidedPlayer(NetworkPlayer):
    """`net` is a file that `Network.save` wrote. It spends a clock as the other networks do."""

    batch_size: int = 8

    @property
    def identity(self) -> dict[str, Any]:
        return super().identity | {
            "batch_size": self.batch_size,
            "code": behaviour_of(__name__),
        }

    def _read_digest(self) -> str:
        return hashlib.sha256(Path(self.net).read_bytes()).hexdigest()

    def _new_engine(self) -> Mcts:
        from chesseval.studies.alphavile.network import load_network

        guide = WithPast(load_network(Path(self.net)).guide, REMEMBERED)
        engine = Mcts(guide, batch_size=self.batch_size)
        engine.search(chess.STARTING_FEN, nodes=2)  # Compiles and traces before any clock runs.
        return engine
