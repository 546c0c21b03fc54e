"""A first dense layer as a sum of rows, one for each piece, and its gradient.

A position marks at most 32 of its inputs. TensorFlow's own sparse products are no faster on a CPU
than multiplying out the zeros.
"""

import numpy as np
from numpy.typing import NDArray

from chesseval.runs.jit import compiled, inlined

Floats = NDArray[np.float32]


@compiled
def sum_rows(kernel: Floats, cells: NDArray[np.int32], marks: Floats) -> Floats:
    sums = np.zeros((len(cells), kernel.shape[1]), np.float32)
    for position in range(len(cells)):
        for piece in range(cells.shape[1]):
            _add(sums[position], marks[position, piece], kernel[cells[position, piece]])
    return sums


@compiled
def spread_over_rows(slopes: Floats, cells: NDArray[np.int32], marks: Floats, rows: int) -> Floats:
    """The gradient for the kernel, from that for the sums."""
    gradient = np.zeros((rows, slopes.shape[1]), np.float32)
    for position in range(len(cells)):
        for piece in range(cells.shape[1]):
            _add(gradient[cells[position, piece]], marks[position, piece], slopes[position])
    return gradient


@inlined
def _add(total: Floats, mark: float, row: Floats) -> None:
    if mark:
        for unit in range(len(row)):
            total[unit] += mark * row[unit]
