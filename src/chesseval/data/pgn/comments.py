"""Comments and variations."""

from typing import Any, TypeAlias

import numpy as np

from chesseval.data.pgn.characters import (
    CLOSE_COMMENT,
    CLOSE_VARIATION,
    OPEN_COMMENT,
    OPEN_VARIATION,
    PERCENT,
    SEMICOLON,
    Text,
    byte_class,
    line_end,
    newlines_before,
    skip,
)
from chesseval.data.pgn.tags import starts_tag
from chesseval.data.records import (
    COMMENT_TOO_LONG,
    MAX_COMMENT_BYTES,
    MAX_NESTING,
    NESTED_TOO_DEEPLY,
    NO_FAULT,
    UNCLOSED_COMMENT,
    UNCLOSED_VARIATION,
)
from chesseval.runs.jit import inlined, kernel

SCAN = np.dtype(
    [
        ("starved", np.bool_),  # something was decided by the text's end, which more could change
        ("doubtful", np.bool_),  # moves may be missing, so move numbers have to add up
    ]
)
Scan: TypeAlias = Any

_NESTED_BRACES_REACH, _NESTED_BRACES_DEPTH = 1024, 8
_IS_PLAIN = ~byte_class(b"{}[\n")


@inlined
def starts_line_comment(text: Text, at: int) -> bool:
    return bool(text[at] == SEMICOLON or (text[at] == PERCENT and newlines_before(text, at) > 0))


@kernel
def skip_comment(text: Text, begin: int, scan: Scan) -> tuple[int, int]:
    """The end of the comment that opens at `begin`, and its fault.

    A comment may quote tags. But if another opens after them, it was never closed, and those tags
    begin the next game.
    """
    at, first_tag, has_inner_brace = begin + 1, -1, False
    while at < len(text):
        at = skip(text, at, _IS_PLAIN)
        too_long = at - begin - 1 > MAX_COMMENT_BYTES
        if first_tag >= 0 and (too_long or text[at] == OPEN_COMMENT):
            return first_tag, UNCLOSED_COMMENT
        if text[at] == CLOSE_COMMENT:
            end = _end_of_nested(text, begin, at + 1, scan) if has_inner_brace else at + 1
            return end, COMMENT_TOO_LONG if too_long else NO_FAULT
        has_inner_brace |= text[at] == OPEN_COMMENT
        if first_tag < 0 and starts_tag(text, at) and newlines_before(text, at):
            first_tag = at
        at += 1
    scan.starved = True
    return first_tag if first_tag >= 0 else len(text), UNCLOSED_COMMENT


@kernel
def _end_of_nested(text: Text, begin: int, standard_end: int, scan: Scan) -> int:
    """By the standard, braces do not nest. Where they pair up, the writer meant them to."""
    depth = 0
    for at in range(begin, standard_end + _NESTED_BRACES_REACH):
        if at == len(text):
            scan.starved = True
            break
        depth += int(text[at] == OPEN_COMMENT) - int(text[at] == CLOSE_COMMENT)
        if depth == 0:
            return at + 1
        if depth > _NESTED_BRACES_DEPTH or (at >= standard_end and starts_tag(text, at)):
            break
    scan.doubtful = True
    return standard_end


@kernel
def skip_variation(text: Text, begin: int, scan: Scan) -> tuple[int, int]:
    """The end of the variation that opens at `begin`, and its fault. Its moves are not read."""
    at, depth, fault = begin, 0, NO_FAULT
    while at < len(text) and not starts_tag(text, at):
        if text[at] == OPEN_COMMENT:
            at, comment_fault = skip_comment(text, at, scan)
            fault = fault or comment_fault
        elif starts_line_comment(text, at):
            at = line_end(text, at)
        else:
            depth += int(text[at] == OPEN_VARIATION) - int(text[at] == CLOSE_VARIATION)
            at += 1
            if depth == 0:
                return at, fault
            if depth > MAX_NESTING:
                fault = fault or NESTED_TOO_DEEPLY
    return at, fault or UNCLOSED_VARIATION
