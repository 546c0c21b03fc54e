"""The bulk of a run, packed for git: its games and its saved metrics."""

import lzma
import re
import shutil
from pathlib import Path

from chesseval.study.records import BULK, MANIFEST, packed

# A tag or a comment is matched whole, so that what looks like a move number in it stays.
_MOVE_NUMBER = re.compile(r"(?m)(^\[.*|\{[^}]*\})|\b\d+\.+ ?")
_FOR_TEXT = [{"id": lzma.FILTER_LZMA2, "lc": 4, "pb": 0}]


def copy_shrunk(file: Path, target: Path) -> None:
    """The bulk goes to `target` with `.xz` added. Any other file is copied as it is."""
    is_a_record = file.with_name(MANIFEST).exists()  # A page links to its other tables.
    if is_a_record and file.name == "games.pgn":
        _pack(without_move_numbers(file.read_text("utf-8")).encode(), target)
    elif file.suffix == ".pgn" or (is_a_record and file.name in BULK):
        _pack(file.read_bytes(), target)
    else:
        shutil.copyfile(file, target)


def without_move_numbers(pgn: str) -> str:
    """PGN readers need none, and they are a third of the packed size."""
    return _MOVE_NUMBER.sub(r"\1", pgn)


def _pack(text: bytes, target: Path) -> None:
    packed(target).write_bytes(lzma.compress(text, filters=_FOR_TEXT))
