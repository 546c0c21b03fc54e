from dataclasses import replace

import pytest

from chesseval.engine import clock
from chesseval.engine.clock import Pace, allowance_of
from chesseval.engine.interface import SearchResult

LEVEL = SearchResult(move="e2e4", score=0, centipawns=0, mate=None, depth=1, nodes=1, pv=("e2e4",))


@pytest.mark.parametrize("latency", [0.001, 0.002])
@pytest.mark.parametrize("long_thinks", [0, 3, 10])
@pytest.mark.parametrize(
    ("base", "increment", "period"),
    [(1, 0, 0), (1, 0.01, 0), (60, 0, 0), (0.1, 5, 0), (2, 0, 40), (0.5, 0, 1)],
)
def test_the_clock_lasts_a_long_game_and_is_used(base, increment, period, latency, long_thinks):
    left, granted, spent = base, base, 0
    for move in range(120):
        to_go = period - move % period if period else None
        allowance = allowance_of(left, increment, to_go, overhead=0.02)
        thought = allowance.most if long_thinks and move % long_thinks == 0 else allowance.share
        left, spent = left - thought - latency, spent + thought
        assert left > 0
        gift = increment + (base if to_go == 1 else 0)
        left += gift
        granted += gift
    assert spent > granted / 3


def test_an_unclear_move_gets_more_time(monkeypatch):
    def depths_searched(result_at):
        """Each takes a twentieth of the move's share."""
        depth = 0
        monkeypatch.setattr(clock.time, "monotonic", lambda: depth / 20)
        pace = Pace(share=1)
        while not pace.is_set():
            depth += 1
            pace.hear(result_at(depth))
        return depth

    steady = depths_searched(lambda _: LEVEL)
    rising = depths_searched(lambda depth: replace(LEVEL, centipawns=20 * depth))
    falling = depths_searched(lambda depth: replace(LEVEL, centipawns=-20 * depth))
    wavering = depths_searched(lambda depth: replace(LEVEL, move=["e2e4", "d2d4"][depth % 2]))
    assert steady == rising < falling < 20 < wavering
