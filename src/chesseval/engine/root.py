"""The two ways from Python into the alpha-beta search: a first guess, then each deeper look."""

from chesseval.engine.draws import is_draw, is_mate
from chesseval.engine.negamax import evaluate, negamax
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
        play(root.board, move, search.frames[1].board)
        score = -_glance(search)
        is_safe = score == -mated_in(1) or gains_at_least(root.board, move, ZERO)
        preference = score + 2 * INFINITY * is_safe
        if preference > best:
            best, search.best_move, search.best_score = preference, move, score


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
