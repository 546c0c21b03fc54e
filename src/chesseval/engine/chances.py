"""The chances of a win, a draw and a loss that go with a score, as UCI's `wdl` gives them."""

import math

from chesseval.engine.interface import SearchResult

# Fitted to the champion's games with itself: docs/engine.md.
_EVEN_ODDS_OF_WINNING, _SPREAD = 103, 58  # centipawns


def chances_per_mille(result: SearchResult) -> tuple[int, int, int]:
    """For the side to move."""
    if result.move is None and result.mate is None:
        return 0, 1000, 0
    win, loss = _wins_per_mille(result.centipawns), _wins_per_mille(-result.centipawns)
    return win, 1000 - win - loss, loss


def _wins_per_mille(centipawns: int) -> int:
    return round(500 * (1 + math.tanh((centipawns - _EVEN_ODDS_OF_WINNING) / (2 * _SPREAD))))
