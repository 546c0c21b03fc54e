"""The results in any PGN: who played, how it ended, and whether it was played at all."""

import io
import re
import unicodedata
from collections.abc import Hashable, Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import IO, NamedTuple
from urllib.parse import quote, unquote_to_bytes

from chesseval.data.parsing import Batch
from chesseval.data.reader import read_games
from chesseval.data.records import BLACK_WINS, DRAW, MAX_TEXT_BYTES, TAGS, WHITE_WINS
from chesseval.data.text import open_text

SETTINGS = ("Engine", "Network", "Options", "Command", "Limit")
"""Under one name, games that differ in any of these tags are not by one player."""
KEPT_PLIES = 32  # of each game, to find the one that shares its opening
UNPLAYED = "not played"

_SCORES = {WHITE_WINS: 1.0, DRAW: 0.5, BLACK_WINS: 0.0}
_QUOTE = "[\"'“”„\udc84\udc93\udc94]"  # The last three are Windows-1252's, not yet decoded.
_QUOTED = r'(?<=")(?:[^"\\\n]|\\.)*+(?=")|.{0,4000}?'  # escaped as PGN asks, or else anyhow
_WRITTEN_TAG = re.compile(
    rf"\[\s*(?P<name>\w+)\s*(?P<quote>{_QUOTE})?"
    rf"(?P<value>(?(quote)(?:{_QUOTED})|[^\]\n]*))(?(quote){_QUOTE})\s*\]"
)
_NOT_MOVES = re.compile(r"(?:\s|\{[^}]*\}|[;%].*)*+")
_INVISIBLE = re.compile("[\N{ZERO WIDTH SPACE}\N{BYTE ORDER MARK}]")
_SETTING_TAG = re.compile(rb'\[\s*((?:White|Black)\w+)\s*"((?:[^"\\\n]|\\.)*)"\s*\]')
_TAG_OR_COMMENT = re.compile(rb"\[[^\]\n]*\]|\{[^}]*\}")
_COMMENT = re.compile(rb"\{[^}]*\}")
_MOVE = re.compile(rb"\w*[a-h][1-8]\S*|O-O\S*")
_BOOK_MARK = re.compile(rb"\{\s*book\b", re.IGNORECASE)
# As under FIDE's rules for rating, a game has been played once both sides have moved.
_FEWEST_PLIES = 2

_BYE = re.compile(
    r"\W*(?:(?:(?:full|half|zero)\W*(?:point)?\W*)?bye(?:\W*(?:\d.*|½|full|half|zero))?"
    r"|not paired|unpaired|no opponent|forfeit|default|spielfrei|freilos|nicht ausgelost|exempt"
    r"|descans[ao]|libre|riposo|vrij|oneven|pauza|wolny los|volno|frirond"
    r"|свободен|пропуск|轮空)\W*",
    re.IGNORECASE,
)
_NOBODY = re.compile(r"[-–—?*._, ]*|N\.? ?N\.?|(?i:anonymous|unknown)")
# +/-, --+, -:-, 0-0, 1F-0F, 1-0 ff, 1-0 K and so on, once spaces and brackets are gone.
_FORFEIT_RESULT = re.compile(rb"[-+=][-/:]?[-+=]|0[-:]0|[01+-][fk]?[-:/][01+-](?:ff?|k|def\.?)")
_FORFEIT_WORDS = re.compile(
    rb"unplayed|not played|no.?show|walk.?over|\bw/o\b|\bbye\b|default|abandoned|kampflos|forfait"
    rb"|incomparec|(?<!time )forfeit(?!\w* on time)",
    re.IGNORECASE,
)


class ResultsWarning(UserWarning):
    """Something about the games that bears on their ratings."""


class Side(NamedTuple):
    name: str
    settings: tuple[str, ...] = ("",) * len(SETTINGS)


class Result(NamedTuple):
    """`flaw` says why the game cannot be rated, if so. `line` is empty unless it has moves."""

    white: Side
    black: Side
    score: float
    flaw: str = ""
    fen: str = ""
    book: tuple[int, ...] = ()
    moves: tuple[int, ...] = ()
    line: bytes = b""
    pair: Hashable = None  # a label that it shares with its partner, if there is no PGN to tell


