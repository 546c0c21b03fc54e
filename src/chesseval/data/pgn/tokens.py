"""Moves and results as people write them. A reader returns where it began if it finds none."""

import numpy as np

from chesseval.data.pgn.characters import (
    CLOSE_VARIATION,
    COLON,
    DASH,
    EQUALS,
    IS_BLANK,
    IS_LETTER,
    IS_WORD,
    OPEN_VARIATION,
    SLASH,
    STAR,
    ZERO,
    Text,
    byte_class,
    literal,
    skip,
    spells,
)
from chesseval.data.records import (
    BLACK_WINS,
    DRAW,
    UNFINISHED,
    UNSPECIFIED,
    UNSTATED,
    WHITE_WINS,
    WrittenMove,
)
from chesseval.rules.board import KING, KNIGHT
from chesseval.runs.jit import inlined, kernel


def _numbering(names: bytes) -> np.typing.NDArray[np.int8]:
    table = np.full(256, UNSPECIFIED, np.int8)
    table[list(names)] = range(len(names))
    return table


_PIECE, _FILE, _RANK = _numbering(b"PNBRQK"), _numbering(b"abcdefgh"), _numbering(b"12345678")
_PROMOTION = np.minimum(_numbering(b"PNBRQK"), _numbering(b"pnbrqk"))
_IS_SEPARATOR = byte_class(b"xX:-")
_IS_NOUGHT = byte_class(b"Oo0")
_IS_REMARK = byte_class(b"ND")  # a novelty, a diagram
_G1, _C1 = 6, 2
_EP, _DOTTED_EP, _SPACED_EP = literal(b"ep"), literal(b"e.p"), literal(b"e. p")
_Z0, _NOUGHTS, _ATS, _NULL = literal(b"z0"), literal(b"0000"), literal(b"@@@@"), literal(b"null")
_HALF, _DECIMAL_HALF = literal(b"1/2"), literal(b"0.5")
_IS_SIGN = byte_class(b"+-/=")
_NOVELTY_FOR_KNIGHT = literal(b"=$146")  # Chess.com takes the N of =N for the sign of a novelty.
# In UTF-8 this byte begins U+2000 to U+2FFF: arrows, shapes and mathematics, but no letters.
_SYMBOL_LEAD, _SYMBOL_BYTES = 0xE2, 3
_IS_CONTINUATION = byte_class(bytes(range(0x80, 0xC0)))
_SIGNS = [
    *(b"->", b"<=>", b"><", b"|^", b"[]", b"TN", b"RR", "Δ".encode()),
    # Chess fonts draw the Informant's signs in the places of these.
    *(sign.encode(encoding) for sign in "²³µ÷©«»" for encoding in ("utf-8", "cp1252")),
]
_SIGN_LENGTHS = np.array([len(sign) for sign in _SIGNS])
_SIGN_BYTES = np.array([list(sign.lower().ljust(3)) for sign in _SIGNS], np.uint8)


@kernel
def read_move(text: Text, begin: int, move: WrittenMove) -> int:
    """Reads standard or long algebraic notation, or UCI's, up to any check sign."""
    move.at = begin
    move.promotion = 0
    move.castles = _IS_NOUGHT[text[begin]]
    at = _read_castling(text, begin, move) if move.castles else _read_squares(text, begin, move)
    if at == begin or not IS_WORD[text[at]]:
        return at
    at = skip_remark(text, at)
    return begin if IS_WORD[text[at]] else at


@inlined
def _read_castling(text: Text, begin: int, move: WrittenMove) -> int:
    at, noughts = begin + 1, 1
    while noughts < 3 and text[at] == DASH and _IS_NOUGHT[text[at + 1]]:
        at += 2
        noughts += 1
    move.piece = KING
    move.target = _G1 if noughts == 2 else _C1
    return at if noughts > 1 else begin


