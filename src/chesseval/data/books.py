"""Opening books."""

import io
import logging
import re
from pathlib import Path
from typing import IO, NamedTuple

from chesseval.data.compression import unpack
from chesseval.data.reader import read_games
from chesseval.data.records import NO_FAULT
from chesseval.data.sources import open_source
from chesseval.data.text import read_blocks
from chesseval.errors import ChessevalError
from chesseval.rules.notation import START_FEN, board_from_fen, move_to_uci, to_fen

_BLOCK_SIZE = 1 << 20
_TAG_OR_NUMBER = re.compile(rb"(?m)^[ \t]*(\[|\d+[ \t]*\.|1[ \t]+[a-hN])")
_NO_FIRST_MOVE = re.compile(rb"(?m)^[ \t]*(?!1\.[ \t]*[a-hN])\S")
_UCI_COMMAND = re.compile(rb"(?m)^(?![ \t]*[#/;%]).*(\bstartpos\b|\bmoves[ \t]+[a-h][1-8][a-h])")
_OPENING = re.compile(
    rb"(?m)^[ \t]*+(?=[^#/;%\s])(?:position[ \t]+)?"
    rb"(?:startpos|(?:fen[ \t]+)?(?P<fen>\w+/[\w/]+(?:[ \t]+(?!moves)[-\w]+){1,5}))?"
    rb"[ \t;]*(?:moves\b)?(?P<moves>.*?)(?:[ \t](?:#|//).*)?$"
)
_log = logging.getLogger(__name__)


class _Reading(NamedTuple):
    openings: list[tuple[str, tuple[str, ...]]]
    faults: list[str]


def read_book(path: str | Path) -> list[tuple[str, tuple[str, ...]]]:
    """The start FEN and the UCI moves of each opening of a book, compressed or not.

    A book is PGN, or has a position or a run of moves on each line. Results are not needed.
    Openings that cannot be played are left out, with a warning.
    """
    path = Path(path)
    with open_source(path) as opened:
        readings = [_read_file(*file) for file in unpack(path.name, opened.stream)]
    openings = [opening for reading in readings for opening in reading.openings]
    faults = [fault for reading in readings for fault in reading.faults]
    if not openings:
        raise ChessevalError(
            f"{path} holds no usable opening" + "".join(f"; {f}" for f in faults[:1])
        )
    if faults:
        _log.warning("Left out %d of the book's openings. First: %s", len(faults), faults[0])
    return openings


def _read_file(name: str, stream: IO[bytes]) -> _Reading:
    text = b"".join(read_blocks(name, stream, _BLOCK_SIZE))
    head = text[:_BLOCK_SIZE]
    if _TAG_OR_NUMBER.search(head) and _NO_FIRST_MOVE.search(text):
        return _read(name, text)
    if _UCI_COMMAND.search(head):
        return _read(name, _OPENING.sub(_as_game, text))
    if re.search(rb"\w/\w+/\w+/", head):  # Positions are one to a line as it is.
        return _read(name, text)
    # Only the rules tell one opening to a line from one opening that runs over several.
    by_line = _read(name, _OPENING.sub(_as_game, text))
    if len(by_line.openings) > len(by_line.faults):
        return by_line
    whole = _read(name, text)
    return whole if whole.openings else by_line


def _as_game(line: re.Match[bytes]) -> bytes:
    return b'[Event "?"] [FEN "%s"] %s' % (line["fen"] or b"", line["moves"] or b"*")


def _read(name: str, text: bytes) -> _Reading:
    openings, faults = reading = _Reading([], [])
    for batch, first_line in read_games(name, io.BytesIO(text)):
        described = batch.describe(batch.games["fault"], first_line)
        faults += [f"{name}, line {line}: {reason}" for line, reason, _ in described]
        moves = [move_to_uci(move) for move in batch.moves.tolist()]
        fields = batch.games[["fault", "first_ply", "plies"]].tolist()
        for index, (fault, first, plies) in enumerate(fields):
            if fault == NO_FAULT:
                fen = batch.fens.get(index)
                start = to_fen(board_from_fen(fen)) if fen else START_FEN
                openings.append((start, tuple(moves[first : first + plies])))
    return reading
