"""The engine of the study: iterative deepening around a compiled alpha-beta search."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from chesseval.engine.features import Features
from chesseval.engine.history import History
from chesseval.engine.interface import Progress, SearchResult, Stop
from chesseval.engine.limits import Limits
from chesseval.engine.root import deepen, guess
from chesseval.engine.scores import INFINITY, MAX_PLY, moves_to_mate
from chesseval.engine.state import SEARCH
from chesseval.engine.table import Table
from chesseval.inference.evaluator import MAX_EVALUATION, Evaluator
from chesseval.rules.moves import NO_MOVE
from chesseval.rules.notation import move_to_uci

_ALL_FEATURES = Features()
_UNLIMITED = 2**62


class AlphaBeta:
    """Searches with any evaluator, in one thread. The scale of its scores makes no difference."""

    def __init__(
        self, evaluator: Evaluator, *, hash_mb: int = 16, features: Features = _ALL_FEATURES
    ) -> None:
        self.evaluator = evaluator
        self._table = Table(hash_mb)
        self._history = History()
        self._search = np.zeros(1, SEARCH)[0]
        self._search["uses"] = astuple(features)
        self._root = self._search["frames"][0]

    def new_game(self) -> None:
        """Forgets all that earlier searches found."""
        self._table.clear()
        self._search["history"] = 0

    def search(
        self,
        fen: str,
        moves: Sequence[str] = (),
        *,
        nodes: int | None = None,
        depth: int | None = None,
        seconds: float | None = None,
        stop: Stop | None = None,
        root_moves: Sequence[str] = (),
        progress: Progress | None = None,
    ) -> SearchResult:
        """Searches the position after `moves`, in UCI notation, until any limit is reached.

        A search limited by nodes or depth starts from clean tables, so its result depends on its
        arguments alone. Another thread may set `stop`. `progress` hears of each finished depth.
        If there are `root_moves`, the move is one of them.
        """
        limits = Limits(nodes, depth, seconds, stop)
        search = self._search
        self._root["board"] = self._history.replay(fen, moves)
        if nodes is not None or depth is not None:
            self.new_game()
        self._prepare(nodes, self._history.next_moves(root_moves))
        guess(search)
        self.evaluator.raise_if_failed()
        if search["best_move"] == NO_MOVE:
            return self._result(0, ())

        finished, line = 0, [search["best_move"]]
        with limits.watch(self._halt):
            while finished < min(depth or MAX_PLY, MAX_PLY) and not limits.expired():
                self._deepen(finished + 1)
                self.evaluator.raise_if_failed()
                line = self._root["pv"][: self._root["pv_length"]].tolist() or line
                if search["stopped"]:
                    break
                finished += 1
                if progress:
                    progress(self._result(finished, line))
                if depth is None and _mate_is_settled(int(search["best_score"]), finished):
                    break
        return self._result(finished, line)

    def _deepen(self, depth: int) -> None:
        deepen(self._search, depth, -INFINITY, INFINITY)

    def _prepare(self, nodes: int | None, root_moves: list[int]) -> None:
        search = self._search
        search["root_move_count"] = len(root_moves)
        search["root_moves"][: len(root_moves)] = root_moves
        self._history.write_keys(search["keys"])
        self._table.attach(search, nodes)
        search["evaluator_function"] = self.evaluator.function
        search["evaluator_state"] = self.evaluator.state
        search["node_limit"] = min(nodes or _UNLIMITED, _UNLIMITED)
        search["nodes"] = search["stopped"] = search["killers"] = 0

    def _halt(self) -> None:
        self._search["node_limit"] = 0

    def _result(self, depth: int, line: Sequence[int]) -> SearchResult:
        score, pv = int(self._search["best_score"]), tuple(map(move_to_uci, line))
        return SearchResult(
            move=pv[0] if pv else None,
            score=score,
            centipawns=self.evaluator.centipawns(score) if abs(score) <= MAX_EVALUATION else score,
            mate=moves_to_mate(score),
            depth=depth,
            nodes=int(self._search["nodes"]),
            pv=pv,
        )


def _mate_is_settled(score: int, depth: int) -> bool:
    # Reductions can hide a shorter mate, so look twice as deep as the one found.
    mate = moves_to_mate(score)
    return mate is not None and depth >= 4 * abs(mate)
