"""Any evaluator with its scores in centipawns, for a search that adds margins to them."""

from functools import cache
from typing import Any

import numba
import numpy as np

from chesseval.inference.evaluator import MAX_EVALUATION, SIGNATURE, Evaluator, call_evaluator
from chesseval.inference.vectors import reader_of
from chesseval.rules.board import Board
from chesseval.runs.jit import c_function

_SCORES = range(-MAX_EVALUATION, MAX_EVALUATION + 1)
_STATE = np.dtype(
    [("function", np.intp), ("state", np.intp), ("centipawns", np.int16, len(_SCORES))], align=True
)
_state_at = reader_of(numba.from_dtype(_STATE))


class InCentipawns(Evaluator):
    """Looks each score up in a table, since compiled code cannot call `centipawns`."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        table = np.clip([*map(evaluator.centipawns, _SCORES)], -MAX_EVALUATION, MAX_EVALUATION)
        self._state = np.array([(evaluator.function, evaluator.state, table)], _STATE)
        super().__init__(evaluator.name, _converter().address, self._state.ctypes.data)

    def raise_if_failed(self) -> None:
        self._evaluator.raise_if_failed()


def _convert(address: int, board: Board) -> int:
    inner = _state_at(address)
    return int(
        inner.centipawns[MAX_EVALUATION + call_evaluator(inner.function, inner.state, board)]
    )


@cache
def _converter() -> Any:
    return c_function(SIGNATURE, _convert)