def read_pgn(name: str, stream: IO[bytes]) -> Iterator[Result]:
    """Every game, in order. It needs no moves, and a fault in them does not undo its result."""
    with TemporaryFile() as copy:
        copy.writelines(line.encode(errors="surrogateescape") for line in _prepared(name, stream))
        copy.seek(0)
        for batch, _ in read_games(name, copy):
            yield from (_read_result(batch, index) for index in range(len(batch.games)))


def read_pgn_text(name: str, text: str) -> list[Result]:
    return list(read_pgn(name, io.BytesIO(text.encode(errors="surrogateescape"))))


def plain_name(name: str) -> str:
    """Without the differences that nobody can see."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", name)).split())


def _prepared(name: str, stream: IO[bytes]) -> Iterator[str]:
    """The lines, fit for a reader that is made for moves.

    It would respell dashes and ½ in names, so these are percent-encoded. And it would run games
    that are only tags together, so each gets the null annotation for its moves.
    """
    seen: list[str] = []
    for line in iter(partial(open_text(name, stream).readline, MAX_TEXT_BYTES), ""):
        line, done = _INVISIBLE.sub("", line), 0
        for tag in _WRITTEN_TAG.finditer(line):
            between, key, value = line[done : tag.start()], tag["name"].lower(), tag["value"]
            if not _NOT_MOVES.fullmatch(between):
                seen.clear()
            elif {"white", "black"} <= set(seen) and key in (seen[0], "white", "black"):
                seen.clear()
                between += " $0 "
            seen.append(key)
            if key.startswith(("white", "black")):
                value = quote(value, safe=" ", errors="surrogateescape")
            yield between + line[tag.start() : tag.start("value")] + value
            yield line[tag.end("value") : (done := tag.end())]
        if not _NOT_MOVES.fullmatch(line, done):
            seen.clear()
        yield line[done:]


def _read_result(batch: Batch, index: int) -> Result:
    game = batch.games[index]
    text = batch.text[game["begin"] : game["end"]]
    spans = map(slice, game["tag_begin"].tolist(), game["tag_end"].tolist())
    tags = {name.decode(): value for name, value in _SETTING_TAG.findall(text)}
    tags |= zip(TAGS, map(batch.text.__getitem__, spans), strict=True)
    white, black = (
        Side(_text(tags[side]), tuple(_text(tags.get(side + name, b"")) for name in SETTINGS))
        for side in ("White", "Black")
    )
    if game["fault"]:  # As in a variant such as Chess960, whose games pair all the same.
        written = _MOVE.findall(_TAG_OR_COMMENT.sub(b" ", text))
        fen, moves, plies, line = _text(tags["FEN"]), [], len(written), b" ".join(written)
    else:
        played = batch.moves[game["first_ply"] :][: game["plies"]]
        fen, moves = batch.fens.get(index, ""), played.tolist()
        plies, line = len(moves), played.tobytes()

    flaw, has_moves = "", plies >= _FEWEST_PLIES
    if not has_moves and (is_bye(white.name, black.name) or (not fen and _is_forfeit(tags, text))):
        flaw = UNPLAYED
    elif game["results_disagree"]:
        flaw = "with two different results"
    elif game["result"] not in _SCORES or tags["Termination"].lower() == b"unterminated":
        flaw = "unfinished"
    elif _NOBODY.fullmatch(white.name) or _NOBODY.fullmatch(black.name):
        flaw = "without both names"
    return Result(
        white,
        black,
        _SCORES.get(game["result"], 0.0),
        flaw,
        fen=" ".join(fen.split()[:4]),
        book=tuple(moves[: len(_BOOK_MARK.findall(text))]),
        moves=tuple(moves[:KEPT_PLIES]),
        line=line if has_moves else b"",
    )


def is_bye(*names: object) -> bool:
    """Whether one of the names is what a pairing program writes for no opponent."""
    return any(_BYE.fullmatch(str(name)) for name in names)


def _is_forfeit(tags: dict[str, bytes], text: bytes) -> bool:
    result = re.sub(rb"[\s()]", b"", tags["Result"].lower())
    remarks = b" ".join([tags["Result"], tags["Termination"], *_COMMENT.findall(text)])
    return bool(_FORFEIT_RESULT.fullmatch(result) or _FORFEIT_WORDS.search(remarks))


def _text(value: bytes) -> str:
    value = re.sub(rb'\\(["\\])', rb"\1", unquote_to_bytes(value))
    try:
        return plain_name(value.decode())
    except UnicodeDecodeError:  # Names in another code page look wrong, but stay distinct.
        return plain_name(value.decode("cp1252", "backslashreplace"))
