"""The one compiled function that scores both models, so that other weights compile nothing."""

import math
from functools import cache
from typing import Any

import numba
import numpy as np

from chesseval.inference.evaluator import MAX_EVALUATION, SIGNATURE, Evaluator
from chesseval.inference.vectors import (
    LANES,
    Pointer,
    floats_at,
    load,
    multiply,
    multiply_add,
    reader_of,
    sum_of_lanes,
)
from chesseval.rules.board import WHITE, Board
from chesseval.runs.jit import c_function, inlined
from chesseval.studies.texel.features import write_inputs
from chesseval.studies.texel.layout import PHASE, WIDTH
from chesseval.studies.texel.weights import CENTIPAWNS_PER_LOGIT, Weights

# The first three are addresses of floats.
_MODEL = np.dtype([(name, np.int64) for name in ("row", "kernel", "output", "crelu_units")])
_model_at = reader_of(numba.from_dtype(_MODEL))
_MIDGAME, _ENDGAME = range(2)


class TexelEvaluator(Evaluator):
    def __init__(self, weights: Weights, name: str = "texel") -> None:
        inputs, columns = weights.kernel.shape
        kernel = np.zeros((columns, WIDTH), np.float32)
        kernel[:, :inputs] = weights.kernel.T
        self._arrays = np.zeros(WIDTH, np.float32), kernel, weights.output.astype(np.float32)
        addresses = (array.ctypes.data for array in self._arrays)
        self._model = np.array([(*addresses, weights.output.size // 2)], _MODEL)
        super().__init__(name, _scorer().address, self._model.ctypes.data)


def _evaluate(state: int, board: Board) -> int:
    model = _model_at(state)
    row, kernel, output = floats_at(model.row), floats_at(model.kernel), floats_at(model.output)
    write_inputs(board, row)
    logit = 0.0
    for unit in range(model.crelu_units):
        hidden = _weigh(row, kernel, unit)
        logit += max(hidden, 0) * output[unit] + max(-hidden, 0) * output[model.crelu_units + unit]
    if not model.crelu_units:
        midgame, endgame = _weigh(row, kernel, _MIDGAME), _weigh(row, kernel, _ENDGAME)
        logit = (1 - row[PHASE]) * midgame + row[PHASE] * endgame
    score = CENTIPAWNS_PER_LOGIT * (logit if board.side == WHITE else -logit)
    # Finite weights can still overflow.
    return 0 if math.isnan(score) else round(max(-MAX_EVALUATION, min(MAX_EVALUATION, score)))


@inlined
def _weigh(row: Pointer, kernel: Pointer, column: int) -> float:
    first = column * WIDTH
    sums = multiply(load(row, 0, LANES), load(kernel, first, LANES))
    for place in range(LANES, WIDTH, LANES):
        sums = multiply_add(load(row, place, LANES), load(kernel, first + place, LANES), sums)
    return float(sum_of_lanes(sums))


@cache
def _scorer() -> Any:
    return c_function(SIGNATURE, _evaluate)
