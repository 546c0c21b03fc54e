"""Results and evaluations as files of positions spell them. All that is returned is for White."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from chesseval.data.records import (
    BLACK_WINS,
    DRAW,
    LONGEST_MATE,
    MATE_NOW,
    ODD_LABEL,
    UNSTATED,
    WHITE_WINS,
)
from chesseval.data.store import MATE, MAX_CENTIPAWNS

SPELT_RESULTS = {
    **dict.fromkeys(["1-0", "1:0", "white"], WHITE_WINS),
    **dict.fromkeys(["1/2-1/2", "1/2", "0.5-0.5", "draw"], DRAW),
    **dict.fromkeys(["0-1", "0:1", "black"], BLACK_WINS),
}
_POINTS = {1.0: WHITE_WINS, 0.5: DRAW, 0.0: BLACK_WINS}
_SIGNS = {1.0: WHITE_WINS, 0.0: DRAW, -1.0: BLACK_WINS}
# A comma before three digits may set off thousands, and so is not taken for a decimal point.
_NUMBER = re.compile(r"[-+]?(\d{1,12}(\.\d*|,\d\d?)?|\.\d+)([eE][-+]?\d\d?)?", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d?\.\d{3}")
_MATE = re.compile(r"(?P<before>[-+]?)(?:#|mate|m) ?(?P<moves>[-+]?\d{1,9})", re.ASCII | re.I)


class Entry(NamedTuple):
    """One line's position and its labels, as they are written."""

    fen: str
    results: tuple[str, ...] = ()
    score: str = ""


def number_in(text: str) -> float | None:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def are_signs(results: Iterable[str]) -> bool:
    """Whether a file's results are 1, 0 and -1, rather than 1, 0.5 and 0."""
    numbers = set(map(number_in, results))
    return -1 in numbers and 0.5 not in numbers


def are_pawns(scores: Iterable[str]) -> bool:
    """Whether a file's scores are pawns rather than centipawns: most of them have a fraction."""
    numbers = [(text, number) for text in scores if (number := number_in(text))]
    fractions = [text for text, number in numbers if not number.is_integer()]
    return len(fractions) > len(numbers) / 2 and not all(map(_MAYBE_THOUSANDS.fullmatch, fractions))


def read_result(text: str, *, signs: bool) -> int:
    """ODD_LABEL is a number that casts doubt on what the file's 0 and 1 mean."""
    if (number := number_in(text)) is None:
        return SPELT_RESULTS.get(text.lower().replace(" ", ""), UNSTATED)
    is_chance = not signs and 0 < number < 1
    return (_SIGNS if signs else _POINTS).get(number, UNSTATED if is_chance else ODD_LABEL)


def read_score(text: str, *, pawns: bool, white_to_move: bool) -> int | None:
    """In the store's units, or None if it is no score."""
    if mate := _MATE.fullmatch(text):
        moves = min(abs(int(mate["moves"])), LONGEST_MATE)
        black_mates = "-" in text if moves else white_to_move
        return moves - MATE if black_mates else MATE - moves
    if (number := number_in(text)) is None or not (pawns or number.is_integer()):
        return None
    return max(-MAX_CENTIPAWNS, min(round(100 * number if pawns else number), MAX_CENTIPAWNS))


def from_movers_centipawns(score: int, *, white_to_move: bool) -> str:
    """EPD's `ce` as others would write it. It is the mover's, and counts a mate's plies."""
    for_white = score if white_to_move else -score
    if abs(score) <= MATE:
        return str(for_white)
    return f"#{'-' * (for_white < 0)}{max(MATE_NOW - abs(score) + 1, 0) // 2}"
