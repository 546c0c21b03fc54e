"""Hands out a position's legal moves, likeliest first, generating no more than it must.

The order is: the table's move, captures that do not lose material (largest victim first), killers,
the other quiet moves by their history and whether they flee a threat, and last all moves that lose
material.
"""

from numba import int64

from chesseval.engine.state import ZERO, Frame, Search
from chesseval.engine.table import prefetch_after
from chesseval.rules.board import QUEEN, Board, type_of
from chesseval.rules.exchange import gains_at_least, immediate_gain, threatened_pieces
from chesseval.rules.movegen import is_pseudo_legal, noisy_moves, quiet_moves
from chesseval.rules.moves import (
    NO_MOVE,
    is_capture,
    is_legal,
    origin_of,
    promotion_of,
    target_of,
)
from chesseval.runs.jit import inlined, kernel

_FIRST, _GENERATE_NOISY, _NOISY, _QUIET, _LOSING = range(5)
_MAX_HISTORY = 16_384
_KILLER_RANK = 2 * _MAX_HISTORY - 2
_ESCAPE_BONUS = _MAX_HISTORY // 2
_MOVE_BITS = 16
_MIRROR = 56 | 56 << 6  # turns both squares of a move upside down


@inlined
def is_quiet(board: Board, move: int) -> bool:
    return not is_capture(board, move) and promotion_of(move) == 0


@inlined
def begin_moves(frame: Frame, first_move: int) -> None:
    frame.stage = _FIRST
    frame.first_move = first_move


@kernel
def next_move(search: Search, ply: int, noisy_only: bool) -> int:
    """The next legal move, or NO_MOVE. `noisy_only` keeps to those that quiescence searches."""
    while True:
        move = _next_candidate(search, ply, noisy_only)
        if move == NO_MOVE or is_legal(search.frames[ply].board, move):
            return move


@inlined
def _next_candidate(search: Search, ply: int, noisy_only: bool) -> int:
    frame = search.frames[ply]
    board = frame.board
    if frame.stage == _FIRST:
        frame.stage = _GENERATE_NOISY
        move = frame.first_move
        is_wanted = move != NO_MOVE and not (noisy_only and is_quiet(board, move))
        if is_wanted and is_pseudo_legal(board, move):
            return int(move)

    if frame.stage == _GENERATE_NOISY:
        frame.stage = _NOISY
        _rank_noisy_moves(search, frame)

    while frame.stage == _NOISY and frame.cursor < frame.end:
        move = _take_best(frame)
        if noisy_only and 0 < promotion_of(move) < QUEEN:
            continue
        if (noisy_only and not search.uses.exchange_pruning) or gains_at_least(board, move, ZERO):
            return int(move)
        _put_off(frame, move)
    if noisy_only:
        return NO_MOVE

    if frame.stage == _NOISY:
        frame.stage = _QUIET
        _rank_quiet_moves(search, ply)

    if frame.stage == _QUIET:
        while frame.cursor < frame.end:
            move = _take_best(frame)
            if gains_at_least(board, move, ZERO):
                return int(move)
            _put_off(frame, move)
        frame.stage, frame.cursor = _LOSING, 0

    frame.cursor += 1
    return int(frame.moves[frame.cursor - 1]) if frame.cursor <= frame.losing_count else NO_MOVE


@inlined
def _put_off(frame: Frame, move: int) -> None:
    frame.moves[frame.losing_count] = move
    frame.losing_count += 1


@inlined
def skip_quiet_moves(frame: Frame) -> None:
    """Goes on to the moves that were put off, which may still be quiet ones."""
    if frame.stage == _QUIET:
        frame.end = frame.cursor


@inlined
def last_move_loses(frame: Frame) -> bool:
    """Whether the move last handed out was put off because it loses material."""
    return bool(frame.stage == _LOSING)


@inlined
def is_killer(search: Search, ply: int, move: int) -> bool:
    return bool(move == search.killers[ply, 0] or move == search.killers[ply, 1])


@kernel
def reward(search: Search, ply: int, depth: int, move: int) -> None:
    """Learns from a quiet move that caused a cut-off, and from those that failed before it."""
    frame, killers = search.frames[ply], search.killers[ply]
    if search.uses.killers and killers[0] != move:
        killers[1] = killers[0]
        killers[0] = move
    if not search.uses.history:
        return
    bonus = min(32 * depth * depth, _MAX_HISTORY // 4)
    _add_history(search, frame.board, move, bonus)
    if frame.stage == _QUIET:
        for index in range(frame.cursor - 1):
            _add_history(search, frame.board, _move_in(frame.board, frame.ranked[index]), -bonus)


@inlined
def history_of(search: Search, board: Board, move: int) -> int:
    return int(search.history[board.squares[origin_of(move)], target_of(move)])


@inlined
def _add_history(search: Search, board: Board, move: int, bonus: int) -> None:
    # The nearer a count is to its limit the less it grows, so old lessons fade.
    piece, target = board.squares[origin_of(move)], target_of(move)
    count = search.history[piece, target]
    search.history[piece, target] = count + bonus - count * abs(bonus) // _MAX_HISTORY


@inlined
def _rank_noisy_moves(search: Search, frame: Frame) -> None:
    board = frame.board
    frame.cursor = frame.end = frame.losing_count = 0
    for index in range(noisy_moves(board, frame.moves, ZERO)):
        move = int64(frame.moves[index])
        attacker = type_of(board.squares[origin_of(move)])
        _add(search, frame, move, 8 * immediate_gain(board, move) - attacker)


@inlined
def _rank_quiet_moves(search: Search, ply: int) -> None:
    frame = search.frames[ply]
    board, start = frame.board, frame.losing_count
    frame.cursor = frame.end = 0
    threatened = threatened_pieces(board)
    for index in range(start, quiet_moves(board, frame.moves, start)):
        move = int64(frame.moves[index])
        rank = history_of(search, board, move)
        rank += _ESCAPE_BONUS * (threatened >> origin_of(move) & 1)
        if move == search.killers[ply, 0]:
            rank = _KILLER_RANK + 1
        elif move == search.killers[ply, 1]:
            rank = _KILLER_RANK
        _add(search, frame, move, rank)


@inlined
def _add(search: Search, frame: Frame, move: int, rank: int) -> None:
    prefetch_after(search, frame.board, move)
    # Ties go by the move as its own side sees the board, so both colours search alike.
    frame.ranked[frame.end] = rank << _MOVE_BITS | move ^ _MIRROR * frame.board.side
    frame.end += move != frame.first_move


@inlined
def _move_in(board: Board, ranked: int) -> int:
    return int((ranked & ((1 << _MOVE_BITS) - 1)) ^ _MIRROR * board.side)


@inlined
def _take_best(frame: Frame) -> int:
    """One step of a selection sort: most lists are abandoned after a move or two."""
    best = frame.ranked[frame.cursor]
    for index in range(frame.cursor + 1, frame.end):
        other = frame.ranked[index]
        frame.ranked[index] = min(best, other)
        best = max(best, other)
    frame.ranked[frame.cursor] = best
    frame.cursor += 1
    return _move_in(frame.board, best)
