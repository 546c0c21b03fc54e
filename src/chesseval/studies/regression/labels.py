"""Positions with White to move, labelled in pawns with Stockfish's evaluation."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from chesseval.data.encodings import Encoding, encode_boards
from chesseval.data.positions import Positions, Sample
from chesseval.data.store import MAX_CENTIPAWNS, NO_EVAL, GameStore
from chesseval.errors import ChessevalError
from chesseval.rules.attacks import in_check
from chesseval.rules.board import WHITE, Boards
from chesseval.rules.movegen import MAX_MOVES, legal_moves
from chesseval.runs.jit import compiled

CAP, FORCED_MATE, CHECKMATE = 63, 127, 255

SIGNED = Encoding.from_rule(
    (8, 8, 6), lambda piece, rank, file: ((rank, file, piece % 6), 1 if piece < 6 else -1)
)


@dataclass(frozen=True)
class Labelled:
    """Whole games, each in the order of its moves."""

    boards: Boards
    labels: NDArray[np.float32]
    game: NDArray[np.int64]  # a number for each position's game
    ply: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.labels)

    def inputs(self, rows: slice | NDArray[np.integer]) -> NDArray[np.float32]:
        """From White's side, even where Black is to move, having been mated."""
        boards = self.boards[rows].copy()
        boards["side"] = WHITE
        return encode_boards(boards, SIGNED)


def labelled(games: GameStore, sample: Sample, count: int) -> Labelled:
    """The first `count` positions that have a label, or all of them if there are fewer."""
    # About half of the evaluations are of a position with White to move.
    to_a_game = games.summary["evals"] / max(len(games), 1) / 2
    if not to_a_game:
        raise ChessevalError("regression.corpus: its games have no [%eval] comments to learn from")
    enough = math.ceil(1.25 * count / to_a_game) + 10
    positions = Positions(games, replace(sample, games=enough), needs_results=False)
    (records, ply), boards = positions.origins(), positions.load()[0]
    evals = positions.evals()
    labels = np.where(boards["side"] == WHITE, labels_of(evals), np.nan)

    # Lichess puts no evaluation on a mating move, so checkmates are found on the board.
    last = np.flatnonzero(ply == records["plies"])
    over, checked = _endings(boards[last])
    mates = np.where(boards["side"][last] == WHITE, -CHECKMATE, CHECKMATE)
    labels[last[over]] = np.where(checked, mates, np.nan)[over]
    game = positions.game_of_each()
    is_analysed = np.isin(game, game[evals != NO_EVAL])  # Other games would give mates alone.

    kept = np.flatnonzero(~np.isnan(labels) & is_analysed)[:count]
    if not len(kept):
        raise ChessevalError(f"regression.corpus: no {sample.part} game has an [%eval] comment")
    return Labelled(boards[kept], labels[kept].astype(np.float32), game[kept], ply[kept])


def labels_of(evals: NDArray[np.int16]) -> NDArray[np.float64]:
    """From a store's evaluations to pawns; NaN where there is none."""
    centipawns = np.where(evals == NO_EVAL, np.nan, evals.astype(float))
    is_mate = np.abs(centipawns) > MAX_CENTIPAWNS
    return np.where(is_mate, FORCED_MATE * np.sign(centipawns), (centipawns / 100).clip(-CAP, CAP))


@compiled
def _endings(boards: Boards) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether each mover has no move, and whether it is in check."""
    over, checked = np.empty(len(boards), np.bool_), np.empty(len(boards), np.bool_)
    moves = np.empty(MAX_MOVES, np.uint16)
    for row in range(len(boards)):
        over[row] = legal_moves(boards[row], moves, 0) == 0
        checked[row] = in_check(boards[row])
    return over, checked
