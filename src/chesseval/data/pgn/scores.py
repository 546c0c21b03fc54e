"""Evaluations in comments, as each program spells them, and what a game's scores mean."""

import numpy as np
from numpy.typing import NDArray

from chesseval.data.pgn.characters import (
    CLOSE_TAG,
    CLOSE_VARIATION,
    COLON,
    COMMA,
    DASH,
    DOT,
    IS_DIGIT,
    IS_SPACE,
    IS_WORD,
    OPEN_TAG,
    OPEN_VARIATION,
    PLUS,
    SLASH,
    ZERO,
    Text,
    byte_class,
    literal,
    read_number,
    spells,
)
from chesseval.data.records import LONGEST_MATE, MATE_NOW
from chesseval.data.store import MATE, MAX_CENTIPAWNS, NO_EVAL
from chesseval.rules.board import WHITE
from chesseval.runs.jit import inlined, kernel

# Kinds of score, from the least trusted to the most. Only the last needs no `settle_scores`.
NO_SCORE = 0
PLAYERS_OWN = 1  # +0.31/12: for the mover in most programs, and for White in some
FOR_WHITE = 2  # TCEC's wv=0.31, and SCID's 12:+0.31
WHOLE_NUMBER = 3  # [%eval 31,12]: centipawns to ChessBase, and pawns to others
STATED = 4  # [%eval 0.31]

_EVAL, _WHITES_VIEW, _NO_NODES = literal(b"[%eval"), literal(b"wv="), literal(b" n=0,")
_IS_MATE_SIGN = byte_class(b"#M")
_IS_SIGN = byte_class(b"+-")
_MAY_LEAD_TO_SCORE = byte_class(b"[:=")
_MATE_DECIMALS, _NOT_A_NUMBER = -1, -2

_FIRST_SCORES, _TOO_MANY_PAWNS = 10, 10
_FEWEST_AGREEMENTS, _LEAST_AGREEMENT, _DECISIVE = 3, 100 * 100, 500


@kernel
def find_score(text: Text, begin: int, end: int) -> tuple[int, int]:
    """The kind and the value of the most trusted score in a closed comment."""
    for_white, is_searched = NO_EVAL, True
    for at in range(begin + 1, end):
        if not _MAY_LEAD_TO_SCORE[text[at]]:
            continue
        if text[at] == OPEN_TAG:
            if spells(text, at, _EVAL):
                return _read_command(text, _skip_spaces(text, at + len(_EVAL)))
        elif text[at] == COLON:
            if IS_DIGIT[text[at - 1]] and _IS_SIGN[text[at + 1]] and for_white == NO_EVAL:
                value, decimals, _ = _read_score(text, at + 1)
                for_white = value if decimals in (2, _MATE_DECIMALS) else NO_EVAL
        elif at - 2 > begin and spells(text, at - 2, _WHITES_VIEW) and not IS_WORD[text[at - 3]]:
            for_white = _read_score(text, at + 1)[0]
        elif at - 2 > begin and spells(text, at - 2, _NO_NODES):
            is_searched = False  # TCEC once gave its book moves a score of 0.00.
    if for_white != NO_EVAL and is_searched:
        return FOR_WHITE, for_white
    return _read_players_own(text, begin + 1, end)


@kernel
def _read_command(text: Text, begin: int) -> tuple[int, int]:
    """Reads what follows `[%eval`: a score, and perhaps a comma or a slash and a depth."""
    value, decimals, at = _read_score(text, begin)
    has_depth = text[at] in (COMMA, SLASH)
    if decimals == 0 and has_depth:
        if read_number(text, at + 1)[0] == 0:  # ChessBase gives book moves 0,0.
            return NO_SCORE, NO_EVAL
        whole, _ = read_number(text, begin + _IS_SIGN[text[begin]])
        return WHOLE_NUMBER, (-1 if value < 0 else 1) * min(whole, MATE_NOW)
    is_ended = has_depth or text[at] == CLOSE_TAG or IS_SPACE[text[at]]
    if decimals == _MATE_DECIMALS or (is_ended and decimals != _NOT_A_NUMBER):
        return STATED, value
    return NO_SCORE, NO_EVAL


@kernel
def _read_players_own(text: Text, at: int, end: int) -> tuple[int, int]:
    """Reads +0.31/12, or +0.31 12/20. Only asides may come first, since prose has 5.50/9 too."""
    at = _skip_spaces(text, at)
    while text[at] in (OPEN_TAG, OPEN_VARIATION):
        closing = CLOSE_TAG if text[at] == OPEN_TAG else CLOSE_VARIATION
        while at < end and text[at] != closing:
            at += 1
        if at == end:
            return NO_SCORE, NO_EVAL
        at = _skip_spaces(text, at + 1)
    value, decimals, at = _read_score(text, at)
    if IS_SPACE[text[at]] and IS_DIGIT[text[at + 1]]:
        _, at = read_number(text, at + 1)
    if decimals in (2, _MATE_DECIMALS) and text[at] == SLASH and IS_DIGIT[text[at + 1]]:
        return PLAYERS_OWN, value
    return NO_SCORE, NO_EVAL


