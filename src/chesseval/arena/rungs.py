"""The opponents of the ladder, and which of them a player should meet next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from chesseval.arena.contract import AnyPlayer, Limit
from chesseval.arena.stockfish import Stockfish
from chesseval.arena.stockfish_player import StockfishPlayer, stockfish_name

_BEYOND_THE_ENDS = 400
# Aiming above and below by turns ties a player to two rungs when it lies between them.
_AIM_OFF = 100
# Before any result, a player is thought unlikely to match rungs with far more nodes than it has.
_FAR_MORE_NODES, _UNLIKELY = 5, -4.0


class Rung(BaseModel):
    """Stockfish at a `UCI_Elo` level, or at full strength for None, and a node limit.

    `random_share` of its moves are random, which reaches below Stockfish's lowest level.
    `native` uses Stockfish's own limiter, whose games cannot be replayed.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    level: int | None
    nodes: int = Field(ge=1)
    random_share: float = Field(default=0.0, ge=0, le=1)
    native: bool = False

    @property
    def name(self) -> str:
        name = stockfish_name(self.level, native=self.native, random_share=self.random_share)
        return f"{name} at {self.nodes} nodes"

    def player(self, stockfish: Stockfish) -> StockfishPlayer:
        limit = Limit(nodes=self.nodes)
        return StockfishPlayer(stockfish, limit, self.level, self.native, self.random_share)


ANCHOR = Rung(level=1800, nodes=50_000)
ANCHOR_ELO = 1800.0


@dataclass(frozen=True)
class Reference:
    """A shipped network or `material` at a node limit. It plays alike under every Stockfish."""

    net: str
    nodes: int

    @property
    def name(self) -> str:
        return f"{self.net} at {self.nodes} nodes"

    def player(self, _stockfish: Stockfish) -> AnyPlayer:
        return _network_player(self.net, self.nodes)


@dataclass(frozen=True)
class Rival:
    """Any player as the only opponent."""

    name: str
    fixed: AnyPlayer

    @property
    def nodes(self) -> int:
        return self.fixed.limit.nodes or 0

    def player(self, _stockfish: Stockfish) -> AnyPlayer:
        return self.fixed


Opponent = Rung | Reference | Rival


@cache
def _network_player(net: str, nodes: int) -> AnyPlayer:
    from chesseval.arena.player import Player  # Only a network needs Numba.

    return Player(net, limit=Limit(nodes=nodes))


def next_rung(
    ratings: Mapping[Opponent, int],
    results: Sequence[tuple[Opponent, float]],
    turn: int,
    nodes: int | None,
) -> Opponent:
    """The rung near the strength that `results`, a rung and the points of each pair, point to."""
    strengths = np.arange(
        min(ratings.values()) - _BEYOND_THE_ENDS, max(ratings.values()) + _BEYOND_THE_ENDS + 1, 10
    )
    log_likelihood = np.zeros(len(strengths))
    if nodes and max(rung.nodes for rung in ratings) > _FAR_MORE_NODES * nodes:
        most = max(_FAR_MORE_NODES * nodes, min(rung.nodes for rung in ratings))
        within_reach = max(rating for rung, rating in ratings.items() if rung.nodes <= most)
        log_likelihood[strengths > within_reach] = _UNLIKELY
    for rung, rating in ratings.items():
        points = [points for opponent, points in results if opponent == rung]
        log_odds = (strengths - rating) * np.log(10) / 400
        log_likelihood += sum(points) * log_odds - 2 * len(points) * np.logaddexp(0, log_odds)
    weights = np.exp(log_likelihood - log_likelihood.max())
    # Rounding keeps the last bits of one machine's arithmetic out of the choice.
    aim = round(np.average(strengths, weights=weights) + 0.25) + (-1) ** (turn + 1) * _AIM_OFF
    return min(ratings, key=lambda rung: abs(ratings[rung] - aim))
