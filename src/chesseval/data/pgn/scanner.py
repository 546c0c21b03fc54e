"""Finding the games in PGN text.

Nothing is carried from one game to the next, so a scan may begin at the start of any game.
"""

import numpy as np
from numpy.typing import NDArray

from chesseval.data.pgn.characters import (
    DASH,
    DOLLAR,
    DOT,
    IS_BLANK,
    IS_DIGIT,
    IS_SPACE,
    IS_WORD,
    NEWLINE,
    OPEN_COMMENT,
    OPEN_TAG,
    OPEN_VARIATION,
    STAR,
    ZERO,
    Text,
    byte_class,
    line_end,
    newlines_before,
    read_number,
    skip,
)
from chesseval.data.pgn.comments import (
    SCAN,
    Scan,
    skip_comment,
    skip_variation,
    starts_line_comment,
)
from chesseval.data.pgn.scores import NO_SCORE, STATED, find_score
from chesseval.data.pgn.tags import (
    OTHER_TAG,
    read_name,
    read_value,
    skip_wrapped_value,
    starts_tag,
)
from chesseval.data.pgn.tokens import is_null_move, read_move, read_result, skip_remark, skip_sign
from chesseval.data.records import (
    CUT_OFF,
    EVENT_TAG,
    FEN_TAG,
    FOUND_GAME,
    GAME_TOO_LONG,
    MAX_PLIES,
    NO_FAULT,
    NULL_MOVE,
    RESULT_TAG,
    UNREADABLE,
    UNSTATED,
    WRITTEN_MOVE,
    FoundGame,
    WrittenMove,
)
from chesseval.data.store import NO_EVAL
from chesseval.runs.jit import compiled, inlined, kernel

Records = NDArray[np.void]

_IS_IGNORED = IS_SPACE | byte_class(b".,:+#!?=/~")
_IS_DOT_OR_BLANK = IS_BLANK | byte_class(b".")
# A game that ends this near the end of the text is left for the next scan, finished or not. That
# makes it easy to foresee where the next scan begins: at the last game.
_HELD_BACK_BYTES = 8
_FULL = -1


