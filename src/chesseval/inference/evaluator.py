"""All that a search knows of an evaluation function: a C function that scores a position."""

import ctypes
import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from chesseval.rules.bits import count_squares
from chesseval.rules.board import BOARD, KING, Board, Boards
from chesseval.rules.exchange import PIECE_VALUES
from chesseval.runs.jit import c_function, compiled

MAX_EVALUATION = 20_000
CERTAIN_WIN = 10_000  # A classifier's score when P(win) is 1.
CENTIPAWNS_FOR_TENFOLD_ODDS = 650

# int32 score(void *state, void *board). A record is passed as its address.
SIGNATURE = types.int32(types.intp, numba.from_dtype(BOARD))
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p)


class Evaluator:
    """Scores positions for the side to move, within ±MAX_EVALUATION.

    The score depends on the position alone. An instance serves one thread, and must outlive any
    use of its `function` and `state`, which are addresses.
    """

    def __init__(self, name: str, function: int, state: int = 0) -> None:
        self.name = name
        self.function = function
        self.state = state

    def score(self, board: Board) -> int:
        return int(self.scores(np.asarray(board, BOARD).reshape(1))[0])

    def scores(self, boards: Boards) -> NDArray[np.int32]:
        scores = np.empty(len(boards), np.int32)
        _score_all(self.function, self.state, np.require(boards, BOARD, ["C", "W"]), scores)
        self.raise_if_failed()
        return scores

    def probabilities(self, boards: Boards) -> NDArray[np.float32] | None:
        """A row of win, draw and loss for the mover of each board; None unless a classifier."""
        return None

    def centipawns(self, score: int) -> int:
        """The score in the unit that chess programs display."""
        return score

    def raise_if_failed(self) -> None:
        """Raises what went wrong in a call from compiled code, which cannot pass it on."""

    def __reduce__(self) -> Any:
        raise TypeError("An evaluator belongs to one process: load another from its name or path.")


class MaterialEvaluator(Evaluator):
    """Counts a pawn as 100, a knight or bishop as 300, a rook as 500 and a queen as 900."""

    def __init__(self) -> None:
        super().__init__("material", _material_function().address)


class CallbackEvaluator(Evaluator):
    """Lets a search call any Python function of a board, which gets a copy that it may keep.

    After an exception every score is 0, until `raise_if_failed` has raised it.
    """

    def __init__(self, name: str, score_fn: Callable[[Board], float]) -> None:
        self._score_fn = score_fn
        self._failure: BaseException | None = None
        self._callback = _CALLBACK(self._answer)
        super().__init__(name, ctypes.cast(self._callback, ctypes.c_void_p).value or 0)

    def raise_if_failed(self) -> None:
        failure, self._failure = self._failure, None
        if failure is not None:
            raise failure

    def _answer(self, _state: int, address: int) -> int:
        if self._failure is not None:
            return 0
        try:
            board = np.frombuffer(bytearray(ctypes.string_at(address, BOARD.itemsize)), BOARD)[0]
            return max(-MAX_EVALUATION, min(MAX_EVALUATION, int(self._score_fn(board))))
        except BaseException as failure:  # Ctrl-C too must reach the caller of the search.
            self._failure = failure
            return 0


def classifier_centipawns(score: int) -> int:
    """The dissertation's Equation 2.1, for the expected result (1 + P(win) - P(loss)) / 2.

    It names no base for its logarithm. In base 10 a pawn is worth 59% of the points, as it is in
    games between people; in base e it would be worth 54%.
    """
    lead = max(1 - CERTAIN_WIN, min(CERTAIN_WIN - 1, score))
    odds = (CERTAIN_WIN + lead) / (CERTAIN_WIN - lead)
    return round(CENTIPAWNS_FOR_TENFOLD_ODDS * math.log10(odds))


def _call_evaluator(_typing: Any, function: Any, state: Any, board: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        function, state, board = arguments
        prototype = ir.FunctionType(ir.IntType(32), [state.type, board.type])
        score = builder.call(builder.inttoptr(function, prototype.as_pointer()), [state, board])
        return builder.sext(score, ir.IntType(64))

    return types.int64(types.int64, types.int64, board), generate


# call_evaluator(function, state, board) is how compiled code asks an evaluator for a score.
call_evaluator: Callable[[int, int, Board], int] = intrinsic(_call_evaluator)


@compiled
def _score_all(function: int, state: int, boards: Boards, scores: NDArray[np.int32]) -> None:
    for index in range(len(boards)):
        scores[index] = call_evaluator(function, state, boards[index])


def _count_material(_state: int, board: Board) -> int:
    lead = 0
    for piece_type in range(KING):
        pieces = board.by_type[piece_type]
        ours = count_squares(pieces & board.by_colour[board.side])
        lead += 100 * PIECE_VALUES[piece_type] * (2 * ours - count_squares(pieces))
    return max(-MAX_EVALUATION, min(MAX_EVALUATION, lead))


@cache
def _material_function() -> Any:
    return c_function(SIGNATURE, _count_material)
