"""The two ways from Python into the alpha-beta search: a first guess, then each deeper look."""

from chesseval.engine.draws import is_draw, is_mate
from chesseval.engine.negamax import negamax
from chesseval.engine.nodes import descend, evaluate, extend_line, is_ruled_out
from chesseval.engine.ordering import begin_moves, next_move
from chesseval.engine.scores import DRAW, INFINITY, mated_in
from chesseval.engine.state import NO, YES, ZERO, Search
from chesseval.engine.table import NO_BOUND, slot_for, store
from chesseval.rules.attacks import in_check
from chesseval.rules.exchange import gains_at_least
from chesseval.rules.moves import NO_MOVE, play
from chesseval.runs.jit import compiled, inlined


@compiled
def deepen(search: Search, depth: int, alpha: int, beta: int) -> int:
    """One iteration. It starts with the best move so far, so it may be stopped at any point."""
    if search.root_move_count > 0:
        return _search_root_moves(search, depth, alpha, beta)
    return negamax(search, ZERO, depth, alpha, beta, YES)


@compiled
def guess(search: Search) -> None:
    """Picks the move to search first, and to play if there is no time to search.

    That is a mate, or else the evaluator's favourite among the moves that give nothing away.
    """
    root = search.frames[0]
    root.in_check = in_check(root.board)
    search.best_move = NO_MOVE
    search.best_score = mated_in(0) if root.in_check else DRAW
    best = -2 * INFINITY
    begin_moves(root, NO_MOVE)
    while True:
        move = next_move(search, ZERO, NO)
        if move == NO_MOVE:
            break
        if is_ruled_out(search, move):
            continue
        play(root.board, move, search.frames[1].board)
        score = -_glance(search)
        is_safe = score == -mated_in(1) or gains_at_least(root.board, move, ZERO)
        preference = score + 2 * INFINITY * is_safe
        if preference > best:
            best, search.best_move, search.best_score = preference, move, score


@inlined
def _search_root_moves(search: Search, depth: int, alpha: int, beta: int) -> int:
    """The first ply, over the caller's moves alone. Their score is not one for the table.

    A test for them in `negamax` would cost every search a twentieth of its speed.
    """
    root, best_score = search.frames[0], -INFINITY
    root.pv_length = 0
    begin_moves(root, search.best_move)
    while best_score < beta:
        move = next_move(search, ZERO, NO)
        if move == NO_MOVE:
            break
        if is_ruled_out(search, move):
            continue
        if not descend(search, ZERO, move):
            return DRAW
        score = -negamax(search, ZERO + 1, depth - 1, -beta, -alpha, YES)
        if search.stopped:
            return DRAW
        best_score = max(best_score, score)
        if score > alpha:
            alpha = score
            extend_line(search, ZERO, move, score)
    return best_score


@inlined
def _glance(search: Search) -> int:
    frame = search.frames[1]
    board = frame.board
    if is_mate(board, frame.moves):
        return mated_in(1)
    if is_draw(board, search.keys, 1, frame.moves):
        return DRAW
    evaluation = evaluate(search, board)
    if slot_for(search, board.key).key != board.key:
        store(search, 1, 0, NO_MOVE, DRAW, NO_BOUND, evaluation)  # the first iteration needs it
    return evaluation
