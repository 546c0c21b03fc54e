"""A 3 x 3 convolution with `same` padding, and its kernel's gradient, at a cost for each non-zero.

Grids are [positions, rows, columns, channels]. Both passes keep 96 sums in registers, which are
three cells of 32 channels, and add a row of 96 numbers to them for each value that is not zero.
Their lists end in a marker: LLVM would unroll a counted loop, and so add a branch to guess wrong.
"""

import numpy as np

from chesseval.inference.vectors import (
    LANES,
    Pointer,
    Vector,
    floats_at,
    load,
    maximum,
    multiply_add,
    prefetch,
    store,
    where_greater,
)
from chesseval.networks.cpu.arena import Arena, Floats, Integers, rounded_up
from chesseval.networks.cpu.nonzeros import GROUP, floats_of, indices_of, list_nonzeros
from chesseval.runs.jit import compiled, inlined

_PANEL = 32  # channels
_SUMS = 3 * _PANEL

# What becomes of a sum. The last two save a ReLU's own pass, forward and backward: a sum that is
# GATED overwrites an output of the ReLU, and is kept only if that was above zero.
PLAIN, RECTIFIED, GATED = range(3)


def convolve(
    grids: Floats, kernel: Floats, bias: Floats, outputs: Floats, ending: int, arena: Arena
) -> Floats:
    """Skips the zeros of `grids`. It gives `outputs`, or another array if they need padding."""
    _, rows, columns, _ = grids.shape
    channels, width = rounded_up(kernel.shape[2], GROUP), rounded_up(kernel.shape[3], _PANEL)
    panels = arena.resized(kernel, channels, width).reshape(3, 3 * channels, -1, _PANEL)
    outputs = arena.resized(outputs, width)
    _convolve(
        arena.resized(grids, channels),
        arena.copy(panels.transpose(2, 1, 0, 3)),
        arena.resized(bias, width),
        ending,
        outputs,
        arena.empty(rows * columns * channels + GROUP, dtype=np.int32),
        arena.empty(rows * columns + 1, dtype=np.int32),
    )
    return arena.resized(outputs, kernel.shape[3])


