"""The strong engine: the study's iterative deepening, around the selective search."""

from dataclasses import astuple

from chesseval.engine.alphabeta import AlphaBeta
from chesseval.engine.features import Steps
from chesseval.engine.scores import INFINITY
from chesseval.engine.selective.negamax import negamax
from chesseval.engine.state import YES, ZERO, Search
from chesseval.inference.centipawns import InCentipawns
from chesseval.inference.evaluator import MAX_EVALUATION, Evaluator
from chesseval.runs.jit import compiled

_ALL_STEPS = Steps()
_MOVES_REMEMBERED = 8  # The table has room for the nodes of so many.
_FIRST_WINDOW, _WINDOW_DEPTH = 25, 4


class Selective(AlphaBeta):
    """Searches with any evaluator's centipawns, so `score` is in centipawns too.

    It remembers its searches until `new_game`. Under a limit of nodes or depth, the same searches
    in the same order give the same results.
    """

    def __init__(
        self, evaluator: Evaluator, *, hash_mb: int = 16, steps: Steps = _ALL_STEPS
    ) -> None:
        super().__init__(InCentipawns(evaluator), hash_mb=hash_mb)
        self._steps = steps
        self._search["adds"] = astuple(steps)

    def new_game(self) -> None:
        super().new_game()
        self._search["corrections"] = 0

    def _ready_tables(self, nodes: int | None, depth: int | None) -> None:
        if self._steps.memory:
            self._table.attach(self._search, nodes and _MOVES_REMEMBERED * int(nodes))
        else:
            super()._ready_tables(nodes, depth)

    def _deepen(self, depth: int) -> None:
        _deepen(self._search, depth)


@compiled
def _deepen(search: Search, depth: int) -> None:
    """One iteration. A score outside the window is searched again, with that side widened."""
    root, score = search.frames[0], search.best_score
    aspires = search.adds.aspiration and depth >= _WINDOW_DEPTH and abs(score) < MAX_EVALUATION
    width = _FIRST_WINDOW if aspires else 2 * INFINITY
    alpha, beta, line_length = score - width, score + width, 0
    while True:
        alpha, beta = max(alpha, -INFINITY), min(beta, INFINITY)
        score = negamax(search, ZERO, depth, alpha, beta, YES)
        # A search that fails low writes no line, and leaves the last one be.
        line_length = root.pv_length = root.pv_length or line_length
        if search.stopped or alpha < score < beta:
            return
        width *= 2
        alpha, beta = (score - width, beta) if score <= alpha else (alpha, score + width)
