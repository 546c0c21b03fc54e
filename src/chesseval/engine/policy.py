"""What guides a Monte Carlo search: a prior for each move and a value for each position."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chesseval.inference.evaluator import CENTIPAWNS_FOR_TENFOLD_ODDS, Evaluator
from chesseval.rules.attacks import in_check
from chesseval.rules.board import BOARD, Boards
from chesseval.rules.exchange import gains_at_least, immediate_gain
from chesseval.rules.movegen import MAX_MOVES, Moves, legal_moves
from chesseval.rules.moves import NO_MOVE, play
from chesseval.runs.jit import compiled

# Weights beside a quiet, safe move's 1.
_PER_PAWN_WON, _EVEN_TRADE, _GIVES_MATERIAL = 10.0, 4.0, 0.25
_CHECK_FACTOR, _MATE_FACTOR = 3.0, 1e4


class PolicyValue(Protocol):
    def __call__(self, boards: Boards, moves: Moves, /) -> tuple[ArrayLike, ArrayLike]:
        """Judges a batch of positions, none of them a finished game.

        Args:
            boards: [n] positions. The search reuses both arrays: copy whatever is kept.
            moves: [n, width] the legal moves of each, padded with 0.

        Returns:
            priors: [n, width] weights, none negative, which need not add up to 1.
            values: [n] expected results for the side to move, from -1 (lost) to 1 (won).
        """


class ValueOnly:
    """Lets an evaluator guide the search. The priors are the same whichever it is."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def __call__(self, boards: Boards, moves: Moves, /) -> tuple[ArrayLike, ArrayLike]:
        scores = self._evaluator.scores(boards).tolist()
        # For a classifier this gives back P(win) - P(loss).
        centipawns = np.array([self._evaluator.centipawns(score) for score in scores])
        values = np.tanh(centipawns * np.log(10) / (2 * CENTIPAWNS_FOR_TENFOLD_ODDS))
        return _tactical_priors(boards, moves), values


@compiled
def _tactical_priors(boards: Boards, moves: Moves) -> NDArray[np.float32]:
    """Favours captures and checks, or an average over replies would hide the one that refutes."""
    priors = np.zeros(moves.shape, np.float32)
    after, replies = np.empty(1, BOARD)[0], np.empty(MAX_MOVES, np.uint16)
    for row in range(len(boards)):
        board = boards[row]
        for column, move in enumerate(moves[row]):
            if move == NO_MOVE:
                break
            gain = immediate_gain(board, move)
            if gain > 0 and gains_at_least(board, move, 1):
                weight = _PER_PAWN_WON * gain
            elif gains_at_least(board, move, 0):
                weight = _EVEN_TRADE if gain > 0 else 1.0
            else:
                weight = _GIVES_MATERIAL
            play(board, move, after)
            if in_check(after):
                weight *= _CHECK_FACTOR if legal_moves(after, replies, 0) else _MATE_FACTOR
            priors[row, column] = weight
    return priors
