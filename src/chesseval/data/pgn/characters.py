"""Classes of bytes, and the smallest steps through text.

Text always ends with a newline. A step that stops at a newline therefore needs no bounds check.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from chesseval.runs.jit import inlined, kernel

Text: TypeAlias = NDArray[np.uint8]

NEWLINE, DOT, DASH, PLUS, SLASH, BACKSLASH, COMMA, COLON, SEMICOLON = b"\n.-+/\\,:;"
STAR, DOLLAR, PERCENT, EQUALS, QUOTE, APOSTROPHE, ZERO = b"*$%=\"'0"
OPEN_TAG, CLOSE_TAG, OPEN_COMMENT, CLOSE_COMMENT, OPEN_VARIATION, CLOSE_VARIATION = b"[]{}()"
LOWER_CASE = 0x20  # the bit that tells a from A

_DIGITS = b"0123456789"
_LETTERS = bytes(range(ord("a"), ord("z") + 1)) + bytes(range(ord("A"), ord("Z") + 1))
_BLANKS = b" \t\v\f\x1a"  # DOS ended a text file with the last


def byte_class(members: bytes) -> NDArray[np.bool_]:
    return np.isin(np.arange(256), list(members))


def literal(word: bytes) -> Text:
    return np.array(list(word), np.uint8)


IS_DIGIT = byte_class(_DIGITS)
IS_LETTER = byte_class(_LETTERS)
IS_WORD = byte_class(_DIGITS + _LETTERS + b"_")
IS_BLANK = byte_class(_BLANKS)
IS_SPACE = byte_class(_BLANKS + b"\n")


@inlined
def skip(text: Text, at: int, members: NDArray[np.bool_]) -> int:
    """Passes over a run of bytes of a class that leaves out the newline."""
    while members[text[at]]:
        at += 1
    return at


@kernel
def line_end(text: Text, at: int) -> int:
    while text[at] != NEWLINE:
        at += 1
    return at


@kernel
def newlines_before(text: Text, at: int) -> int:
    """1 at a line's first mark, 2 if a blank line precedes it too, and otherwise 0."""
    count = 0
    while count < 2 and at > 0 and IS_SPACE[text[at - 1]]:
        at -= 1
        count += text[at] == NEWLINE
    return 2 if at == 0 else count


@kernel
def spells(text: Text, at: int, word: Text) -> bool:
    """Whether a lower-case word stands here, in any case."""
    for offset in range(len(word)):
        byte = text[at + offset]
        if (byte | LOWER_CASE if IS_LETTER[byte] else byte) != word[offset]:
            return False
    return True


@inlined
def read_number(text: Text, at: int) -> tuple[int, int]:
    """The value of a run of digits, capped at a million, and its end."""
    value = 0
    while IS_DIGIT[text[at]]:
        value = min(10 * value + text[at] - ZERO, 1_000_000)
        at += 1
    return value, at
