"""The selective alpha-beta search. Without its steps it is the study's, whose comments apply."""

from chesseval.engine.draws import is_draw
from chesseval.engine.nodes import (
    SCOUT_DEPTH,
    UNSETTLED,
    descend,
    descend_by_passing,
    extend_line,
    is_ruled_out,
    may_pass,
    recall,
)
from chesseval.engine.ordering import begin_moves, is_quiet, next_move, reward
from chesseval.engine.scores import DRAW, INFINITY, LONGEST_MATE, MAX_PLY, mated_in
from chesseval.engine.selective.pruning import (
    is_far_ahead,
    is_futile_in_quiescence,
    is_skipped,
    reduction_for,
)
from chesseval.engine.selective.standing import assess, learn_error
from chesseval.engine.selectivity import extension_for
from chesseval.engine.state import NO, Search
from chesseval.engine.table import bound_of, store
from chesseval.rules.moves import NO_MOVE
from chesseval.runs.jit import kernel


@kernel
def negamax(search: Search, ply: int, depth: int, alpha: int, beta: int, is_pv: bool) -> int:
    """The score if it lies within the window, or else a bound. Meaningless once `stopped`."""
    frame = search.frames[ply]
    board, frame.pv_length = frame.board, 0
    if depth <= 0 or ply == MAX_PLY:
        return _quiesce(search, ply, alpha, beta)
    if ply > 0:
        if is_draw(board, search.keys, ply, frame.moves):
            return DRAW
        alpha, beta = max(alpha, mated_in(ply)), min(beta, -mated_in(ply + 1))
        if alpha >= beta:
            return alpha

    known, first_move, evaluation = recall(search, ply, depth, alpha, beta)
    if known != UNSETTLED and not is_pv:
        return known
    evaluation = assess(search, ply, evaluation)

    if not is_pv and is_far_ahead(search, ply, depth, beta):
        return (max(frame.standing, beta) + beta) // 2  # A guess is not taken at its full size.
    if not is_pv and frame.standing >= beta and may_pass(search, ply, depth):
        descend_by_passing(search, ply)
        score = -negamax(search, ply + 1, (depth - 1) // 2, -beta, 1 - beta, NO)
        if search.stopped or score >= beta:
            return score if score < LONGEST_MATE else int(frame.standing)

    floor, best_score, best_move, tried = alpha, -INFINITY, NO_MOVE, 0
    begin_moves(frame, search.best_move if ply == 0 else first_move)
    while True:
        move = next_move(search, ply, NO)
        if move == NO_MOVE:
            break
        if ply == 0 and is_ruled_out(search, move):
            continue
        if best_score > -LONGEST_MATE and is_skipped(search, ply, depth, move, tried, alpha):
            continue
        if not descend(search, ply, move):
            return DRAW
        left = depth - 1 + extension_for(search, ply, move)

        score = INFINITY
        reduction = reduction_for(search, ply, depth, move, tried, is_pv)
        if reduction > 0:
            score = -negamax(search, ply + 1, left - reduction, -alpha - 1, -alpha, NO)
        scouted = is_pv and tried > 0 and left >= SCOUT_DEPTH
        if scouted and score > alpha:
            score = -negamax(search, ply + 1, left, -alpha - 1, -alpha, NO)
        is_better = scouted and score > alpha and not search.stopped
        if score > alpha and not (scouted and score >= beta):
            child_is_pv = is_pv and (tried == 0 or scouted)
            score = -negamax(search, ply + 1, left, -beta, -alpha, child_is_pv)
        if search.stopped:
            if ply == 0 and is_better:
                search.frames[1].pv_length = 0
                extend_line(search, ply, move, alpha)
            return DRAW

        tried += 1
        best_score = max(best_score, score)
        if score > alpha:
            alpha, best_move = score, move
            extend_line(search, ply, move, score)
            if score >= beta:
                if is_quiet(board, move):
                    reward(search, ply, depth, move)
                break

    if tried == 0:
        return mated_in(ply) if frame.in_check else DRAW
    if ply > 0 or search.root_move_count == 0:  # The best of a few is not the position's score.
        learn_error(search, ply, depth, best_move, best_score, beta)
        bound = bound_of(best_score, floor, beta)
        store(search, ply, depth, best_move, best_score, bound, evaluation)
    return best_score


@kernel
def _quiesce(search: Search, ply: int, alpha: int, beta: int) -> int:
    frame = search.frames[ply]
    if is_draw(frame.board, search.keys, ply, frame.moves):
        return DRAW
    known, first_move, evaluation = recall(search, ply, 0, alpha, beta)
    if known != UNSETTLED:
        return known
    evaluation = assess(search, ply, evaluation)

    may_stand = ply == MAX_PLY or not frame.in_check
    floor, best_move = alpha, NO_MOVE
    best_score = frame.standing if may_stand else mated_in(ply)
    begin_moves(frame, first_move)
    while ply < MAX_PLY and best_score < beta:
        move = next_move(search, ply, may_stand)
        if move == NO_MOVE:
            break
        alpha = max(alpha, best_score)
        if best_score > -LONGEST_MATE and is_futile_in_quiescence(search, ply, move, alpha):
            continue
        if not descend(search, ply, move):
            return DRAW
        score = -_quiesce(search, ply + 1, -beta, -alpha)
        if search.stopped:
            return DRAW
        best_score = max(best_score, score)
        if score > alpha:
            best_move = move

    store(search, ply, 0, best_move, best_score, bound_of(best_score, floor, beta), evaluation)
    return int(best_score)