@kernel
def _read_score(text: Text, at: int) -> tuple[int, int, int]:
    """Reads pawns, #-4 or -M1: the value in the store's units, its decimals, and its end."""
    sign, mates = 1, False
    while text[at] == DASH or text[at] == PLUS or _IS_MATE_SIGN[text[at]]:
        sign = -1 if text[at] == DASH else sign
        mates |= _IS_MATE_SIGN[text[at]]
        at += 1
    if not IS_DIGIT[text[at + (text[at] == DOT)]]:
        return NO_EVAL, _NOT_A_NUMBER, at
    whole, at = read_number(text, at)
    if mates:
        return sign * (MATE - min(whole, LONGEST_MATE)), _MATE_DECIMALS, at
    thousandths, weight, decimals = 1000 * whole, 100, 0
    if text[at] == DOT:
        at += 1
        while IS_DIGIT[text[at]]:
            thousandths += weight * (text[at] - ZERO)
            weight //= 10
            decimals += 1
            at += 1
    return sign * min((thousandths + 5) // 10, MAX_CENTIPAWNS), decimals, at


@inlined
def _skip_spaces(text: Text, at: int) -> int:
    """Within a closed comment, whose brace stops it."""
    while IS_SPACE[text[at]]:
        at += 1
    return at


@kernel
def settle_scores(moves: NDArray[np.void], first_mover: int) -> None:
    """Keeps a game's most trusted kind of score, in the store's units and for White."""
    kind = _trusted_kind(moves)
    is_for_white = kind == PLAYERS_OWN and _players_agree(moves)
    for ply in range(len(moves)):
        move, mover = moves[ply], 1 if (first_mover ^ (ply & 1)) == WHITE else -1
        if move.score_kind not in (kind, STATED):
            move.eval = NO_EVAL
        elif move.score_kind == WHOLE_NUMBER:
            move.eval = _from_centipawns(move.eval)
        elif move.score_kind == PLAYERS_OWN:
            own = mover * move.eval if is_for_white else move.eval
            move.eval = mover * _after_the_move(own)


@inlined
def _trusted_kind(moves: NDArray[np.void]) -> int:
    best, whole, large, has_pawns = NO_SCORE, 0, 0, False
    for ply in range(len(moves)):
        kind, size = moves[ply].score_kind, abs(moves[ply].eval)
        has_pawns |= kind == STATED and size <= MAX_CENTIPAWNS
        if kind == WHOLE_NUMBER:
            whole += 1
            large += whole <= _FIRST_SCORES and size >= _TOO_MANY_PAWNS
        else:
            best = max(best, kind)
    # A game does not begin ten pawns from level, so numbers that large are centipawns.
    return WHOLE_NUMBER if large > 1 and not has_pawns else best


@inlined
def _players_agree(moves: NDArray[np.void]) -> bool:
    """Whether successive scores have one sign, which they would not if each were its mover's."""
    agreements, agreement = 0, 0
    for ply in range(1, len(moves)):
        earlier, later = moves[ply - 1], moves[ply]
        if earlier.score_kind == PLAYERS_OWN and later.score_kind == PLAYERS_OWN:
            # A product lets the clear positions outweigh the level ones, where both may be hopeful.
            product = _clipped(earlier.eval) * _clipped(later.eval)
            agreements += product > 0
            agreement += product
    return agreements >= _FEWEST_AGREEMENTS and agreement >= _LEAST_AGREEMENT


@inlined
def _clipped(score: int) -> int:
    return max(-_DECISIVE, min(score, _DECISIVE))


@inlined
def _from_centipawns(score: int) -> int:
    size, sign = abs(score), -1 if score < 0 else 1
    if size == MATE_NOW:  # ChessBase's mark for a score that it lacks
        return NO_EVAL
    return sign * (MATE - (MATE_NOW - size + 1) // 2 if size > MATE else min(size, MAX_CENTIPAWNS))


@inlined
def _after_the_move(own: int) -> int:
    """A player counts a mate in plies from before its move, and the store in moves from after."""
    plies = MATE - abs(own)
    if abs(own) <= MAX_CENTIPAWNS:
        return own
    return MATE - plies // 2 if own > 0 else max(plies // 2, 1) - MATE
