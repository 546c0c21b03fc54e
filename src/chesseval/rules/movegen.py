"""Move generation.

A pseudo-legal move obeys every rule except that it may leave the king in check, which
`moves.is_legal` tells. Generators append to `moves` at `end` and return the new end.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from chesseval.rules.attacks import PAWN_ATTACKS, in_check, is_attacked, piece_attacks
from chesseval.rules.bits import (
    FILE_A,
    FILE_H,
    bit,
    lowest_square,
    shift_down,
    signed,
    without_lowest,
)
from chesseval.rules.board import (
    BISHOP,
    KING,
    KNIGHT,
    NO_SQUARE,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    WHITE_LONG,
    WHITE_SHORT,
    Board,
    occupied,
    pieces,
    type_of,
)
from chesseval.rules.moves import is_legal, make_move, origin_of, target_of
from chesseval.runs.jit import compiled, inlined, kernel

Moves: TypeAlias = NDArray[np.uint16]

MAX_MOVES = 448  # sixteen pieces with a queen's 27 moves each stay below this

_BACK_RANKS = signed(0xFF << 56 | 0xFF)
_THIRD_RANKS = np.array([0xFF << 16, 0xFF << 40])
_E1 = 4
_BETWEEN_SHORT, _BETWEEN_LONG = 0b01100000, 0b00001110


@kernel
def noisy_moves(board: Board, moves: Moves, end: int) -> int:
    """Pseudo-legal captures and promotions."""
    side, enemies = board.side, board.by_colour[board.side ^ 1]
    advanced, step = _forward(pieces(board, side, PAWN), side), _pawn_step(side)
    victims = enemies | _en_passant_bit(board)
    end = _pawn_moves(shift_down(advanced & ~FILE_A, 1) & victims, step - 1, moves, end)
    end = _pawn_moves(((advanced & ~FILE_H) << 1) & victims, step + 1, moves, end)
    end = _pawn_moves(advanced & ~occupied(board) & _BACK_RANKS, step, moves, end)
    return _piece_moves(board, enemies, moves, end)


@kernel
def quiet_moves(board: Board, moves: Moves, end: int) -> int:
    """The pseudo-legal moves that are neither captures nor promotions."""
    side, empty = board.side, ~occupied(board)
    pushed, step = _forward(pieces(board, side, PAWN), side) & empty, _pawn_step(side)
    end = _pawn_moves(pushed & ~_BACK_RANKS, step, moves, end)
    end = _pawn_moves(_forward(pushed & _THIRD_RANKS[side], side) & empty, 2 * step, moves, end)
    end = _piece_moves(board, empty, moves, end)
    return _moves_from(_E1 + 56 * side, _castling_targets(board), moves, end)


@kernel
def legal_moves(board: Board, moves: Moves, end: int) -> int:
    start = end
    for index in range(start, quiet_moves(board, moves, noisy_moves(board, moves, start))):
        if is_legal(board, moves[index]):
            moves[end] = moves[index]
            end += 1
    return end


@compiled
def list_legal_moves(board: Board) -> Moves:
    """`legal_moves` for callers in Python."""
    moves = np.empty(MAX_MOVES, np.uint16)
    return moves[: legal_moves(board, moves, 0)]


@kernel
def is_pseudo_legal(board: Board, move: int) -> bool:
    """Whether the generators would produce these 16 bits, whatever they are."""
    origin, target, promotion = origin_of(move), target_of(move), move >> 12
    side = board.side
    if not board.by_colour[side] & bit(origin) or board.by_colour[side] & bit(target):
        return False
    piece_type = type_of(board.squares[origin])
    promotes = piece_type == PAWN and bit(target) & _BACK_RANKS != 0
    if not (KNIGHT <= promotion <= QUEEN if promotes else promotion == 0):
        return False
    if piece_type == PAWN:
        targets = _pawn_targets(board, origin)
    elif piece_type == KING and abs(target - origin) == 2:
        targets = _castling_targets(board)
    else:
        targets = piece_attacks(piece_type, origin, occupied(board))
    return targets & bit(target) != 0


@inlined
def _forward(bitboard: int, side: int) -> int:
    return bitboard << 8 if side == WHITE else int(shift_down(bitboard, 8))


@inlined
def _pawn_step(side: int) -> int:
    return 8 if side == WHITE else -8


@inlined
def _en_passant_bit(board: Board) -> int:
    return 0 if board.en_passant == NO_SQUARE else bit(board.en_passant)


@kernel
def _pawn_targets(board: Board, origin: int) -> int:
    side, empty = board.side, ~occupied(board)
    pushed = _forward(bit(origin), side) & empty
    captures = PAWN_ATTACKS[side, origin] & (board.by_colour[side ^ 1] | _en_passant_bit(board))
    return int(pushed | (_forward(pushed & _THIRD_RANKS[side], side) & empty) | captures)


@kernel
def _castling_targets(board: Board) -> int:
    """Where the king may castle to. Whether that square is attacked is left to `is_legal`."""
    rights, rank = board.castling >> (2 * board.side), 56 * board.side
    king, enemy, in_the_way = _E1 + rank, board.side ^ 1, shift_down(occupied(board), rank)
    targets = 0
    short_is_open = rights & WHITE_SHORT != 0 and in_the_way & _BETWEEN_SHORT == 0
    if short_is_open and not is_attacked(board, king + 1, enemy):
        targets |= bit(king + 2)
    long_is_open = rights & WHITE_LONG != 0 and in_the_way & _BETWEEN_LONG == 0
    if long_is_open and not is_attacked(board, king - 1, enemy):
        targets |= bit(king - 2)
    return 0 if targets and in_check(board) else targets


@kernel
def _pawn_moves(targets: int, step: int, moves: Moves, end: int) -> int:
    while targets:
        target = lowest_square(targets)
        targets = without_lowest(targets)
        if bit(target) & _BACK_RANKS:
            for promotion in (QUEEN, KNIGHT, ROOK, BISHOP):
                moves[end] = make_move(target - step, target, promotion)
                end += 1
        else:
            moves[end] = make_move(target - step, target, 0)
            end += 1
    return end


@kernel
def _piece_moves(board: Board, allowed: int, moves: Moves, end: int) -> int:
    for piece_type in range(KNIGHT, KING + 1):
        origins = pieces(board, board.side, piece_type)
        while origins:
            origin = lowest_square(origins)
            origins = without_lowest(origins)
            targets = piece_attacks(piece_type, origin, occupied(board)) & allowed
            end = _moves_from(origin, targets, moves, end)
    return end


@inlined
def _moves_from(origin: int, targets: int, moves: Moves, end: int) -> int:
    while targets:
        moves[end] = make_move(origin, lowest_square(targets), 0)
        targets = without_lowest(targets)
        end += 1
    return end
