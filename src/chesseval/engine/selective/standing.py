"""How a position stands before any move is searched: its evaluation, less the usual error."""

from chesseval.engine.nodes import evaluate
from chesseval.engine.ordering import is_quiet
from chesseval.engine.scores import MAX_PLY
from chesseval.engine.state import CORRECTION_SLOTS, Search
from chesseval.engine.table import NOT_EVALUATED
from chesseval.inference.evaluator import MAX_EVALUATION
from chesseval.rules.bits import shift_down
from chesseval.rules.board import BLACK, PAWN, WHITE, Board
from chesseval.rules.moves import NO_MOVE
from chesseval.runs.jit import inlined

_MAX_CORRECTION = 1024
_CORRECTION_PER_CENTIPAWN = 16
_SCATTER = 0x2545F4914F6CDD1D  # The high bits of its product with a bitboard depend on all squares.
_SLOT_SHIFT = 64 - (CORRECTION_SLOTS - 1).bit_length()


@inlined
def assess(search: Search, ply: int, evaluation: int) -> int:
    """Sets `standing` and `is_improving`. Returns the evaluation, made now if there was none."""
    frame = search.frames[ply]
    if frame.in_check and ply < MAX_PLY:
        frame.standing, frame.is_improving = NOT_EVALUATED, False
        return evaluation
    if evaluation == NOT_EVALUATED:
        evaluation = evaluate(search, frame.board)
    frame.standing = _corrected(search, frame.board, evaluation)
    frame.is_improving = ply < 2 or frame.standing > search.frames[ply - 2].standing
    return evaluation


@inlined
def is_opinion(score: int) -> bool:
    """Whether a score is in centipawns: no mate or known win, and no missing evaluation."""
    return abs(score) <= MAX_EVALUATION


@inlined
def learn_error(search: Search, ply: int, depth: int, move: int, score: int, beta: int) -> None:
    """Moves the corrections toward what the search found, unless a capture explains it."""
    frame = search.frames[ply]
    board, error = frame.board, score - frame.standing
    if not (search.adds.correction_history and is_opinion(frame.standing) and is_opinion(score)):
        return
    # A bound says nothing of an evaluation that lies within it.
    is_shown = score < beta if error < 0 else move != NO_MOVE
    if not is_shown or (move != NO_MOVE and not is_quiet(board, move)):
        return
    step = max(-_MAX_CORRECTION // 4, min(error * depth // 8, _MAX_CORRECTION // 4))
    for part, slot in enumerate(_slots(board)):
        count = search.corrections[board.side, part, slot]
        count += step - count * abs(step) // _MAX_CORRECTION
        search.corrections[board.side, part, slot] = count


@inlined
def _corrected(search: Search, board: Board, evaluation: int) -> int:
    if not (search.adds.correction_history and is_opinion(evaluation)):
        return evaluation
    total = 0
    for part, slot in enumerate(_slots(board)):
        total += search.corrections[board.side, part, slot]
    corrected = evaluation + total // _CORRECTION_PER_CENTIPAWN
    return max(-MAX_EVALUATION, min(corrected, MAX_EVALUATION))


@inlined
def _slots(board: Board) -> tuple[int, int, int]:
    """By where the pawns stand, White's other pieces, and Black's."""
    pawns, white, black = board.by_type[PAWN], board.by_colour[WHITE], board.by_colour[BLACK]
    return _slot(pawns), _slot(white & ~pawns), _slot(black & ~pawns)


@inlined
def _slot(squares: int) -> int:
    return int(shift_down((squares ^ shift_down(squares, 32)) * _SCATTER, _SLOT_SHIFT))
