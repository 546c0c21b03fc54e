"""The input planes, V1 and V2. The board is seen from the mover's side."""

import numpy as np
from numpy.typing import NDArray

from chesseval.rules.attacks import attackers
from chesseval.rules.bits import LIGHT_SQUARES, bit, count_squares
from chesseval.rules.board import (
    BISHOP,
    KING,
    NO_SQUARE,
    WHITE,
    Board,
    Boards,
    king_square,
    occupied,
    pieces,
)
from chesseval.rules.movegen import Moves
from chesseval.rules.moves import NO_MOVE, origin_of, target_of
from chesseval.runs.jit import compiled, kernel

REMEMBERED = 8  # plies

_TYPES = ("pawns", "knights", "bishops", "rooks", "queens", "king")
_SIDES = ("own", "enemy")
NAMES = (
    *(f"{side} {kind}" for side in _SIDES for kind in _TYPES),
    *("seen once", "seen twice", "en passant", "colour", "move number"),
    *(f"{side} {wing} castling" for side in _SIDES for wing in ("short", "long")),
    "halfmove clock",
    *(f"move {age + 1} ago, {end}" for age in range(REMEMBERED) for end in ("from", "to")),
    *("Chess960", "own pieces", "enemy pieces", "checkerboard"),
    *(f"lead in {kind}" for kind in _TYPES[:KING]),
    *("opposite bishops", "checkers"),
    *(f"count of {kind}" for kind in _TYPES[:KING]),
)
_PLANES = len(NAMES)
_SEEN, _EN_PASSANT, _COLOUR, _MOVE_NUMBER, _CASTLING, _CLOCK, _LAST_MOVES = map(
    NAMES.index,
    ("seen once", "en passant", "colour", "move number", "own short castling", "halfmove clock",
     "move 1 ago, from"),
)  # fmt: skip
_MASKS, _CHECKERBOARD, _LEAD, _OPPOSITE, _CHECKERS, _COUNT = map(
    NAMES.index,
    ("own pieces", "checkerboard", "lead in pawns", "opposite bishops", "checkers",
     "count of pawns"),
)  # fmt: skip

# Each version's planes, as places in NAMES.
VERSIONS = {"v1": np.arange(_MASKS), "v2": np.delete(np.arange(_PLANES), [_COLOUR, _MOVE_NUMBER])}

_EVERYWHERE = -1


def encode(
    boards: Boards, last_moves: Moves, repetitions: NDArray[np.int8], version: str
) -> NDArray[np.float32]:
    """[n, rank, file, plane], from [n] boards, their [n, 8] last moves and [n] earlier visits."""
    chosen = VERSIONS[version]
    inputs = np.empty((len(boards), 64, len(chosen)), np.float32)
    # One memory layout for every caller, so that there is one function to compile.
    packed = np.ascontiguousarray
    _fill(packed(boards), packed(last_moves), packed(repetitions), chosen, inputs)
    return inputs.reshape(len(boards), 8, 8, len(chosen))


@compiled
def _fill(
    boards: Boards,
    last_moves: Moves,
    repetitions: NDArray[np.int8],
    chosen: NDArray[np.int64],
    inputs: NDArray[np.float32],
) -> None:
    # Every plane is one value on a set of squares, and zero elsewhere.
    squares, values = np.empty(_PLANES, np.int64), np.empty(_PLANES, np.float32)
    for row in range(len(boards)):
        for plane in range(_PLANES):
            squares[plane], values[plane] = _EVERYWHERE, 1
        _describe_position(boards[row], squares, values)
        _describe_past(last_moves[row], repetitions[row], squares, values)
        _describe_features(boards[row], squares, values)
        for seen in range(64):
            square = seen ^ (56 * boards[row].side)
            for column, plane in enumerate(chosen):
                inputs[row, seen, column] = values[plane] * (squares[plane] >> square & 1)


@kernel
def _describe_position(
    board: Board, squares: NDArray[np.int64], values: NDArray[np.float32]
) -> None:
    for player in range(2):
        colour = board.side ^ player
        for kind in range(KING + 1):
            squares[6 * player + kind] = pieces(board, colour, kind)
        for wing in range(2):
            values[_CASTLING + 2 * player + wing] = board.castling >> (2 * colour + wing) & 1
    squares[_EN_PASSANT] = 0 if board.en_passant == NO_SQUARE else bit(board.en_passant)
    values[_COLOUR] = board.side == WHITE
    values[_MOVE_NUMBER], values[_CLOCK] = board.fullmove / 500, board.halfmove_clock / 50
    values[_MASKS - 1] = 0  # never Chess960


@kernel
def _describe_past(
    last_moves: Moves, repetitions: int, squares: NDArray[np.int64], values: NDArray[np.float32]
) -> None:
    values[_SEEN], values[_SEEN + 1] = repetitions >= 1, repetitions >= 2
    for age in range(REMEMBERED):
        move, plane = last_moves[age], _LAST_MOVES + 2 * age
        squares[plane], squares[plane + 1] = bit(origin_of(move)), bit(target_of(move))
        values[plane] = values[plane + 1] = move != NO_MOVE


@kernel
def _describe_features(
    board: Board, squares: NDArray[np.int64], values: NDArray[np.float32]
) -> None:
    own, enemy = board.side, board.side ^ 1
    squares[_MASKS], squares[_MASKS + 1] = board.by_colour[own], board.by_colour[enemy]
    # Mirroring swaps light and dark, and both players must see the same pattern.
    squares[_CHECKERBOARD] = LIGHT_SQUARES if own == WHITE else ~LIGHT_SQUARES
    for kind in range(KING):
        count = count_squares(pieces(board, own, kind))
        values[_COUNT + kind] = count / 8
        values[_LEAD + kind] = (count - count_squares(pieces(board, enemy, kind))) / 8
    bishops = board.by_type[BISHOP]
    one_each = count_squares(bishops) == 2 and count_squares(pieces(board, own, BISHOP)) == 1
    values[_OPPOSITE] = one_each and count_squares(bishops & LIGHT_SQUARES) == 1
    king = king_square(board, own)
    squares[_CHECKERS] = attackers(board, king, board.by_colour[enemy], occupied(board))
