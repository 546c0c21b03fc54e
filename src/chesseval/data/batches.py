"""Positions held in 32 bytes each, and handed to a network as the cells that their pieces mark."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from chesseval.data.encodings import Encoding, seen_by_mover
from chesseval.rules.board import EMPTY, Boards
from chesseval.runs.jit import compiled

_MOST_PIECES = 32

Squares: TypeAlias = NDArray[np.uint8]  # [positions, 32]: the mover's view, two squares to a byte


def pack(boards: Boards) -> Squares:
    seen = seen_by_mover(boards).view(np.uint8)
    return np.ascontiguousarray(seen[:, 0::2] | seen[:, 1::2] << 4)


def mirrored(squares: Squares) -> Squares:
    """With the a-file and the h-file changing places."""
    turned = squares.view(np.uint32).byteswap().view(np.uint8)  # A rank is four bytes.
    return np.asarray(turned << 4 | turned >> 4)


def marks_of(squares: Squares, encoding: Encoding) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Position i's flattened input is the sum of each `marks[i, k]` at `cells[i, k]`."""
    index, value = encoding.index.astype(np.int32), encoding.value.astype(np.float32)
    return _mark(squares, index.ravel(), value.ravel())


@compiled
def _mark(
    squares: NDArray[np.uint8], index: NDArray[np.int32], value: NDArray[np.float32]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    cells = np.zeros((len(squares), _MOST_PIECES), np.int32)
    marks = np.zeros((len(squares), _MOST_PIECES), np.float32)
    placed = np.empty(64, np.uint16)  # 64 * piece + square, for each piece on the board
    for row in range(len(squares)):
        count = np.uint64(0)
        for pair in range(32):
            for square in (2 * pair, 2 * pair + 1):
                piece = squares[row, pair] >> (4 * (square & 1)) & 15
                placed[count] = 64 * piece + square
                count += np.uint64(piece != EMPTY)  # A branch would be mispredicted half the time.
        for mark in range(count):
            cells[row, mark], marks[row, mark] = index[placed[mark]], value[placed[mark]]
    return cells, marks
