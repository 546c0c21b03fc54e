"""A network as a player that searches by MTD(f)."""

from typing import Any

from chesseval.arena.network_player import NetworkPlayer
from chesseval.engine.mtdf import Mtdf
from chesseval.inference.loading import load_evaluator
from chesseval.runs.behaviours import behaviour_of


class MtdfPlayer(NetworkPlayer):
    @property
    def identity(self) -> dict[str, Any]:
        return super().identity | {"search": "MTD(f)", "code": behaviour_of(__name__)}

    @property
    def tags(self) -> dict[str, str]:
        return super().tags | {"Engine": f"chesseval {behaviour_of(__name__)}"}

    def _new_engine(self) -> Mtdf:
        return Mtdf(load_evaluator(self.net, fallback=self.fallback))
