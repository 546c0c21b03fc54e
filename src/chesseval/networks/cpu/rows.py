"""The first layer's input, which is given as the cells that a position's pieces mark.

A position marks at most 32 inputs, so a dense layer is a sum of so many rows of its kernel.
"""

from chesseval.networks.cpu.arena import Floats, Integers
from chesseval.runs.jit import compiled, inlined


@compiled
def expand(cells: Integers, marks: Floats, inputs: Floats) -> None:
    for position in range(len(cells)):
        for piece in range(cells.shape[1]):
            inputs[position, cells[position, piece]] += marks[position, piece]


@compiled
def sum_rows(kernel: Floats, cells: Integers, marks: Floats, sums: Floats) -> None:
    for position in range(len(cells)):
        for piece in range(cells.shape[1]):
            _add(sums[position], marks[position, piece], kernel[cells[position, piece]])


@compiled
def spread_over_rows(slopes: Floats, cells: Integers, marks: Floats, gradient: Floats) -> None:
    """The gradient for the kernel, from that for the sums."""
    for position in range(len(cells)):
        for piece in range(cells.shape[1]):
            _add(gradient[cells[position, piece]], marks[position, piece], slopes[position])


@inlined
def _add(total: Floats, mark: float, row: Floats) -> None:
    if mark:
        for unit in range(len(row)):
            total[unit] += mark * row[unit]
