"""How much of a clock one move takes: a share of what is left, and more while it is unclear."""

import math
import time
from typing import NamedTuple

from chesseval.engine.interface import SearchResult

USUAL_OVERHEAD_MS = 20
_MOVES_AHEAD = 40  # the clock is shared out as if this many moves were always left
_MOST_SHARES = 4
# No deeper look begins after so many shares, by how many depths have kept the best move.
_SHARES_BY_STEADINESS = (1.5, 1.1, 0.9, 0.75, 0.65, 0.55)
_WORRYING_FALL = 60  # centipawns in two depths, which double the time


class Allowance(NamedTuple):
    """Seconds for a move: its share of the clock, if there is one, and the most it may take."""

    share: float
    most: float


def allowance_of(
    left: float, increment: float, moves_to_go: int | None = None, *, overhead: float
) -> Allowance:
    """`overhead` seconds are lost with each move."""
    moves = min(moves_to_go or _MOVES_AHEAD, _MOVES_AHEAD)
    # The last of a clock is spent slowly, and an increment only once it has arrived.
    share = max((left + (moves - 1) * increment) / moves - overhead, left / 100)
    most = max(0, min(_MOST_SHARES * share, left / 2 - overhead))
    return Allowance(min(share, most), most)


class Pace:
    """The `Stop` of one search, whose `progress` it must hear. Its time runs from now."""

    def __init__(self, share: float = math.inf) -> None:
        self._share, self._began = share, time.monotonic()
        self._heard: list[SearchResult] = []
        self._steadiness = 0
        self._is_enough = False

    def hear(self, result: SearchResult) -> None:
        earlier = self._heard[-2:] or [result]
        self._heard.append(result)
        self._steadiness = self._steadiness + 1 if result.move == earlier[-1].move else 0
        shares = _SHARES_BY_STEADINESS[min(self._steadiness, len(_SHARES_BY_STEADINESS) - 1)]
        fall = earlier[0].centipawns - result.centipawns
        shares *= 1 + max(0, min(fall / _WORRYING_FALL, 1))
        self._is_enough = time.monotonic() - self._began >= shares * self._share

    def is_set(self) -> bool:
        return self._is_enough
