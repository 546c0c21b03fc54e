"""Looking for a mate in at most so many moves, as UCI's `go mate` asks."""

from collections.abc import Sequence
from dataclasses import replace

from chesseval.engine.alphabeta import AlphaBeta
from chesseval.engine.features import Features
from chesseval.engine.interface import Engine, Progress, SearchResult, Stop
from chesseval.engine.root import deepen
from chesseval.engine.scores import INFINITY, MATE, MAX_PLY
from chesseval.inference.evaluator import MaterialEvaluator
from chesseval.rules.notation import START_FEN

# The engine's own search gets this many nodes, times the growth for each move of the mate.
_FIRST_LOOK_NODES, _GROWTH_PER_MOVE = 256, 4
_EVERY_MOVE = Features(
    null_move=False, late_move_reductions=False, exchange_pruning=False, check_extension=False
)


def find_mate(
    engine: Engine,
    fen: str,
    moves: Sequence[str],
    *,
    within: int,
    nodes: int | None,
    depth: int | None,
    stop: Stop,
    root_moves: Sequence[str],
    progress: Progress,
) -> SearchResult:
    """A mate `within` so many moves, if there is one and the limits allow; else `engine`'s move.

    The engine looks first, since it finds a long mate much sooner. But it passes over moves, so
    only a search of them all can show that there is no mate.
    """
    within = min(within, MAX_PLY // 2)
    until = _UntilMate(within, stop)

    def hear(result: SearchResult) -> None:
        until.hear(result)
        progress(result)

    first_look = _FIRST_LOOK_NODES * _GROWTH_PER_MOVE**within
    found = engine.search(
        fen,
        moves,
        nodes=min(first_look, nodes or first_look),
        depth=depth,
        stop=until,
        root_moves=root_moves,
        progress=hear,
    )
    until.hear(found)
    if until.is_set() or found.move is None or found.nodes == nodes:
        return found
    proof = _MateSearch(MaterialEvaluator(), features=_EVERY_MOVE).search(
        fen,
        moves,
        nodes=None if nodes is None else nodes - found.nodes,
        depth=min(2 * within - 1, depth or MAX_PLY),
        stop=until,
        root_moves=root_moves,
        progress=until.hear,
    )
    until.hear(proof)
    return replace(proof if until.has_mate else found, nodes=found.nodes + proof.nodes)


def compile_mate_search() -> None:
    _MateSearch(MaterialEvaluator(), hash_mb=1).search(START_FEN, nodes=1)


class _MateSearch(AlphaBeta):
    """Asks only for a mate within the depth, so that any one defence refutes a move."""

    def _deepen(self, depth: int) -> None:
        deepen(self._search, depth, MATE - depth - 1, INFINITY)


class _UntilMate:
    def __init__(self, within: int, stop: Stop) -> None:
        self._within, self._stop = within, stop
        self.has_mate = False

    def hear(self, result: SearchResult) -> None:
        self.has_mate = 0 < (result.mate or 0) <= self._within

    def is_set(self) -> bool:
        return self.has_mate or self._stop.is_set()