def correlate(sparse: Floats, dense: Floats, arena: Arena) -> Floats:
    """At [i, j, d, s], the sum over all cells of sparse[y, x, s] * dense[y + i - 1, x + j - 1, d].

    That is a kernel's gradient, given the slopes of its outputs and then its inputs.
    """
    _, rows, columns, _ = sparse.shape
    channels, width = rounded_up(sparse.shape[3], GROUP), rounded_up(dense.shape[3], _PANEL)
    sums = arena.zeros(width // _PANEL, channels, 3, 3, _PANEL)
    _correlate(
        arena.resized(sparse, channels),
        arena.resized(dense, width),
        sums,
        arena.zeros(rows + 3, columns + 1, _PANEL),
        arena.empty(rows * columns * channels + GROUP, dtype=np.int32),
        arena.empty(channels, (rows * columns + 1) | 1, 2, dtype=np.int32),
    )
    gradient = sums.transpose(2, 3, 0, 4, 1).reshape(3, 3, width, channels)
    return gradient[:, :, : dense.shape[3], : sparse.shape[3]]


@inlined
def finish(outputs: Pointer, at: int, sums: Vector, lanes: int, ending: int) -> None:
    if ending == RECTIFIED:
        store(outputs, at, maximum(0, sums))
    elif ending == GATED:
        store(outputs, at, where_greater(load(outputs, at, lanes), 0, sums))
    else:
        store(outputs, at, sums)


@inlined
def fetch(floats: Pointer, start: int, count: int) -> None:
    """A batch outgrows the cache, so each pass asks for what comes next while it multiplies."""
    for at in range(start, start + count, LANES):
        prefetch(floats, at)


@compiled
def _convolve(
    grids: Floats,
    panels: Floats,
    bias: Floats,
    ending: int,
    outputs: Floats,
    found: Integers,
    starts: Integers,
) -> None:
    _, rows, columns, channels = grids.shape
    nonzeros, firsts, width = indices_of(found), indices_of(starts), outputs.shape[3]
    for position in range(len(grids)):
        inputs, results = floats_of(grids[position]), floats_of(outputs[position])
        firsts[0] = count = 0
        for cell in range(rows * columns):
            count = list_nonzeros(inputs, cell * channels, channels, nonzeros, count)
            firsts[cell + 1] = count
        nonzeros[count] = rows * columns * channels
        for panel in range(len(panels)):
            weights, shift = floats_of(panels[panel]), floats_of(bias[panel * _PANEL :])
            for column in range(columns):
                # Three cells side by side have their non-zeros together in the list. They add to
                # the outputs above, at and below the middle one, and so the sums slide down.
                left, right = max(column - 1, 0), min(column + 2, columns)
                above = here = load(shift, 0, _PANEL)
                for row in range(rows):
                    below, cell = load(shift, 0, _PANEL), row * columns + column
                    window = (cell - 1) * channels
                    ahead = (columns + column) * rows + row  # a cell of the next position
                    fetch(inputs, ahead * channels + panel * _PANEL, _PANEL)
                    fetch(results, ahead * width + panel * _PANEL, _PANEL)
                    entry, end = firsts[row * columns + left], (row * columns + right) * channels
                    while nonzeros[entry] < end:
                        index, entry = nonzeros[entry], entry + 1
                        value, at = inputs[index], (index - window) * _SUMS
                        below = multiply_add(value, load(weights, at, _PANEL), below)
                        here = multiply_add(value, load(weights, at + _PANEL, _PANEL), here)
                        above = multiply_add(value, load(weights, at + 2 * _PANEL, _PANEL), above)
                    if row:
                        done = (cell - columns) * width + panel * _PANEL
                        finish(results, done, above, _PANEL, ending)
                    above, here = here, below
                last = ((rows - 1) * columns + column) * width + panel * _PANEL
                finish(results, last, above, _PANEL, ending)


@compiled
def _correlate(
    sparse: Floats, dense: Floats, sums: Floats, framed: Floats, found: Integers, lists: Integers
) -> None:
    """`framed` is a panel of `dense` among zeros. One column of them serves both sides."""
    _, rows, columns, channels = sparse.shape
    width, stride = dense.shape[3], (columns + 1) * _PANEL
    size, share = rows * columns, rows * columns * width // channels
    cells = np.arange(size)
    corners = (cells + cells // columns) * _PANEL  # where each cell's window starts in `framed`
    lengths = np.empty(channels, np.int32)
    frame = floats_of(framed)
    for position in range(len(sparse)):
        _list_by_channel(sparse[position], corners, indices_of(found), lists, lengths)
        source = floats_of(dense[position])
        for panel in range(len(sums)):
            for cell in range(size):
                values = load(source, cell * width + panel * _PANEL, _PANEL)
                store(frame, corners[cell] + stride + _PANEL, values)
            for channel in range(channels):
                # A share of the next position.
                fetch(floats_of(sparse[position]), (channels + channel) * size, size)
                fetch(source, width * size + channel * share, share)
                if not lengths[channel]:
                    continue
                places, totals = indices_of(lists[channel]), floats_of(sums[panel, channel])
                factors = floats_at(lists[channel].ctypes.data)
                places[2 * lengths[channel]] = -1
                for row in range(3):
                    total, entry = load(totals, row * _SUMS, _SUMS), 0
                    while places[entry] >= 0:
                        three_cells = load(frame, places[entry] + row * stride, _SUMS)
                        total = multiply_add(factors[entry + 1], three_cells, total)
                        entry += 2
                    store(totals, row * _SUMS, total)


@inlined
def _list_by_channel(
    grid: Floats, corners: Integers, found: Pointer, lists: Integers, lengths: Integers
) -> None:
    """For each channel, the corner and the value of each cell where it is not zero."""
    values, channels = floats_of(grid), len(lengths)
    places, factors = indices_of(lists), floats_at(lists.ctypes.data)
    lengths[:] = 0
    reciprocal = (1 << 40) // channels + 1  # Dividing would take longer than all the rest.
    for entry in range(list_nonzeros(values, 0, grid.size, found, 0)):
        index = found[entry]
        cell = np.uint64(index * reciprocal >> 40)
        channel = np.uint64(index - np.int64(cell) * channels)
        at = 2 * (np.int64(channel) * lists.shape[1] + lengths[channel])
        places[at], factors[at + 1] = corners[cell], values[index]
        lengths[channel] += 1
