"""The engine of the study: iterative deepening around a compiled alpha-beta search."""

from collections.abc import Sequence
from dataclasses import astuple, replace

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
from chesseval.rules.movegen import list_legal_moves
from chesseval.rules.moves import NO_MOVE
from chesseval.rules.notation import move_from_uci, move_to_uci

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
        lines: int = 1,
    ) -> SearchResult:
        """Searches the position after `moves`, in UCI notation, until any limit is reached.

        A search limited by nodes or depth starts from clean tables, so its result depends on its
        arguments alone. Another thread may set `stop`. `progress` hears of each finished depth.
        If there are `root_moves`, the move is one of them. `lines` asks for so many of the best
        moves, which share the limits.
        """
        limits = Limits(nodes, depth, seconds, stop, lines)
        search = self._search
        self._root["board"] = self._history.replay(fen, moves)
        allowed = self._history.next_moves(root_moves)
        self._ready_tables(nodes, depth)
        self._prepare(allowed, nodes)
        guess(search)
        self.evaluator.raise_if_failed()
        if search["best_move"] == NO_MOVE:
            return self._result(0, ())

        found = self._result(0, [search["best_move"]])
        with limits.watch(self._halt):
            while found.depth < min(depth or MAX_PLY, MAX_PLY) and not limits.expired():
                if lines == 1:
                    found = self._extend(found)
                else:
                    found = self._extend_several(found, lines, allowed)
                if search["stopped"]:
                    break
                if progress:
                    progress(found)
                if depth is None and all(map(_mate_is_settled, (found, *found.others))):
                    break
        return found

    def _extend(self, found: SearchResult) -> SearchResult:
        """One ply deeper, or else as much as there was time for."""
        self._deepen(found.depth + 1)
        self.evaluator.raise_if_failed()
        line = self._root["pv"][: self._root["pv_length"]].tolist()
        depth = found.depth + (not self._search["stopped"])
        return self._result(depth, line or [*map(move_from_uci, found.pv)])

    def _extend_several(self, found: SearchResult, count: int, allowed: list[int]) -> SearchResult:
        """Each line is the best without the moves of those before it. An unfinished set is lost."""
        search, lines = self._search, list[SearchResult]()
        left = list(allowed or list_legal_moves(self._root["board"]))
        earlier = {move_from_uci(each.pv[0]): each.score for each in (found, *found.others)}
        while left and len(lines) < count:
            self._allow(left)
            first = next(move for move in (*earlier, *left) if move in left)
            search["best_move"], search["best_score"] = first, earlier.get(first, found.score)
            lines.append(self._extend(found))
            if search["stopped"]:
                return replace(found, nodes=int(search["nodes"]))
            left.remove(search["best_move"])
        best, *others = sorted(lines, key=lambda line: -line.score)
        return replace(best, nodes=int(search["nodes"]), others=tuple(others))

    def _deepen(self, depth: int) -> None:
        deepen(self._search, depth, -INFINITY, INFINITY)

    def _ready_tables(self, nodes: int | None, depth: int | None) -> None:
        if nodes is not None or depth is not None:
            self.new_game()
        self._table.attach(self._search, nodes)

    def _prepare(self, allowed: list[int], nodes: int | None) -> None:
        search = self._search
        self._allow(allowed)
        self._history.write_keys(search["keys"])
        search["evaluator_function"] = self.evaluator.function
        search["evaluator_state"] = self.evaluator.state
        search["node_limit"] = min(nodes or _UNLIMITED, _UNLIMITED)
        search["nodes"] = search["stopped"] = search["killers"] = 0

    def _allow(self, root_moves: list[int]) -> None:
        self._search["root_move_count"] = len(root_moves)
        self._search["root_moves"][: len(root_moves)] = root_moves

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


def _mate_is_settled(found: SearchResult) -> bool:
    # Reductions can hide a shorter mate, so look twice as deep as the one found.
    return found.mate is not None and found.depth >= 4 * abs(found.mate)
