"""Which nodes and moves the selective search gives up on. Every margin is in centipawns."""

import numpy as np

from chesseval.engine import selectivity
from chesseval.engine.nodes import has_piece
from chesseval.engine.ordering import (
    history_of,
    is_killer,
    is_quiet,
    last_move_loses,
    skip_quiet_moves,
)
from chesseval.engine.selective.standing import is_opinion
from chesseval.engine.state import ZERO, Search
from chesseval.engine.table import improved_by_table
from chesseval.rules.exchange import gains_at_least, immediate_gain
from chesseval.runs.jit import inlined

_NEAR_THE_HORIZON = 8  # plies
_SAFE_LEAD_PER_PLY = 50
_QUIET_GAIN, _QUIET_GAIN_PER_PLY = 30, 50  # the most that a quiet move is expected to bring
_CAPTURE_GAIN, _CAPTURE_GAIN_PER_PAWN = 60, 150
_LOGS = np.log(np.arange(64).clip(1))
_REDUCTIONS = 0.8 + np.outer(_LOGS, _LOGS) / 2  # by depth and moves tried
_HISTORY_PER_PLY = 6000


@inlined
def is_far_ahead(search: Search, ply: int, depth: int, beta: int) -> bool:
    """Whether the plies that are left are too few for the mover to fall below beta."""
    frame = search.frames[ply]
    is_near = search.adds.reverse_futility and depth <= _NEAR_THE_HORIZON
    if not (is_near and is_opinion(frame.standing) and is_opinion(beta)):
        return False
    lead = improved_by_table(search, ply, frame.standing) - beta
    return bool(lead >= _SAFE_LEAD_PER_PLY * (depth - 0.5 * frame.is_improving))


@inlined
def is_skipped(search: Search, ply: int, depth: int, move: int, tried: int, alpha: int) -> bool:
    """Whether the move to be played is not worth a node."""
    frame = search.frames[ply]
    may_skip = ply > 0 and is_opinion(frame.standing) and has_piece(frame.board)
    if may_skip and depth <= _NEAR_THE_HORIZON and is_quiet(frame.board, move):
        enough = (3 + depth * depth) // (2 - frame.is_improving)
        is_late = search.adds.move_count_pruning and tried >= enough
        hope = frame.standing + _QUIET_GAIN + _QUIET_GAIN_PER_PLY * depth
        is_futile = search.adds.futility and hope <= alpha and is_opinion(alpha)
        if is_late or is_futile:
            skip_quiet_moves(frame)
            return True
    return selectivity.is_pointless(search, ply, depth, move)


@inlined
def is_futile_in_quiescence(search: Search, ply: int, move: int, alpha: int) -> bool:
    """Asked only once the mover is known not to be mated."""
    frame = search.frames[ply]
    board = frame.board
    if frame.in_check:
        return bool(search.adds.move_count_pruning and is_quiet(board, move))
    short_by = alpha - frame.standing - _CAPTURE_GAIN
    if not (search.adds.futility and short_by >= 0 and is_opinion(frame.standing)):
        return False
    is_too_small = _CAPTURE_GAIN_PER_PAWN * immediate_gain(board, move) <= short_by
    return is_too_small or not gains_at_least(board, move, ZERO + 1)


@inlined
def reduction_for(search: Search, ply: int, depth: int, move: int, tried: int, is_pv: bool) -> int:
    """How many plies to take from the move just played."""
    frame = search.frames[ply]
    is_calm = is_quiet(frame.board, move) and not last_move_loses(frame)
    if not (search.adds.steeper_reductions and is_calm):
        return selectivity.reduction_for(search, ply, depth, move, tried, is_pv)
    if depth < 3 or tried <= is_pv:
        return 0
    plies = _REDUCTIONS[min(depth, 63), min(tried + 1, 63)] + 0.5 * (not frame.is_improving)
    plies -= is_pv + is_killer(search, ply, move) + search.frames[ply + 1].in_check
    plies -= history_of(search, frame.board, move) / _HISTORY_PER_PLY
    return min(int(plies), depth - 2)
