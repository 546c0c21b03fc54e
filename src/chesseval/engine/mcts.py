"""Monte Carlo tree search by PUCT, which evaluates its leaves in batches."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chesseval.engine.draws import ROOT
from chesseval.engine.history import History
from chesseval.engine.interface import Progress, SearchResult, Stop
from chesseval.engine.limits import Limits
from chesseval.engine.policy import PolicyValue, ValueOnly
from chesseval.engine.scores import MAX_PLY, moves_to_mate
from chesseval.engine.tree import NODE, UNPROVEN, Batch, best_line, gather, grow, last_moves, plant
from chesseval.errors import ChessevalError
from chesseval.inference.evaluator import CERTAIN_WIN, Evaluator, classifier_centipawns
from chesseval.rules.board import Boards, new_boards
from chesseval.rules.movegen import MAX_MOVES, Moves
from chesseval.rules.notation import move_from_uci, move_to_uci

_MAX_BATCH = 1024
_MAX_TREE_MB = 32_768  # its indices have 32 bits


@dataclass(frozen=True)
class WithPast:
    """A policy-value function that is also told how each position came about.

    After `boards` and `moves`, it gets the last moves, [n, plies], newest first and padded with 0,
    and how often each position has occurred before, [n]. Both cover the game and the search.
    """

    guide: Callable[[Boards, Moves, Moves, NDArray[np.int8]], tuple[ArrayLike, ArrayLike]]
    plies: int

    def __post_init__(self) -> None:
        if not 0 <= self.plies <= ROOT:
            raise ChessevalError(f"plies must be from 0 to {ROOT}, not {self.plies}")


class Mcts:
    """Searches with a policy-value function, or with an evaluator, which gives values only.

    Nothing is random and no tree is kept, so a search limited by nodes or depth always gives the
    same result. It also ends when the result is certain or the tree is full.
    """

    def __init__(
        self,
        guide: PolicyValue | WithPast | Evaluator,
        *,
        batch_size: int = 32,
        exploration: float = 1.5,
        tree_mb: int = 512,
    ) -> None:
        if not 1 <= batch_size <= _MAX_BATCH:
            raise ChessevalError(f"batch_size must be from 1 to {_MAX_BATCH}, not {batch_size}")
        if not 0 < exploration < math.inf:
            raise ChessevalError(f"exploration must be a positive number, not {exploration}")
        if not 1 <= tree_mb <= _MAX_TREE_MB:
            raise ChessevalError(f"tree_mb must be from 1 to {_MAX_TREE_MB}, not {tree_mb}")
        self._guide = ValueOnly(guide) if isinstance(guide, Evaluator) else guide
        self._exploration = float(exploration)
        self._history = History()
        self._keys = np.zeros(ROOT + MAX_PLY + 1, np.int64)
        self._line = new_boards(MAX_PLY + 1)
        self._batch = Batch(
            np.zeros(batch_size, np.int64),
            new_boards(batch_size),
            np.zeros((batch_size, MAX_MOVES), np.uint16),
            np.zeros(batch_size, np.int8),
        )
        self._game_moves = np.zeros(guide.plies if isinstance(guide, WithPast) else 0, np.uint16)
        try:
            self._tree = np.empty(tree_mb * 2**20 // NODE.itemsize, NODE)  # paged in as it grows
        except MemoryError:
            raise ChessevalError(f"no memory for a tree of {tree_mb} MB") from None

    def new_game(self) -> None:
        """Does nothing, since no search remembers another."""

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
        """As `AlphaBeta.search`, but a node is a visit, and depth is the best line's length."""
        limits = Limits(nodes, depth, seconds, stop, lines)
        self._line[0] = self._history.replay(fen, moves)
        self._history.write_keys(self._keys)
        chosen = self._history.next_moves(root_moves)
        for age in range(len(self._game_moves)):
            self._game_moves[age] = move_from_uci(moves[-1 - age]) if age < len(moves) else 0
        tree, root = self._tree, self._tree[0]
        plant(tree)
        size, reported, budget = 1, 0, min(nodes or len(tree), len(tree))
        while True:
            room = (len(tree) - size) // MAX_MOVES
            visits = min(len(self._batch.nodes), room, budget - int(root["visits"]))
            count = gather(tree, self._line, self._keys, self._exploration, visits, self._batch)
            if chosen and size == 1:  # The first batch is the root alone.
                self._batch.moves[0] = np.pad(chosen, (0, MAX_MOVES - len(chosen)))
            if count:
                size = grow(tree, size, self._batch, *self._judge(count))
            is_over = visits == 0 or root["outcome"] != UNPROVEN or limits.expired()
            if is_over or (depth is not None and len(self._best_line()) >= depth):
                return self._result(lines)
            if progress and root["visits"] >= 2 * reported:
                reported = int(root["visits"])
                progress(self._result(lines))

    def _judge(self, count: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        moves = self._batch.moves[:count]
        moves = moves[:, : np.count_nonzero(moves.any(axis=0))].copy()
        boards = self._batch.boards[:count]
        if isinstance(self._guide, WithPast):
            past = last_moves(self._tree, self._batch.nodes[:count], self._game_moves)
            answer = self._guide.guide(boards, moves, past, self._batch.repetitions[:count])
        else:
            answer = self._guide(boards, moves)
        priors, values = (np.array(part, np.float32, order="C") for part in answer)
        if priors.shape != moves.shape or values.shape != (count,):
            raise ChessevalError(
                f"the policy-value function must give priors of shape {moves.shape} and values of "
                f"shape {(count,)}, not {priors.shape} and {values.shape}"
            )
        priors[moves == 0] = 0
        if not (0 <= priors.min() <= priors.max() < math.inf and np.abs(values).max() <= 1):
            raise ChessevalError(
                "the policy-value function must give finite priors, none negative, "
                "and values from -1 to 1"
            )
        return priors, values

    def _best_line(self, passed_over: Sequence[int] = ()) -> list[int]:
        return best_line(self._tree, np.array(passed_over, np.int64))

    def _result(self, count: int) -> SearchResult:
        lines = [self._best_line()]
        while len(lines) < min(count, self._tree[0]["children"]):
            lines.append(self._best_line([line[0] for line in lines]))
        visited = [line for line in lines[1:] if self._tree[line[0]]["visits"]]
        others = tuple(self._result_of(line, is_best=False) for line in visited)
        return replace(self._result_of(lines[0], is_best=True), others=others)

    def _result_of(self, nodes: list[int], *, is_best: bool) -> SearchResult:
        line, root = self._tree[nodes], self._tree[0]
        if is_best and root["outcome"] != UNPROVEN:
            score = int(root["outcome"])
        elif not is_best and line[0]["outcome"] != UNPROVEN:
            score = int(np.sign(line[0]["outcome"]) - line[0]["outcome"])  # one ply further away
        elif line[0]["visits"]:
            score = round(-CERTAIN_WIN * line[0]["total"] / line[0]["visits"])
        else:
            score = round(CERTAIN_WIN * root["total"] / root["visits"])
        pv = tuple(map(move_to_uci, line["move"]))
        return SearchResult(
            move=pv[0] if pv else None,
            score=score,
            centipawns=classifier_centipawns(score) if abs(score) <= CERTAIN_WIN else score,
            mate=moves_to_mate(score),
            depth=len(pv),
            nodes=int(root["visits"]),
            pv=pv,
        )
