"""A queen or rook against a bare king: the one ending that no evaluator is asked about.

A network trained on results finds every such position equally won, which leaves nothing to steer
by. This score, the same whoever evaluates, shrinks the king's room until the search sees the mate.
"""

import numpy as np

from chesseval.engine.scores import DRAW, KNOWN_WIN
from chesseval.rules.attacks import KING_ATTACKS, PAWN_ATTACKS, piece_attacks
from chesseval.rules.bits import (
    FILE_A,
    FILE_H,
    bit,
    count_squares,
    lowest_square,
    shift_down,
    without_lowest,
)
from chesseval.rules.board import (
    BLACK,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    Board,
    king_square,
    occupied,
    type_of,
)
from chesseval.runs.jit import inlined, kernel

_PER_PIECE = 400
_PER_SQUARE_OF_ROOM = 10
_PER_STEP_BETWEEN_KINGS = 60
_PER_STEP_FROM_CENTRE = 40

_STEPS_FROM_CENTRE = np.add.outer(*[[3, 2, 1, 0, 0, 1, 2, 3]] * 2).ravel()


@inlined
def is_known_win(board: Board) -> bool:
    """Whether one side has a queen or rook and the other a bare king."""
    white, black = board.by_colour[WHITE], board.by_colour[BLACK]
    has_bare_king = without_lowest(white) == 0 or without_lowest(black) == 0
    return bool(has_bare_king and board.by_type[QUEEN] | board.by_type[ROOK] != 0)


@kernel
def known_win_score(board: Board) -> int:
    """For the side to move. The search must still see to mate and to a piece left hanging."""
    loser = BLACK if without_lowest(board.by_colour[BLACK]) == 0 else WHITE
    hunted, hunter = king_square(board, loser), king_square(board, loser ^ 1)
    guarded = _guarded_squares(board, loser ^ 1, occupied(board) & ~bit(hunted))
    is_trapped = KING_ATTACKS[hunted] & ~guarded == 0 and bit(hunted) & guarded == 0
    if is_trapped and board.side == loser:
        return DRAW
    steps_apart = max(abs((hunted & 7) - (hunter & 7)), abs((hunted >> 3) - (hunter >> 3)))
    score = (
        KNOWN_WIN
        + _PER_PIECE * count_squares(occupied(board))
        - _PER_SQUARE_OF_ROOM * count_squares(_room(bit(hunted), guarded))
        - _PER_STEP_BETWEEN_KINGS * steps_apart
        + _PER_STEP_FROM_CENTRE * _STEPS_FROM_CENTRE[hunted]
    )
    return int(-score if board.side == loser else score)


@inlined
def _guarded_squares(board: Board, colour: int, blockers: int) -> int:
    guarded, guards = 0, board.by_colour[colour]
    while guards:
        square = lowest_square(guards)
        guards = without_lowest(guards)
        piece_type = type_of(board.squares[square])
        if piece_type == PAWN:
            guarded |= PAWN_ATTACKS[colour, square]
        else:
            guarded |= piece_attacks(piece_type, square, blockers)
    return guarded


@inlined
def _room(king: int, guarded: int) -> int:
    """Where a king could walk if nothing else moved."""
    room, before = king, 0
    while room != before:
        before = room
        wider = room | (room & ~FILE_H) << 1 | shift_down(room & ~FILE_A, 1)
        room |= (wider | wider << 8 | shift_down(wider, 8)) & ~guarded
    return room
