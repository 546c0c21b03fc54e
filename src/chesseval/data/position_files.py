"""Finding the positions in a file that has one to a line. Each is a game of no moves."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from chesseval.data.epd import read_epd_line
from chesseval.data.labels import Entry, are_pawns, are_signs, number_in, read_result, read_score
from chesseval.data.records import FOUND_GAME, ODD_LABEL, UNREADABLE, UNREADABLE_LABEL, UNSTATED
from chesseval.data.tables import Table, read_json_line

# Neither comments nor empty rows. A row that begins with a mate, such as #+3, is no comment.
_LINE = re.compile(rb'^[ \t]*+(?!#(?![-+]?\d+ *[,;|\t])|//)(?=.*[^\s,;|"])\S.*', re.MULTILINE)
_SIGN_OF_PGN = re.compile(rb'(?m)^[ \t]*(\[\w+[ \t]*"|1\.[ \t]*[a-hN])')
_MISSING = {"", "-", "?", "na", "n/a", "nan", "null", "none"}


@dataclass(frozen=True)
class Layout:
    """How a file's lines are read. Its first lines settle that for all of them."""

    read_line: Callable[[str], Entry | None]
    header: str | None = None
    signs: bool = False
    pawns: bool = False


def find_layout(head: bytes) -> Layout | None:
    """None if text that begins so has no position, or is PGN."""
    if _SIGN_OF_PGN.search(head):
        return None
    lines = [_decoded(line) for line in _LINE.findall(head)]
    lines = lines if head.endswith(b"\n") else lines[:-1] or lines
    if any(map(read_json_line, lines)):
        return Layout(read_json_line)
    table = next(filter(None, map(Table.headed_by, lines)), None)
    if table and any(map(table.read_line, lines)):
        return _layout_of(table, lines)
    entries = list(filter(None, map(read_epd_line, lines)))
    return Layout(read_epd_line, signs=_are_signs(entries)) if entries else None


def _layout_of(table: Table, lines: list[str]) -> Layout:
    scores = [entry.score for entry in filter(None, map(table.read_line, lines))]
    is_only_label = table.columns.keys() == {"fen", "score"} and "eval" not in table.header.lower()
    if is_only_label and set(map(number_in, scores)) <= {1, 0.5, 0, -1}:  # a game's score
        columns = {"fen": table.columns["fen"], "result": table.columns["score"]}
        table = replace(table, columns=columns)
    entries = list(filter(None, map(table.read_line, lines)))
    pawns = "centipawns" not in table.columns and are_pawns(scores)
    return Layout(table.read_line, table.header, _are_signs(entries), pawns)


def _are_signs(entries: list[Entry]) -> bool:
    return are_signs(result for entry in entries for result in entry.results)


def scan_positions(text: bytes, layout: Layout) -> tuple[NDArray[np.void], dict[int, str]]:
    """A game for each line, and the FENs of those that have one."""
    lines = [(found, _decoded(found[0])) for found in _LINE.finditer(text)]
    lines = [(found, line) for found, line in lines if line != layout.header]
    games, fens = np.zeros(len(lines), FOUND_GAME), {}
    games["begin"] = games["fault_at"] = [found.start() for found, _ in lines]
    games["end"], games["result"] = [found.end() for found, _ in lines], UNSTATED
    for index, (_, line) in enumerate(lines):
        if entry := layout.read_line(line):
            fens[index] = entry.fen
            _note_labels(games[index], entry, layout)
        else:
            games["fault"][index] = UNREADABLE
    return games, fens


def _note_labels(game: np.void, entry: Entry, layout: Layout) -> None:
    results = {read_result(text, signs=layout.signs) for text in entry.results} - {UNSTATED}
    results = results - {ODD_LABEL} or results
    game["results_disagree"], game["result"] = len(results) > 1, min(results, default=UNSTATED)
    if entry.score.lower() not in _MISSING:
        white_to_move = entry.fen.split()[1] == "w"
        score = read_score(entry.score, pawns=layout.pawns, white_to_move=white_to_move)
        if score is not None:
            game["start_eval"], game["evals"] = score, 1
        elif number_in(entry.score) is None:
            game["result"] = UNREADABLE_LABEL
        else:  # A fraction, among centipawns.
            game["result"] = ODD_LABEL


def _decoded(line: bytes) -> str:
    return line.decode(errors="replace").strip(" ")
