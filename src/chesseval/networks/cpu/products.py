"""Products of matrices, at a cost for each value of the left one that is not zero."""

import numpy as np

from chesseval.inference.vectors import Pointer, add, load, multiply_add, store
from chesseval.networks.cpu.arena import Arena, Floats, Integers, rounded_up
from chesseval.networks.cpu.nonzeros import GROUP, floats_of, indices_of, list_nonzeros
from chesseval.runs.jit import compiled, inlined

# The right matrix is taken a tile at a time, which stays in the nearest cache.
_TILE_ROWS, _TILE_COLUMNS = 128, 64
_STRIP = 16


def product(sparse: Floats, dense: Floats, arena: Arena, bias: Floats | None = None) -> Floats:
    """`dense` may be a transposed view."""
    depth, width = rounded_up(len(dense), GROUP), rounded_up(dense.shape[1], _TILE_COLUMNS)
    sums, is_turned = arena.empty(len(sparse), width), not dense.flags.c_contiguous
    _product(
        arena.resized(sparse, depth),
        arena.resized(dense.T, width, depth) if is_turned else arena.resized(dense, depth, width),
        is_turned,
        arena.zeros(width) if bias is None else arena.resized(bias, width),
        sums,
        arena.empty(_TILE_ROWS, _TILE_COLUMNS),
        arena.empty(len(sparse) * _TILE_ROWS + GROUP, dtype=np.int32),
        arena.empty(len(sparse) * _TILE_ROWS),
    )
    return arena.resized(sums, dense.shape[1])


def transposed(matrix: Floats, arena: Arena) -> Floats:
    turned = arena.empty(*matrix.shape[::-1])
    _transpose(matrix, turned)
    return turned


@compiled
def _product(
    sparse: Floats,
    dense: Floats,
    is_turned: bool,
    bias: Floats,
    sums: Floats,
    tile: Floats,
    found: Integers,
    values: Floats,
) -> None:
    depth, width = sparse.shape[1], len(bias)
    weights, totals, held = floats_of(dense), floats_of(sums), floats_of(tile)
    places, factors = indices_of(found), floats_of(values)
    starts = np.zeros(len(sparse) + 1, np.int64)
    zeros = np.zeros(_TILE_COLUMNS, np.float32)
    for top in range(0, depth, _TILE_ROWS):
        height = min(_TILE_ROWS, depth - top)
        for row in range(len(sparse)):
            inputs = floats_of(sparse[row, top:])
            starts[row + 1] = list_nonzeros(inputs, 0, height, places, starts[row])
            for entry in range(starts[row], starts[row + 1]):
                factors[entry] = inputs[places[entry]]
        for left in range(0, width, _TILE_COLUMNS):
            if is_turned:
                _turn(
                    floats_of(dense[left, top:]), depth, held, _TILE_COLUMNS, _TILE_COLUMNS, height
                )
            else:
                for row in range(height):
                    line = load(weights, (top + row) * width + left, _TILE_COLUMNS)
                    store(held, row * _TILE_COLUMNS, line)
            for row in range(len(sparse)):
                total, at = load(floats_of(zeros), 0, _TILE_COLUMNS), row * width + left
                for entry in range(starts[row], starts[row + 1]):
                    line = load(held, places[entry] * _TILE_COLUMNS, _TILE_COLUMNS)
                    total = multiply_add(factors[entry], line, total)
                earlier, place = (totals, at) if top else (floats_of(bias), left)
                store(totals, at, add(total, load(earlier, place, _TILE_COLUMNS)))


@compiled
def _transpose(matrix: Floats, turned: Floats) -> None:
    rows, columns = matrix.shape
    _turn(floats_of(matrix), columns, floats_of(turned), rows, rows, columns)


@inlined
def _turn(source: Pointer, step: int, target: Pointer, gap: int, rows: int, columns: int) -> None:
    """Transposes. `step` and `gap` are the distances between the rows of the source and target."""
    whole = rows - rows % _STRIP
    for top in range(0, whole, _STRIP):
        for column in range(columns):
            for row in range(_STRIP):
                target[column * gap + top + row] = source[(top + row) * step + column]
    for row in range(whole, rows):
        for column in range(columns):
            target[column * gap + row] = source[row * step + column]
