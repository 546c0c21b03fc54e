"""Turns a network's stages into operations for the interpreter."""

import math
from dataclasses import replace
from typing import Any

import numba
import numpy as np
from numba.core.codegen import get_host_cpu_features
from numpy.typing import ArrayLike, NDArray

from chesseval.data.encodings import Encoding
from chesseval.inference import operations as op
from chesseval.inference.layers import Activation, Rectifier, Sigmoid
from chesseval.inference.memory import Grid, Memory, as_words, padded, round_up
from chesseval.inference.network import Network
from chesseval.inference.stages import OFF_GRID, Floats, Linear, Pool, Regroup, Stage, Window, fuse
from chesseval.inference.vectors import LANES
from chesseval.rules.board import BLACK, EMPTY, WHITE

_PANEL_OVERHEAD = 32  # In columns' worth of time.


class Program:
    """A PROGRAM record at `address`, with all that it points to."""

    def __init__(self, network: Network) -> None:
        self._memory = Memory()
        self._steps: list[NDArray[np.void]] = []  # Each is one operation for each side to move.
        with np.errstate(over="ignore", invalid="ignore"):
            stages = fuse(network)
            grid = self._read_board(network.encoding, stages)
            for stage in stages:
                grid = self._add_stage(stage, grid)
        record = np.zeros(1, op.PROGRAM)
        record["operations"] = [
            self._memory.keep(np.array(self._steps)[:, side], op.OPERATION)
            for side in (WHITE, BLACK)
        ]
        record["length"] = len(self._steps)
        record["outputs"] = grid.values
        record["is_classifier"] = network.output == "wdl"
        record["scale"] = network.scale
        self.address = self._memory.keep(record, op.PROGRAM)

    def _read_board(self, encoding: Encoding, stages: list[Stage]) -> Grid:
        """Adds the first operation, and removes the first stage if that does its work too."""
        memory, first = self._memory, stages[0] if stages else None
        if isinstance(first, Linear) and first.flattens:
            del stages[0]
            memory.budget.require(op.PLACEMENTS * first.channels)
            rows = first.kernel[0, encoding.index.ravel()] * encoding.value.reshape(-1, 1)
            sources = memory.keep_by_placement(np.arange(op.PLACEMENTS), 0, np.int32)
            return self._add_product(op.SUM_PIECES, first, rows, None, sources=sources)
        channels = encoding.shape[-1]
        if isinstance(first, Regroup):
            del stages[0]
            channels = first.channels
        grid = memory.grid(math.prod(encoding.shape) // channels, channels)
        indices = grid.indices[encoding.index]
        self._add(
            op.ENCODE,
            None,
            grid,
            sources=memory.keep_by_placement(indices, grid.zeros_index, np.int32),
            reach=memory.keep_by_placement(encoding.index // channels, 0, np.int32),
            weights=memory.keep_by_placement(encoding.value, 0, np.float32),
            memory=memory.keep_for_each_side(np.full(64, EMPTY), np.int32),
        )
        return grid

    def _add_stage(self, stage: Stage, inputs: Grid) -> Grid:
        if isinstance(stage, Regroup):
            return self._add_regroup(stage, inputs)
        if isinstance(stage, Pool):
            return self._add_pool(stage, inputs)
        if stage.flattens:
            return self._add_dense(stage, inputs)
        return self._add_convolution(stage, inputs)

    def _add_regroup(self, stage: Regroup, inputs: Grid) -> Grid:
        outputs = self._memory.grid(stage.cells, stage.channels)
        pairs = np.stack([inputs.indices, outputs.indices], axis=1)
        sources = self._memory.keep(pairs, np.int32)
        self._add(op.REGROUP, inputs, outputs, sources=sources, source_count=len(pairs))
        return outputs

    def _add_dense(self, stage: Linear, inputs: Grid) -> Grid:
        memory, size = self._memory, inputs.cells * inputs.size
        memory.budget.require(size * stage.channels)
        rows = np.zeros((size, stage.channels))
        rows[inputs.indices] = stage.kernel[0]
        one_cell = Grid(1, size, size, inputs.values, memory.full_set(1))
        if stage.channels <= op.FEW and not stage.activation:
            outputs = memory.grid(1, stage.channels)
            weights = memory.keep(padded(rows * stage.scale, op.FEW).T)
            shift = memory.keep(padded(_whole_bias(stage), op.FEW))
            self._add(op.LAST_DENSE, one_cell, outputs, weights=weights, shift=shift)
            return outputs
        kind = op.NARROW_DENSE if max(size, stage.channels) <= op.NARROW else op.DENSE
        return self._add_product(kind, stage, rows, one_cell)

    def _add_product(
        self, kind: int, stage: Linear, rows: Floats, inputs: Grid | None, **fields: Any
    ) -> Grid:
        width = op.NARROW if kind == op.NARROW_DENSE else panel_width(stage.channels)
        outputs = self._memory.grid(1, stage.channels, multiple=width)
        panels = self._panels(rows * stage.scale, _whole_bias(stage), width)
        self._add(kind, inputs, outputs, **fields, **panels, **_activation(stage.activation))
        return outputs

    def _add_convolution(self, stage: Linear, inputs: Grid) -> Grid:
        """A cell's partial results, one row for each tap, are kept until the cell changes."""
        taps, size = len(stage.kernel), round_up(stage.channels, LANES)
        self._memory.budget.require(inputs.size * taps * size)
        rows = np.zeros((inputs.size, taps, size))
        rows[: inputs.channels, :, : stage.channels] = stage.kernel.transpose(1, 0, 2)
        tap_bias, width = padded(stage.tap_bias, size).ravel(), panel_width(taps * size)
        # The inputs start at zero, so the partial results start at the biases.
        partials = self._memory.grid(inputs.cells, taps * size, multiple=width, start=tap_bias)
        partials = replace(partials, changed=inputs.changed)
        panels = self._panels(rows.reshape(inputs.size, -1), tap_bias, width)
        self._add(op.SCATTER, inputs, partials, **panels)
        indices = stage.sources * partials.size + np.arange(taps) * size
        return self._add_gather(op.GATHER_SUM, stage, partials, indices, partials.zeros_index)

    def _add_pool(self, stage: Pool, inputs: Grid) -> Grid:
        indices = stage.sources * inputs.size
        if stage.reduction == "max":
            # A maximum is the same for reading one of its cells twice.
            repeated = indices.max(axis=1, keepdims=True)
            return self._add_gather(op.GATHER_MAX, stage, inputs, indices, repeated)
        shares = self._memory.keep(1 / (stage.sources != OFF_GRID).sum(axis=1))
        zeros = inputs.zeros_index
        return self._add_gather(op.GATHER_AVERAGE, stage, inputs, indices, zeros, weights=shares)

    def _add_gather(
        self,
        kind: int,
        stage: Window,
        inputs: Grid,
        indices: NDArray[np.int64],
        off_grid_index: ArrayLike,
        **fields: Any,
    ) -> Grid:
        memory = self._memory
        outputs = memory.grid(stage.cells, stage.channels)
        on_grid = stage.sources != OFF_GRID
        is_read_by = np.zeros((inputs.cells, stage.cells), bool)
        is_read_by[stage.sources[on_grid], on_grid.nonzero()[0]] = True
        self._add(
            kind,
            inputs,
            outputs,
            sources=memory.keep(np.where(on_grid, indices, off_grid_index), np.int32),
            source_count=indices.shape[1],
            reach=memory.keep(as_words(is_read_by), np.int64),
            memory=memory.full_set(stage.cells),
            scale=memory.keep(padded(stage.scale, outputs.size)),
            shift=memory.keep(padded(stage.shift, outputs.size)),
            **fields,
            **_activation(stage.activation),
        )
        return outputs

    def _panels(self, rows: Floats, bias: Floats, width: int) -> dict[str, int]:
        size = round_up(len(bias), width)
        self._memory.budget.require(len(rows) * size)
        panels = padded(rows, size).reshape(len(rows), -1, width).transpose(1, 0, 2)
        keep = self._memory.keep
        return {"weights": keep(panels), "shift": keep(padded(bias, size)), "width": width}

    def _add(self, kind: int, inputs: Grid | None, outputs: Grid, **fields: Any) -> None:
        """A field that differs by the side to move is given as a pair."""
        step = np.zeros(2, op.OPERATION)
        step["kind"] = kind
        for role, grid in (("input", inputs), ("output", outputs)):
            if grid:
                step[f"{role}s"], step[f"changed_{role}s"] = grid.values, grid.changed
                step[f"{role}_size"] = grid.size
                step[f"{role}_words"] = math.ceil(grid.cells / op.WORD_BITS)
        for name, value in fields.items():
            step[name] = value
        self._steps.append(step)


def _whole_bias(dense: Linear) -> Floats:
    return np.asarray(dense.tap_bias[0] * dense.scale + dense.shift)


def _activation(layer: Activation | None) -> dict[str, Any]:
    if layer is None:
        return {"activation": op.LINEAR}
    if isinstance(layer, Rectifier):
        ceiling = math.inf if layer.ceiling is None else layer.ceiling
        return {"activation": op.RECTIFIER, "slope": layer.slope, "ceiling": ceiling}
    return {"activation": op.SIGMOID if isinstance(layer, Sigmoid) else op.TANH}


def panel_width(outputs: int) -> int:
    """The width that costs least, counting both the padding and the work of starting a panel."""
    widest = _sums_in_registers()
    widths = [width for width in op.PANEL_WIDTHS if width <= widest]
    return min(widths, key=lambda width: math.ceil(outputs / width) * (width + _PANEL_OVERHEAD))


def _sums_in_registers() -> int:
    """How many the CPU can hold, with a few registers left for the terms."""
    chosen = numba.config.CPU_FEATURES
    features = (get_host_cpu_features() if chosen is None else chosen).split(",")
    if "+avx512f" in features:
        return 288
    return 96 if "+avx" in features or "+neon" in features else 32
