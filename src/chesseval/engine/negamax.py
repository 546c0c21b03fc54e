"""The study's alpha-beta search.

Scores are only ever compared and negated. No margin is added to one, so an evaluator's scale
cannot matter, and that rules out futility pruning, delta pruning and aspiration windows.
"""

from chesseval.engine.draws import is_draw
from chesseval.engine.nodes import (
    SCOUT_DEPTH,
    UNSETTLED,
    descend,
    descend_by_passing,
    evaluate,
    extend_line,
    may_pass,
    recall,
)
from chesseval.engine.ordering import begin_moves, is_quiet, next_move, reward
from chesseval.engine.scores import DRAW, INFINITY, LONGEST_MATE, MAX_PLY, mated_in
from chesseval.engine.selectivity import extension_for, is_pointless, reduction_for
from chesseval.engine.state import NO, Search
from chesseval.engine.table import NOT_EVALUATED, bound_of, store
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
        # No mate from here can be shorter than one already found.
        alpha, beta = max(alpha, mated_in(ply)), min(beta, -mated_in(ply + 1))
        if alpha >= beta:
            return alpha

    known, first_move, evaluation = recall(search, ply, depth, alpha, beta)
    if known != UNSETTLED and not is_pv:
        return known

    if not is_pv and may_pass(search, ply, depth):
        if evaluation == NOT_EVALUATED:
            evaluation = evaluate(search, board)
        if evaluation >= beta:
            descend_by_passing(search, ply)
            score = -negamax(search, ply + 1, (depth - 1) // 2, -beta, 1 - beta, NO)
            if search.stopped or score >= beta:
                return score if score < LONGEST_MATE else evaluation  # a pass proves no mate

    floor, best_score, best_move, tried = alpha, -INFINITY, NO_MOVE, 0
    begin_moves(frame, search.best_move if ply == 0 else first_move)
    while True:
        move = next_move(search, ply, NO)
        if move == NO_MOVE:
            break
        if best_score > -LONGEST_MATE and is_pointless(search, ply, depth, move):
            continue
        if not descend(search, ply, move):
            return DRAW
        left = depth - 1 + extension_for(search, ply, move)

        # A later move is expected to fail, which a shallower and narrower search shows cheaply.
        score = INFINITY
        reduction = reduction_for(search, ply, depth, move, tried, is_pv)
        if reduction > 0:
            score = -negamax(search, ply + 1, left - reduction, -alpha - 1, -alpha, NO)
        scouted = is_pv and tried > 0 and left >= SCOUT_DEPTH and search.uses.principal_variation
        if scouted and score > alpha:
            score = -negamax(search, ply + 1, left, -alpha - 1, -alpha, NO)
        is_better = scouted and score > alpha and not search.stopped
        if score > alpha and not (scouted and score >= beta):
            child_is_pv = is_pv and (tried == 0 or scouted)
            score = -negamax(search, ply + 1, left, -beta, -alpha, child_is_pv)
        if search.stopped:
            if ply == 0 and is_better:  # There was time to show that, if not by how much.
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
    store(search, ply, depth, best_move, best_score, bound_of(best_score, floor, beta), evaluation)
    return best_score


@kernel
def _quiesce(search: Search, ply: int, alpha: int, beta: int) -> int:
    """Plays out captures, and replies to check, so that only calm positions are evaluated."""
    frame = search.frames[ply]
    board = frame.board
    if is_draw(board, search.keys, ply, frame.moves):
        return DRAW

    known, first_move, evaluation = recall(search, ply, 0, alpha, beta)
    if known != UNSETTLED:
        return known

    may_continue = search.uses.quiescence and ply < MAX_PLY
    may_stand = not (may_continue and frame.in_check)
    if may_stand and evaluation == NOT_EVALUATED:
        evaluation = evaluate(search, board)
    floor, best_move = alpha, NO_MOVE
    best_score = evaluation if may_stand else mated_in(ply)

    begin_moves(frame, first_move)
    while may_continue and best_score < beta:
        move = next_move(search, ply, may_stand)
        if move == NO_MOVE:
            break
        if not descend(search, ply, move):
            return DRAW
        alpha = max(alpha, best_score)
        score = -_quiesce(search, ply + 1, -beta, -alpha)
        if search.stopped:
            return DRAW
        best_score = max(best_score, score)
        if score > alpha:
            best_move = move

    store(search, ply, 0, best_move, best_score, bound_of(best_score, floor, beta), evaluation)
    return best_score