@inlined
def _read_squares(text: Text, begin: int, move: WrittenMove) -> int:
    move.piece = _PIECE[text[begin]]
    at = begin + (move.piece != UNSPECIFIED)
    file = _FILE[text[at]]
    at += file != UNSPECIFIED
    rank = _RANK[text[at]]
    at += rank != UNSPECIFIED
    target_at = at + _IS_SEPARATOR[text[at]]
    if _FILE[text[target_at]] != UNSPECIFIED and _RANK[text[target_at + 1]] != UNSPECIFIED:
        if move.piece == UNSPECIFIED and file == UNSPECIFIED:
            return begin
        move.file, move.rank = file, rank
        move.target = _FILE[text[target_at]] + 8 * _RANK[text[target_at + 1]]
        at = target_at + 2
    elif file != UNSPECIFIED and rank != UNSPECIFIED:
        move.file = move.rank = UNSPECIFIED
        move.target = file + 8 * rank
    else:
        return begin
    return _read_promotion(text, at, move) if move.target < 8 or move.target >= 56 else at


@inlined
def _read_promotion(text: Text, begin: int, move: WrittenMove) -> int:
    """Reads Q, =Q, /Q or (Q)."""
    if spells(text, begin, _NOVELTY_FOR_KNIGHT):
        move.promotion = KNIGHT
        return begin + len(_NOVELTY_FOR_KNIGHT)
    bracketed = text[begin] == OPEN_VARIATION
    at = begin + (bracketed or text[begin] == EQUALS or text[begin] == SLASH)
    piece = _PROMOTION[text[at]]
    if piece == UNSPECIFIED or (bracketed and text[at + 1] != CLOSE_VARIATION):
        return begin
    move.promotion = piece
    return int(at + 1 + bracketed)


@kernel
def skip_remark(text: Text, begin: int) -> int:
    """Passes over a word that says nothing about which move was played, such as `e.p.`."""
    at = begin
    if spells(text, at, _EP):
        at += len(_EP)
    elif spells(text, at, _DOTTED_EP):
        at += len(_DOTTED_EP)
    elif spells(text, at, _SPACED_EP):
        at += len(_SPACED_EP)
    elif _IS_REMARK[text[at]]:
        at += 1
    return begin if IS_WORD[text[at]] else at


@kernel
def skip_sign(text: Text, begin: int) -> int:
    """Passes over a sign that judges a move. One that leads into a word might be a piece."""
    end = begin
    if text[begin] == _SYMBOL_LEAD:
        if _IS_CONTINUATION[text[begin + 1]] and _IS_CONTINUATION[text[begin + 2]]:
            end = begin + _SYMBOL_BYTES
    else:
        for sign in range(len(_SIGN_LENGTHS)):
            if spells(text, begin, _SIGN_BYTES[sign, : _SIGN_LENGTHS[sign]]):
                end = begin + _SIGN_LENGTHS[sign]
    return begin if IS_LETTER[text[end]] else end


@kernel
def is_null_move(text: Text, at: int) -> bool:
    if text[at] == DASH:  # Two dashes beside other signs, as in +--, judge the position.
        alone = at == 0 or not _IS_SIGN[text[at - 1]]
        return bool(alone and text[at + 1] == DASH and not _IS_SIGN[text[at + 2]])
    words = spells(text, at, _Z0) or spells(text, at, _NULL)
    return words or spells(text, at, _NOUGHTS) or spells(text, at, _ATS)


@kernel
def read_result(text: Text, begin: int) -> tuple[int, int]:
    """Reads 1-0, 0-1, 1/2-1/2 or *, and the likes of 1:0, 1 - 0, 0.5-0.5 and 1/2."""
    if text[begin] == STAR:
        return UNFINISHED, begin + 1
    white, end = _read_half_points(text, begin)
    at = skip(text, end, IS_BLANK)
    if white >= 0 and (text[at] == DASH or text[at] == COLON):
        black, at = _read_half_points(text, skip(text, at + 1, IS_BLANK))
        if white + black == 2:
            return (WHITE_WINS if white > black else BLACK_WINS if black > white else DRAW), at
    elif white == 1 and text[begin] != ZERO:
        return DRAW, end
    return UNSTATED, begin


@kernel
def _read_half_points(text: Text, begin: int) -> tuple[int, int]:
    if spells(text, begin, _HALF) or spells(text, begin, _DECIMAL_HALF):
        halves, end = 1, begin + len(_HALF)
    elif ZERO <= text[begin] <= ZERO + 1:
        halves, end = 2 * (text[begin] - ZERO), begin + 1
    else:
        return -1, begin
    return (-1, begin) if IS_WORD[text[end]] else (halves, end)
