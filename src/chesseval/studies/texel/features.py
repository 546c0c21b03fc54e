"""The hand-made features of a position, compiled once for training and for play.

Black's are counted on the board turned upside down, so that every side moves up it. Only the
bitboards are read: neither the side to move nor the castling rights count.
"""

from typing import Any

import numpy as np
from numba import int64
from numba.extending import intrinsic
from numpy.typing import NDArray

from chesseval.inference.vectors import Pointer, floats_at
from chesseval.rules.attacks import KING_ATTACKS, piece_attacks
from chesseval.rules.bits import (
    FILE_A,
    FILE_H,
    count_squares,
    lowest_square,
    shift_down,
    without_lowest,
)
from chesseval.rules.board import (
    BISHOP,
    BLACK,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    Board,
    Boards,
)
from chesseval.runs.jit import compiled, inlined, kernel
from chesseval.studies.texel import layout as at

_PHASE_WEIGHTS = np.array([0, 1, 1, 3, 6])  # pawn to queen
_FULL_BOARD = 32  # their sum in the start position


def _upside_down(_typing: Any, _bitboard: Any) -> Any:
    return int64(int64), lambda _c, builder, _s, args: builder.bswap(args[0])


upside_down = intrinsic(_upside_down)


@compiled
def inputs_of(boards: Boards) -> NDArray[np.float32]:
    """A row to a board, as `layout` has it."""
    rows = np.empty((len(boards), at.WIDTH), np.float32)
    for index in range(len(boards)):
        write_inputs(boards[index], floats_at(rows[index].ctypes.data))
    return rows


@kernel
def write_inputs(board: Board, row: Pointer) -> None:
    for place in range(at.WIDTH):
        row[place] = 0
    for colour in range(2):
        _add_pawns(board, colour, row)
        _add_pieces(board, colour, row)
    left = 0
    for piece_type in range(KING):
        total = count_squares(board.by_type[piece_type])
        row[at.TOTALS + piece_type] = total
        left += _PHASE_WEIGHTS[piece_type] * total
    row[at.PHASE] = max(0, _FULL_BOARD - left) / _FULL_BOARD


@kernel
def _add_pawns(board: Board, us: int, row: Pointer) -> None:
    ours, theirs = _seen(board, us, us, PAWN), _seen(board, us, us ^ 1, PAWN)
    king, enemy_king = _seen(board, us, us, KING), _seen(board, us, us ^ 1, KING)
    neighbours, pushed = _beside(ours), ours << 8 & ~_occupied(board, us)
    _add(row, us, at.COUNT + PAWN, count_squares(ours))
    _add(row, us, at.MOBILITY + PAWN, count_squares(pushed))

    # No neighbour can come up to defend it, and an enemy pawn guards the square ahead.
    backward = ~_and_above(neighbours) & shift_down(_beside(theirs), 16)
    connected = neighbours | neighbours << 8
    doubled = _and_above(ours << 8)
    isolated = ~(_and_above(neighbours) | _and_below(neighbours))
    passed = ~_and_below(shift_down(ours | theirs | _beside(theirs), 8))
    remaining = ours
    while remaining:
        square, remaining = lowest_square(remaining), without_lowest(remaining)
        step = (square >> 3) - 1  # ranks from home
        _add(row, us, at.PAWN_SQUARE + square - 8, 1)
        _add(row, us, at.BACKWARD + step, backward >> square & 1)
        _add(row, us, at.CONNECTED + step, connected >> square & 1)
        _add(row, us, at.DOUBLED + step, doubled >> square & 1)
        _add(row, us, at.ISOLATED + step, isolated >> square & 1)
        if passed >> square & 1:
            _add(row, us, at.PASSED + step, 1)
            _add(row, us, at.OWN_KING_DISTANCE + _distance(square, king) - 1, 1)
            _add(row, us, at.ENEMY_KING_DISTANCE + _distance(square, enemy_king) - 1, 1)

    attacked, threatened = neighbours << 8, _beside(pushed) << 8
    for piece_type in range(KNIGHT, KING):
        targets = _seen(board, us, us ^ 1, piece_type)
        _add(row, us, at.PAWN_ATTACKS + piece_type - KNIGHT, count_squares(targets & attacked))
        _add(row, us, at.PAWN_CAN_ATTACK + piece_type - KNIGHT, count_squares(targets & threatened))

    kings_rank = king | _beside(king)
    _add(row, us, at.NEAR_SHELTER, count_squares(ours & kings_rank << 8))
    _add(row, us, at.FAR_SHELTER, count_squares(ours & kings_rank << 16))
    _add(row, us, at.PAWN_BEFORE_KING, int(ours & _and_above(king) != 0))


@kernel
def _add_pieces(board: Board, us: int, row: Pointer) -> None:
    our_pawns, their_pawns = _seen(board, us, us, PAWN), _seen(board, us, us ^ 1, PAWN)
    blockers = _occupied(board, us)
    safe = ~_turned(board.by_colour[us], us) & ~shift_down(_beside(their_pawns), 8)
    enemy_king = _seen(board, us, us ^ 1, KING)
    kings_area = enemy_king | KING_ATTACKS[lowest_square(enemy_king) & 63]
    attackers = 0
    for piece_type in range(KNIGHT, KING + 1):
        remaining, table = _seen(board, us, us, piece_type), 8 * (piece_type - KNIGHT)
        if piece_type <= QUEEN:
            _add(row, us, at.COUNT + piece_type, count_squares(remaining))
        while remaining:
            square, remaining = lowest_square(remaining), without_lowest(remaining)
            attacks = piece_attacks(piece_type, square, blockers)
            _add(row, us, at.FILE + table + (square & 7), 1)
            _add(row, us, at.RANK + table + (square >> 3), 1)
            _add(row, us, at.MOBILITY + piece_type, count_squares(attacks & safe))
            attackers += piece_type != KING and attacks & kings_area != 0
            file = FILE_A << (square & 7)
            if piece_type == ROOK and not file & our_pawns:
                _add(row, us, at.HALF_OPEN_FILE if file & their_pawns else at.OPEN_FILE, 1)
    if attackers:
        _add(row, us, at.KING_ATTACKERS + min(attackers, at.MOST_KING_ATTACKERS) - 1, 1)
    _add(row, us, at.BISHOP_PAIR, int(count_squares(_seen(board, us, us, BISHOP)) > 1))


@inlined
def _add(row: Pointer, colour: int, place: int, count: int) -> None:
    row[place] += np.float32(-count if colour == BLACK else count)


@inlined
def _turned(bitboard: int, viewer: int) -> int:
    return int(upside_down(bitboard)) if viewer == BLACK else bitboard


@inlined
def _seen(board: Board, viewer: int, colour: int, piece_type: int) -> int:
    return _turned(board.by_colour[colour] & board.by_type[piece_type], viewer)


@inlined
def _occupied(board: Board, viewer: int) -> int:
    return _turned(board.by_colour[WHITE] | board.by_colour[BLACK], viewer)


@inlined
def _beside(squares: int) -> int:
    return int(shift_down(squares & ~FILE_A, 1) | (squares & ~FILE_H) << 1)


@inlined
def _and_above(squares: int) -> int:
    squares |= squares << 8
    squares |= squares << 16
    return squares | squares << 32


@inlined
def _and_below(squares: int) -> int:
    return int(upside_down(_and_above(upside_down(squares))))


@inlined
def _distance(square: int, king: int) -> int:
    """In moves of the king, which is given as a bitboard."""
    other = int(lowest_square(king))
    return max(abs((square & 7) - (other & 7)), abs((square >> 3) - (other >> 3)))
