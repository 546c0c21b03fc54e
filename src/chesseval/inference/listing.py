"""A program's operations while they are being written."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chesseval.inference import operations as op
from chesseval.inference.layers import Rectifier, Sigmoid
from chesseval.inference.memory import Grid, Memory, padded, round_up
from chesseval.inference.stages import Floats, Linear, Window
from chesseval.inference.vectors import sums_in_registers

_PANEL_OVERHEAD = 32  # In columns' worth of time.


class Listing:
    def __init__(self) -> None:
        self.memory = Memory()
        self.steps: list[NDArray[np.void]] = []  # Each is one operation for each side to move.

    def add_product(
        self, kind: int, stage: Linear, rows: Floats, inputs: Grid | None, **fields: Any
    ) -> Grid:
        width = op.NARROW if kind == op.NARROW_DENSE else panel_width(stage.channels)
        outputs = self.memory.grid(1, stage.channels, multiple=width)
        panels = self.panels(rows * stage.scale, stage.whole_bias, width)
        self.add(kind, inputs, outputs, **fields, **panels, **activation_fields(stage))
        return outputs

    def panels(self, rows: Floats, bias: Floats, width: int) -> dict[str, int]:
        size = round_up(len(bias), width)
        self.memory.budget.require(len(rows) * size)
        panels = padded(rows, size).reshape(len(rows), -1, width).transpose(1, 0, 2)
        keep = self.memory.keep
        return {"weights": keep(panels), "shift": keep(padded(bias, size)), "width": width}

    def add(self, kind: int, inputs: Grid | None, outputs: Grid | None, **fields: Any) -> None:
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
        self.steps.append(step)


def activation_fields(stage: Window) -> dict[str, Any]:
    layer = stage.activation
    if layer is None:
        return {"activation": op.LINEAR}
    if isinstance(layer, Rectifier):
        ceiling = math.inf if layer.ceiling is None else layer.ceiling
        kind = op.SQUARED_RECTIFIER if stage.squares else op.RECTIFIER
        return {"activation": kind, "slope": layer.slope, "ceiling": ceiling}
    return {"activation": op.SIGMOID if isinstance(layer, Sigmoid) else op.TANH}


def panel_width(outputs: int) -> int:
    """The width that costs least, counting both the padding and the work of starting a panel."""
    widest = sums_in_registers()
    widths = [width for width in op.PANEL_WIDTHS if width <= widest]
    return min(widths, key=lambda width: math.ceil(outputs / width) * (width + _PANEL_OVERHEAD))
