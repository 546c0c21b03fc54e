"""A 3 x 3 convolution where few values are zero, with a quarter of the products.

This is Winograd's F(4 x 4, 3 x 3) (Lavin and Gray, 2016). A tile of 4 x 4 outputs comes from 6 x 6
inputs. Once those and the kernel are transformed, each of the 36 places is a product of its own,
and the results are transformed back. Rounding errors are some ten times those of a plain sum.
"""

from typing import NamedTuple

import numpy as np

from chesseval.inference.vectors import (
    LANES,
    Pointer,
    Vector,
    add,
    load,
    multiply,
    multiply_add,
    store,
    subtract,
    sums_in_registers,
)
from chesseval.networks.cpu.arena import Arena, Floats, rounded_up
from chesseval.networks.cpu.convolutions import fetch, finish
from chesseval.networks.cpu.nonzeros import floats_of
from chesseval.runs.jit import compiled, inlined, kernel

_Vectors = tuple[Vector, ...]

_TILE, _SPAN = 4, 6
_PLACES = _SPAN * _SPAN
_ROWS = 4  # of a product at once, whose sums keep the multipliers busy
_PANEL = 2 * LANES if sums_in_registers() >= _ROWS * 2 * LANES else LANES  # channels
_POSITIONS_AT_ONCE = 2  # More would leave the nearest cache.
_ALONG_ONE_AXIS = np.array(
    [[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]
)
_FORTH = (np.kron(_ALONG_ONE_AXIS, _ALONG_ONE_AXIS) / 24**2).astype(np.float32)
_BACK = np.pad(_FORTH.T, [(0, 3), (0, 0)]).copy()  # with a multiple of _ROWS rows


class _Matrix(NamedTuple):
    floats: Pointer
    down: int  # the distance to the next row
    across: int  # and to the next column, which is 1 except on the left of a product


def suits(grids: Floats, width: int) -> bool:
    """Whether whole tiles cover the grids, and their channels and the outputs' are not too few."""
    _, rows, columns, channels = grids.shape
    return not (rows % _TILE or columns % _TILE) and min(channels, width) >= LANES // 2


def convolve(
    grids: Floats, kernel: Floats, bias: Floats, outputs: Floats, ending: int, arena: Arena
) -> Floats:
    """As `convolutions.convolve`."""
    channels, width = (rounded_up(length, LANES) for length in kernel.shape[2:])
    grids, outputs = arena.resized(grids, channels), arena.resized(outputs, width)
    taps = arena.resized(kernel, channels, width).reshape(9, channels, width)
    weights, room = arena.empty(_PLACES, channels, width), _room(grids, width, arena)
    _transform_kernel(_FORTH, taps, weights)
    _convolve(grids, weights, arena.resized(bias, width), ending, outputs, *room)
    return arena.resized(outputs, len(bias))


def correlate(slopes: Floats, grids: Floats, arena: Arena) -> Floats:
    """As `convolutions.correlate`."""
    channels, width = rounded_up(grids.shape[3], LANES), rounded_up(slopes.shape[3], LANES)
    sums, gradient = arena.zeros(_PLACES, channels, width), arena.empty(len(_BACK), channels, width)
    inputs = arena.resized(grids, channels)
    _correlate(arena.resized(slopes, width), inputs, sums, *_room(inputs, width, arena))
    _transform_kernel(_BACK, sums, gradient)
    return gradient[:9].reshape(3, 3, channels, width)[:, :, : grids.shape[3], : slopes.shape[3]]


def _room(grids: Floats, width: int, arena: Arena) -> tuple[Floats, Floats, Floats, Floats]:
    """For inputs and for outputs: a row of tiles half transformed, and then finished tiles."""
    _, rows, columns, channels = grids.shape
    tiles = rounded_up(_POSITIONS_AT_ONCE * rows * columns // _TILE**2, _ROWS)
    return (
        arena.zeros(_SPAN + 1, columns + 2, channels),
        arena.empty(_SPAN, columns, width),
        arena.empty(tiles, _PLACES, channels),
        arena.empty(tiles, _PLACES, width),
    )


@compiled
def _transform_kernel(transform: Floats, kernel: Floats, sums: Floats) -> None:
    (rows, depth), size = transform.shape, sums[0].size
    right, results = _Matrix(floats_of(kernel), size, 1), _Matrix(floats_of(sums), size, 1)
    _multiply(_Matrix(floats_of(transform), depth, 1), right, results, (rows, depth, size), False)


@compiled
def _convolve(
    grids: Floats,
    weights: Floats,
    bias: Floats,
    ending: int,
    outputs: Floats,
    padded: Floats,
    half: Floats,
    tiles: Floats,
    products: Floats,
) -> None:
    (_, channels, width), each = weights.shape, grids.shape[1] * grids.shape[2] // _TILE**2
    for first in range(0, len(grids), _POSITIONS_AT_ONCE):
        count = min(_POSITIONS_AT_ONCE, len(grids) - first)
        for position in range(count):
            _transform_inputs(grids[first + position], padded, tiles[position * each :])
        for place in range(_PLACES):
            _fetch(grids, first + count, place)
            _fetch(outputs, first, place)
            left = _Matrix(floats_of(tiles[0, place]), _PLACES * channels, 1)
            right = _Matrix(floats_of(weights[place]), width, 1)
            results = _Matrix(floats_of(products[0, place]), _PLACES * width, 1)
            _multiply(left, right, results, (count * each, channels, width), False)
        for position in range(count):
            some = products[position * each :]
            _transform_products(some, half, bias, ending, outputs[first + position])


@compiled
def _correlate(
    slopes: Floats,
    grids: Floats,
    sums: Floats,
    padded: Floats,
    half: Floats,
    tiles: Floats,
    products: Floats,
) -> None:
    (_, channels, width), each = sums.shape, grids.shape[1] * grids.shape[2] // _TILE**2
    for first in range(0, len(grids), _POSITIONS_AT_ONCE):
        count = min(_POSITIONS_AT_ONCE, len(grids) - first)
        for position in range(count):
            _transform_inputs(grids[first + position], padded, tiles[position * each :])
            _transform_slopes(slopes[first + position], half, products[position * each :])
        for place in range(_PLACES):
            _fetch(grids, first + count, place)
            _fetch(slopes, first + count, place)
            left = _Matrix(floats_of(tiles[0, place]), 1, _PLACES * channels)
            right = _Matrix(floats_of(products[0, place]), _PLACES * width, 1)
            results = _Matrix(floats_of(sums[place]), width, 1)
            _multiply(left, right, results, (channels, count * each, width), True)


@inlined
def _fetch(grids: Floats, first: int, place: int) -> None:
    """One place's share of the positions from `first` on."""
    share = _POSITIONS_AT_ONCE * grids[0].size // _PLACES
    fetch(floats_of(grids), first * grids[0].size + place * share, share)


@inlined
def _multiply(
    left: _Matrix, right: _Matrix, results: _Matrix, shape: tuple[int, int, int], adds: bool
) -> None:
    """`left` and `results` need room for a multiple of _ROWS rows."""
    rows, depth, width = shape
    whole = width - width % _PANEL
    for column in range(0, whole, _PANEL):
        for row in range(0, rows, _ROWS):
            _four_rows(left, right, results, row, column, depth, adds, _PANEL)
    for row in range(0, rows if whole < width else 0, _ROWS):
        _four_rows(left, right, results, row, whole, depth, adds, LANES)


@inlined
def _four_rows(
    left: _Matrix,
    right: _Matrix,
    results: _Matrix,
    row: int,
    column: int,
    depth: int,
    adds: bool,
    lanes: int,
) -> None:
    """Each load of `right` serves them all."""
    at, step = row * results.down + column, results.down
    a = b = c = d = multiply(0, load(right.floats, column, lanes))
    for term in range(depth):
        line = load(right.floats, term * right.down + column, lanes)
        factor = row * left.down + term * left.across
        a = multiply_add(left.floats[factor], line, a)
        b = multiply_add(left.floats[factor + left.down], line, b)
        c = multiply_add(left.floats[factor + 2 * left.down], line, c)
        d = multiply_add(left.floats[factor + 3 * left.down], line, d)
    if adds:
        a = add(a, load(results.floats, at, lanes))
        b = add(b, load(results.floats, at + step, lanes))
        c = add(c, load(results.floats, at + 2 * step, lanes))
        d = add(d, load(results.floats, at + 3 * step, lanes))
    _store_all(results.floats, at, step, (a, b, c, d))


@kernel
def _transform_inputs(grid: Floats, half: Floats, tiles: Floats) -> None:
    """Down whole rows of tiles, then across each. The rest of `half` stays zero, as padding."""
    rows, columns, channels = grid.shape
    line, stride, tile = columns * channels, (columns + 2) * channels, 0
    halfway, zeros = floats_of(half), floats_of(half[_SPAN])
    for top in range(0, rows, _TILE):
        above = floats_of(grid[top - 1]) if top else zeros
        below = floats_of(grid[top + _TILE]) if top + _TILE < rows else zeros
        for at in range(0, line, LANES):
            b, c, d, e = _four_at(floats_of(grid[top]), at, line)
            six = _six_from_six(load(above, at, LANES), b, c, d, e, load(below, at, LANES))
            _store_all(halfway, channels + at, stride, six)
        for left in range(0, line, _TILE * channels):
            for y in range(_SPAN):
                target = floats_of(tiles[tile, y * _SPAN])
                for channel in range(0, channels, LANES):
                    six = _six_at(halfway, y * stride + left + channel, channels)
                    _store_all(target, channel, channels, _six_from_six(*six))
            tile += 1


@kernel
def _transform_products(
    tiles: Floats, half: Floats, bias: Floats, ending: int, grid: Floats
) -> None:
    rows, columns, width = grid.shape
    line, halfway, tile = columns * width, floats_of(half), 0
    for top in range(0, rows, _TILE):
        for left in range(0, line, _TILE * width):
            for channel in range(width):  # This place adds once to each of the tile's outputs.
                tiles[tile, _SPAN + 1, channel] += bias[channel]
            for y in range(_SPAN):
                source = floats_of(tiles[tile, y * _SPAN])
                for channel in range(0, width, LANES):
                    four = _four_from_six(*_six_at(source, channel, width))
                    _store_all(halfway, y * line + left + channel, width, four)
            tile += 1
        for at in range(0, line, LANES):
            four = _four_from_six(*_six_at(halfway, at, line))
            for y in range(_TILE):
                finish(floats_of(grid[top]), at + y * line, four[y], LANES, ending)


@kernel
def _transform_slopes(grid: Floats, half: Floats, tiles: Floats) -> None:
    rows, columns, width = grid.shape
    line, halfway, tile = columns * width, floats_of(half), 0
    for top in range(0, rows, _TILE):
        for at in range(0, line, LANES):
            _store_all(halfway, at, line, _six_from_four(*_four_at(floats_of(grid[top]), at, line)))
        for left in range(0, line, _TILE * width):
            for y in range(_SPAN):
                target = floats_of(tiles[tile, y * _SPAN])
                for channel in range(0, width, LANES):
                    four = _four_at(halfway, y * line + left + channel, width)
                    _store_all(target, channel, width, _six_from_four(*four))
            tile += 1


@inlined
def _six_from_six(a: Vector, b: Vector, c: Vector, d: Vector, e: Vector, f: Vector) -> _Vectors:
    """The paper's B transposed, along one axis."""
    near_even, near_odd = multiply_add(c, -4, e), multiply_add(b, -4, d)
    far_even, far_odd = subtract(e, c), subtract(d, b)
    return (
        multiply_add(subtract(a, c), 4, far_even),
        add(near_even, near_odd),
        subtract(near_even, near_odd),
        multiply_add(far_odd, 2, far_even),
        multiply_add(far_odd, -2, far_even),
        multiply_add(far_odd, -4, subtract(f, d)),
    )


@inlined
def _four_from_six(a: Vector, b: Vector, c: Vector, d: Vector, e: Vector, f: Vector) -> _Vectors:
    """The paper's A transposed."""
    near_sum, near_gap, far_sum, far_gap = add(b, c), subtract(b, c), add(d, e), subtract(d, e)
    return (
        add(a, add(near_sum, far_sum)),
        multiply_add(far_gap, 2, near_gap),
        multiply_add(far_sum, 4, near_sum),
        add(multiply_add(far_gap, 8, near_gap), f),
    )


@inlined
def _six_from_four(a: Vector, b: Vector, c: Vector, d: Vector) -> _Vectors:
    """The paper's A."""
    near_even, near_odd = add(a, c), add(b, d)
    far_even, far_odd = multiply_add(c, 4, a), multiply_add(d, 4, b)
    return (
        a,
        add(near_even, near_odd),
        subtract(near_even, near_odd),
        multiply_add(far_odd, 2, far_even),
        multiply_add(far_odd, -2, far_even),
        d,
    )


@inlined
def _four_at(source: Pointer, at: int, step: int) -> _Vectors:
    first, second = load(source, at, LANES), load(source, at + step, LANES)
    return first, second, load(source, at + 2 * step, LANES), load(source, at + 3 * step, LANES)


@inlined
def _six_at(source: Pointer, at: int, step: int) -> _Vectors:
    a, b, c, d = _four_at(source, at, step)
    return a, b, c, d, load(source, at + 4 * step, LANES), load(source, at + 5 * step, LANES)


@inlined
def _store_all(target: Pointer, at: int, step: int, vectors: _Vectors) -> None:
    for number in range(len(vectors)):
        store(target, at + number * step, vectors[number])
