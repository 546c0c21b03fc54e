"""A move's place among the policy's logits: its origin, as the mover sees it, and then its plane.

The planes are 56 queen moves (8 directions, 7 distances), 8 knight moves, and 12 promotions
(4 pieces, 3 directions). Castling is the king's two steps.
"""

import numpy as np
from numpy.typing import NDArray

from chesseval.rules.board import KNIGHT, QUEEN
from chesseval.rules.movegen import Moves

_DIRECTIONS = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]
_JUMPS = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]
_STEPS = [  # files, ranks, promotion
    *((far * files, far * ranks, 0) for files, ranks in _DIRECTIONS for far in range(1, 8)),
    *((files, ranks, 0) for files, ranks in _JUMPS),
    *((files, 1, piece) for piece in range(KNIGHT, QUEEN + 1) for files in (-1, 0, 1)),
]
POLICY_PLANES = len(_STEPS)
LOGITS = 64 * POLICY_PLANES
_MIRROR = 56 | 56 << 6  # flips the ranks of both of a move's squares


def _move_at(origin: int, files: int, ranks: int, promotion: int) -> int:
    file, rank = origin % 8 + files, origin // 8 + ranks
    is_on_board = 0 <= file < 8 and 0 <= rank < 8
    return origin | (8 * rank + file) << 6 | promotion << 12 if is_on_board else 0


_MOVES = np.array([_move_at(origin, *step) for origin in range(64) for step in _STEPS], np.uint16)
_PLACES = np.zeros(1 << 15, np.int32)
_PLACES[_MOVES] = np.arange(LOGITS)


def places_of(moves: Moves, sides: NDArray[np.int8]) -> NDArray[np.int32]:
    """`sides` says who makes each move, and broadcasts against `moves`."""
    return np.asarray(_PLACES[moves ^ _MIRROR * sides.astype(np.uint16)])


def moves_at(places: NDArray[np.int32], sides: NDArray[np.int8]) -> Moves:
    """The inverse of `places_of`."""
    return np.asarray(_MOVES[places] ^ _MIRROR * sides.astype(np.uint16))
