"""What both alpha-beta searches do at a node: look it up, evaluate it, and move on from it."""

from chesseval.engine.draws import FIFTY_MOVES, ROOT
from chesseval.engine.endgame import is_known_win, known_win_score
from chesseval.engine.scores import INFINITY
from chesseval.engine.state import Search
from chesseval.engine.table import NOT_EVALUATED, settles, slot_for, stored_score
from chesseval.inference.evaluator import call_evaluator
from chesseval.rules.attacks import in_check
from chesseval.rules.board import KING, PAWN, Board
from chesseval.rules.moves import NO_MOVE, pass_turn, play
from chesseval.runs.jit import inlined

UNSETTLED = INFINITY
SCOUT_DEPTH = 2  # Nearer the horizon, a narrow window saves less than its failures cost.
_TABLE_CLOCK_LIMIT = FIFTY_MOVES - 10  # a key says nothing of the clock, which now matters


@inlined
def recall(search: Search, ply: int, depth: int, alpha: int, beta: int) -> tuple[int, int, int]:
    """The table's score if that lies outside the window, its move, and its evaluation."""
    board = search.frames[ply].board
    entry = slot_for(search, board.key)
    if entry.key != board.key:
        return UNSETTLED, NO_MOVE, NOT_EVALUATED
    trusted = board.halfmove_clock < _TABLE_CLOCK_LIMIT and settles(entry, ply, depth, alpha, beta)
    return stored_score(entry, ply) if trusted else UNSETTLED, entry.move, entry.evaluation


@inlined
def evaluate(search: Search, board: Board) -> int:
    if is_known_win(board):
        return known_win_score(board)
    return int(call_evaluator(search.evaluator_function, search.evaluator_state, board))


@inlined
def descend(search: Search, ply: int, move: int) -> bool:
    """Plays a move, which is what counts as a node, unless none is left to spend."""
    if search.nodes >= search.node_limit:
        search.stopped = True
        return False
    search.nodes += 1
    play(search.frames[ply].board, move, search.frames[ply + 1].board)
    _arrive(search, ply + 1, move)
    return True


@inlined
def has_piece(board: Board) -> bool:
    """Whether the mover has more than king and pawns, with which passing would often be best."""
    return bool(board.by_colour[board.side] & ~(board.by_type[PAWN] | board.by_type[KING]) != 0)


@inlined
def may_pass(search: Search, ply: int, depth: int) -> bool:
    frame = search.frames[ply]
    is_allowed = search.uses.null_move and frame.came_by != NO_MOVE and not frame.in_check
    return bool(is_allowed and depth >= 2 and has_piece(frame.board))


@inlined
def descend_by_passing(search: Search, ply: int) -> None:
    after = search.frames[ply + 1].board
    pass_turn(search.frames[ply].board, after)
    after.halfmove_clock = 0  # no repetition reaches back across a pass
    _arrive(search, ply + 1, NO_MOVE)


@inlined
def _arrive(search: Search, ply: int, move: int) -> None:
    frame = search.frames[ply]
    frame.came_by, frame.in_check = move, in_check(frame.board)
    search.keys[ROOT + ply] = frame.board.key


@inlined
def extend_line(search: Search, ply: int, move: int, score: int) -> None:
    frame, child = search.frames[ply], search.frames[ply + 1]
    frame.pv[0] = move
    for index in range(child.pv_length):
        frame.pv[index + 1] = child.pv[index]
    frame.pv_length = child.pv_length + 1
    if ply == 0:
        search.best_move, search.best_score = move, score


@inlined
def is_ruled_out(search: Search, move: int) -> bool:
    """Whether the caller has named the root's moves, and this is none of them."""
    for index in range(search.root_move_count):
        if search.root_moves[index] == move:
            return False
    return bool(search.root_move_count > 0)