def scan_pgn(text: bytes, *, is_last: bool) -> tuple[Records, Records, int]:
    """The games in whole lines of text, their moves, and the offset of what awaits more text."""
    moves = np.empty(len(text) // 2 + 1, WRITTEN_MOVE)  # No move is shorter than two bytes.
    capacity, count = len(text) // 256 + 1, _FULL
    while count == _FULL:
        games = np.zeros(capacity, FOUND_GAME)
        scan = np.zeros(1, SCAN)[0]
        count, plies, rest = _scan(np.frombuffer(text, np.uint8), is_last, games, moves, scan)
        capacity *= 8
    return games[:count], moves[:plies], rest


@compiled
def _scan(
    text: Text, is_last: bool, games: Records, moves: Records, scan: Scan
) -> tuple[int, int, int]:
    at = count = plies = int(np.int64(0))  # Given a literal, Numba compiles each callee twice.
    while True:
        begin = _find_game(text, at, is_last, moves[plies], scan)
        if begin == len(text) or (scan.starved and not is_last):
            return count, plies, begin
        if count == len(games):
            return _FULL, plies, begin
        game = games[count]
        game.begin, game.first_ply, game.plies = begin, plies, 0
        game.fault, game.result = NO_FAULT, UNSTATED
        has_tags = text[begin] == OPEN_TAG
        scan.doubtful = not has_tags
        at = _read_tags(text, begin, game, scan) if has_tags else begin
        at = game.end = _read_moves(text, at, game, moves, scan)
        if not is_last and (scan.starved or at + _HELD_BACK_BYTES > len(text)):
            return count, plies, begin
        is_prose = not has_tags and game.fault == UNREADABLE and game.result == UNSTATED
        if not is_prose:
            count += 1
            plies += game.plies


@kernel
def _find_game(text: Text, at: int, is_last: bool, scratch: WrittenMove, scan: Scan) -> int:
    """Passes over comments and prose, to a tag or a line that begins with a move."""
    in_prose = False
    while at < len(text) and not starts_tag(text, at):
        if in_prose or IS_SPACE[text[at]]:
            in_prose = in_prose and text[at] != NEWLINE
            at += 1
        elif starts_line_comment(text, at):
            at = line_end(text, at)
        elif text[at] == OPEN_COMMENT:
            end, _ = skip_comment(text, at, scan)
            # One that swallows the rest of the file is read as a game, and so gets logged.
            if end == len(text) or (scan.starved and not is_last):
                break
            at = end
        elif _starts_move(text, at, scratch):
            break
        else:
            in_prose = True
    return at


@kernel
def _starts_move(text: Text, begin: int, scratch: WrittenMove) -> bool:
    """Whether a move stands here, or its number and then the move or the line's end."""
    at = skip(text, skip(text, begin, IS_DIGIT), _IS_DOT_OR_BLANK)
    is_numbered = IS_DIGIT[text[begin]] and text[begin] != ZERO
    if is_numbered and text[at] == NEWLINE:
        return bool(text[begin + 1] == DOT)
    at = at if is_numbered else begin
    return read_move(text, at, scratch) > at


@kernel
def _read_tags(text: Text, at: int, game: FoundGame, scan: Scan) -> int:
    """Reads up to the moves, or to the next game's tags if this game has nothing else."""
    after_blank_line = False
    while at < len(text):
        if IS_SPACE[text[at]]:
            at += 1
        elif starts_line_comment(text, at):
            at = line_end(text, at)
        elif text[at] == OPEN_COMMENT:
            end, fault = skip_comment(text, at, scan)
            if fault:
                break
            at = end
        elif text[at] == OPEN_TAG:
            tag, value = read_name(text, at)
            after_blank_line |= at > game.begin and newlines_before(text, at) > 1
            is_repeat = tag != OTHER_TAG and game.tag_begin[tag] != 0
            if is_repeat and (after_blank_line or tag == EVENT_TAG) and starts_tag(text, at):
                break
            begin, end, at = read_value(text, value)
            at = skip_wrapped_value(text, at)
            if tag != OTHER_TAG:
                game.tag_begin[tag], game.tag_end[tag] = begin, end
            if tag == RESULT_TAG:
                result, result_end = read_result(text, begin)
                _note_result(game, result if result_end == end else UNSTATED)
        else:
            break
    return at


@kernel
def _read_moves(text: Text, at: int, game: FoundGame, moves: Records, scan: Scan) -> int:
    """Reads the main line up to its result or the next game. After a fault, only seeks the end."""
    unanswered_number = -1
    while at < len(text):
        byte = text[at]
        if _IS_IGNORED[byte]:
            at += 1
            continue
        move = moves[game.first_ply + game.plies]
        if IS_DIGIT[byte] or byte == STAR:
            number, end = read_number(text, at)
            if number <= 1:
                result, result_end = read_result(text, at)
                if result != UNSTATED:
                    _note_result(game, result)
                    return result_end
                if number == 1 and _starts_bare_game(text, at, game, move):
                    break
            if number > 0:
                if scan.doubtful and number != game.plies // 2 + 1 and not game.tag_end[FEN_TAG]:
                    _note_fault(game, UNREADABLE, at)
                unanswered_number, at = at, end
                continue
        end = read_move(text, at, move)
        if end > at:
            if game.plies == MAX_PLIES:
                _note_fault(game, GAME_TOO_LONG, at)
            move.eval, move.score_kind = NO_EVAL, NO_SCORE
            game.plies += game.fault == NO_FAULT
            unanswered_number, at = -1, end
        elif starts_tag(text, at):
            break
        else:
            at = _read_annotation(text, at, game, moves, scan)
    if unanswered_number >= 0:
        _note_fault(game, CUT_OFF, unanswered_number)
    return at


@kernel
def _read_annotation(text: Text, at: int, game: FoundGame, moves: Records, scan: Scan) -> int:
    """Passes over whatever is not a move, a number or a result."""
    fault = NO_FAULT
    if text[at] == OPEN_COMMENT:
        end, fault = skip_comment(text, at, scan)
        if game.plies and not fault:
            _note_score(text, at, end, game, moves[game.first_ply + game.plies - 1])
    elif text[at] == OPEN_VARIATION:
        end, fault = skip_variation(text, at, scan)
    elif starts_line_comment(text, at):
        end = line_end(text, at)
    elif text[at] == DOLLAR:
        end = skip(text, at + 1, IS_DIGIT)
    elif is_null_move(text, at):
        end, fault = _word_end(text, at), NULL_MOVE
    else:
        end = skip_sign(text, at)
        if end == at:
            end = at + 1 if text[at] == DASH else skip_remark(text, at)
        if end == at:
            end, fault = _word_end(text, at), UNREADABLE
    if fault:
        _note_fault(game, fault, at)
    return end


@kernel
def _starts_bare_game(text: Text, at: int, game: FoundGame, scratch: WrittenMove) -> bool:
    """Whether this `1.` begins a game without tags, after one that lacks its closing result."""
    has_tags = text[game.begin] == OPEN_TAG
    if at == game.begin or (game.plies == 0 and (has_tags or not game.fault)):
        return False
    apart = newlines_before(text, at) > int(has_tags or game.plies == 1)
    following = skip(text, at + 1 + (text[at + 1] == DOT), IS_BLANK)
    # With Black to move in a FEN, some programs number both of the first two moves 1.
    is_reply = game.plies == 1 and game.tag_end[FEN_TAG] != 0
    return apart and not is_reply and read_move(text, following, scratch) > following


@inlined
def _word_end(text: Text, at: int) -> int:
    return skip(text, at + 1, IS_WORD)


@inlined
def _note_fault(game: FoundGame, fault: int, at: int) -> None:
    if game.fault == NO_FAULT:
        game.fault, game.fault_at = fault, at


@inlined
def _note_score(text: Text, begin: int, end: int, game: FoundGame, move: WrittenMove) -> None:
    if move.score_kind != STATED:
        kind, score = find_score(text, begin, end)
        if kind > move.score_kind:
            move.score_kind, move.eval = kind, score
            game.has_unsettled_scores |= kind != STATED


@inlined
def _note_result(game: FoundGame, result: int) -> None:
    if result != UNSTATED:
        game.results_disagree |= game.result not in (UNSTATED, result)
        game.result = result
