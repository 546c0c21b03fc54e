"""Positions in tables with named columns, and in the JSON of Lichess's evaluations."""

import csv
import json
import re
from dataclasses import dataclass
from typing import Self

from chesseval.data.epd import POSITION
from chesseval.data.labels import Entry, number_in

_NAMES = {
    "fen": ("fen", "epd", "position"),
    "result": ("result", "gameresult", "outcome", "winner", "wdl"),
    "centipawns": ("cp", "centipawns", "evalcp", "evaluationcp", "scorecp"),
    "score": ("evaluation", "eval", "score"),
    "mate": ("mate", "matein"),
}


@dataclass(frozen=True)
class Table:
    header: str
    delimiter: str
    columns: dict[str, int]

    @classmethod
    def headed_by(cls, line: str) -> Self | None:
        """The table of which this line is the header, if it names a column of positions."""
        for delimiter in ",;\t|":
            names = [re.sub(r"[^a-z]", "", cell.lower()) for cell in _cells(line, delimiter)]
            columns = {
                role: names.index(known[0])
                for role, spellings in _NAMES.items()
                if (known := [name for name in spellings if name in names])
            }
            if "fen" in columns and len(names) > 1:
                return cls(line, delimiter, columns)
        return None

    def read_line(self, line: str) -> Entry | None:
        cells = _cells(line, self.delimiter)
        row = {role: cells[at] if at < len(cells) else "" for role, at in self.columns.items()}
        # An unquoted decimal comma makes a row longer, and would pass for a whole number.
        if not POSITION.match(row["fen"]) or any(cells[len(_cells(self.header, self.delimiter)) :]):
            return None
        score, mate = row.get("centipawns", row.get("score", "")), number_in(row.get("mate", ""))
        # Some tables fill the column of mates with zeros.
        if mate or (mate == 0 and number_in(score) is None):
            score = f"#{int(mate)}"
        return Entry(row["fen"], (row.get("result", ""),), score)


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:  # a cell of absurd length
        return []
    return [cell.strip() for cell in cells]


def read_json_line(line: str) -> Entry | None:
    """The best line of the deepest search is the one that Lichess advises."""
    try:
        position = json.loads(line)
        best = max(position["evals"], key=lambda search: search["depth"])["pvs"][0]
        score = f"#{best['mate']}" if "mate" in best else str(best["cp"])
        return Entry(position["fen"], (), score) if POSITION.match(position["fen"]) else None
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
