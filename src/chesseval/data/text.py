"""From bytes in any usual encoding to lines in which chess is spelt in ASCII."""

import io
import json
import re
from collections.abc import Iterator
from typing import IO

from chesseval.data.compression import peek
from chesseval.data.records import MAX_TEXT_BYTES
from chesseval.errors import ChessevalError

_TYPOGRAPHY = {
    "½": "1/2",
    "×": "x",
    "…": "...",
    "†": "+",
    "‡": "#",
    **dict.fromkeys("\N{HYPHEN}\N{NON-BREAKING HYPHEN}–\N{EM DASH}−", "-"),
    **dict.fromkeys("“”„", '"'),
    **dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", " "),
    **dict.fromkeys("\N{ZERO WIDTH SPACE}\N{BYTE ORDER MARK}", ""),
    **dict.fromkeys("\N{VARIATION SELECTOR-15}\N{VARIATION SELECTOR-16}", ""),
    **dict.fromkeys("±∓⩲⩱∞", " "),
    **dict(zip("♔♕♖♗♘♙♚♛♜♝♞♟", "KQRBNPKQRBNP", strict=True)),
}
# Bytes that are not UTF-8 arrive as escapes. Those that matter mean what they do in Windows-1252,
# which extends Latin-1; the rest are in names and comments, which are not kept.
_ESCAPED = {
    byte.decode("ascii", "surrogateescape"): plain
    for fancy, plain in _TYPOGRAPHY.items()
    if (byte := fancy.encode("cp1252", "ignore"))
}
_REPLACEMENTS = {**_TYPOGRAPHY, **_ESCAPED, **dict.fromkeys(["<br />", "<br/>", "<br>"], " ")}
# Programs in C sometimes write out the byte that ends a string. Runs of it are damage.
_NUL_AT_LINE_END = re.compile(r"(?<!\0)\0(?=[\r\n])|(?<=[\r\n])\0(?!\0)")
# Left apart, the piece would be taken for a remark, and the square for a pawn's move.
_SPACED_FIGURINE = re.compile(r"(?<![18=(/])([♔-♞])[\ufe0e\ufe0f]?[ \xa0](?=[a-h1-8x])")


def open_text(name: str, stream: IO[bytes]) -> io.TextIOWrapper:
    """Decodes UTF-8, UTF-16, UTF-32 or 8-bit text, with any line endings."""
    head, stream = peek(stream, 1024)
    encoding = json.detect_encoding(head)
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    if "\0" in _NUL_AT_LINE_END.sub("", head.decode(encoding, errors)).rstrip("\0"):
        raise ChessevalError(
            f"{name} is not PGN or any other text, nor compressed as zst, gz, bz2, xz or zip"
        )
    return io.TextIOWrapper(stream, encoding, errors)


def read_blocks(name: str, stream: IO[bytes], size: int) -> Iterator[bytes]:
    """Yields about `size` characters at a time, as whole lines that each end with a newline."""
    text = open_text(name, stream)
    while block := text.read(size):
        unfinished = len(block) - block.rfind("\n") - 1
        ending = text.readline(MAX_TEXT_BYTES + 1)
        if unfinished + len(ending) > MAX_TEXT_BYTES:
            raise ChessevalError(f"{name} has a line of over {MAX_TEXT_BYTES >> 20} MB")
        block += ending
        if not block.endswith("\n"):
            block += "\n"
        if "\0" in block:
            block = _NUL_AT_LINE_END.sub("", block)
        if any(figurine in block for figurine in "♔♕♖♗♘♚♛♜♝♞"):
            block = _SPACED_FIGURINE.sub(r"\1", block)
        for fancy, plain in _REPLACEMENTS.items():
            if fancy[0] in block:
                block = block.replace(fancy, plain)
        yield block.encode(errors="surrogateescape")
