"""A table as people read it, and as CSV and LaTeX. Text from users' files stays text in each."""

import math
import re
import zlib
from collections.abc import Callable
from functools import partial
from html import escape
from numbers import Integral, Real
from typing import Any

import pandas as pd
from pandas.io.formats.style import Styler

from chesseval.stats.units import amount, is_elo, is_share
from chesseval.stats.units import number as number

_HEADINGS = {"elo": "Elo", "bh": "BH", "holm": "Holm", "stockfish": "Stockfish"}
_HEADINGS |= {word: word.upper() for word in ("mse", "mae", "fen", "l1")}
_NO_BOUND = "unknown (a clean sweep)"
# The indents and classes that no style uses are half of what pandas writes.
_IDLE = re.compile(r'\n\s*(?=<)|(?<=class=")(?:data row\d+|col_heading level0) |(?<=") (?=>)')
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\\": r"\textbackslash{}"},
    **{"<": "$<$", ">": "$>$", "−": "$-$", "×": r"$\times$", "–": "--", "[": "{[}", "]": "{]}"},
}


def percent(value: float) -> str:
    return f"{number(100 * value, 2)}%"


def with_interval(row: Any, column: str, write: Callable[[float], str] = number) -> str:
    """`1850 (1790 to 1910)`, from a row that has the column and its `_low` and `_high`.

    With an infinite end there is no measurement to write, but only the bound.
    """
    value, low, high = (row[f"{column}{end}"] for end in ("", "_low", "_high"))
    if pd.isna(value):
        return "–"
    if any(pd.notna(end) and math.isinf(end) for end in (low, high)):
        if math.isfinite(high):
            return f"at most {write(high)} (a bound)"
        return f"at least {write(low)} (a bound)" if math.isfinite(low) else _NO_BOUND
    if pd.isna(low):
        return write(value)
    # An end that only rounds to zero keeps its sign, or the interval would seem to hold zero.
    top = write(high).replace("+", "−") if high < 0 else write(high)
    return f"{write(value)} ({write(low)} to {top})"


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Every cell as text, in the format that its column's name implies."""
    ends = {f"{column}{end}" for column in table for end in ("_low", "_high")}
    shown, rows = {}, table.to_dict("records")
    writers: list[Callable[[float], str]]
    for column in (column for column in table if column not in ends):
        if "metric" in table and str(column).endswith("difference"):
            writers = [partial(_difference, metric=metric) for metric in table["metric"]]
        else:
            writers = [_writer(str(column), table[column])] * len(table)
        has_interval = {f"{column}_low", f"{column}_high"} <= set(table)
        shown[_heading(str(column))] = [
            with_interval(row, column, write) if has_interval else _cell(row[column], write)
            for row, write in zip(rows, writers, strict=True)
        ]
    return pd.DataFrame(shown)


def styled(table: pd.DataFrame) -> Styler:
    """`readable`, for a notebook or a page: numbers to the right, and no column that is blank."""
    table = _without_blank_columns(table)
    shown, sides = readable(table), _alignments(table)
    # A random id would make the same table give other bytes each time.
    styler = Styler(shown, uuid=f"{zlib.crc32(shown.to_csv().encode()):x}", cell_ids=False)
    rules = [
        {"selector": f".col{place}", "props": f"text-align: {'right' if side == 'r' else 'left'}"}
        for place, side in enumerate(sides)
    ]
    rules += [
        {"selector": f"td.col{place}", "props": "white-space: nowrap"}
        for place, side in enumerate(sides)
        if side == "r"
    ]
    styler.format(_cell_html).format_index(_cell_html, axis="columns")
    return styler.hide(axis="index").set_table_styles(rules)


def as_html(table: pd.DataFrame) -> str:
    return _IDLE.sub("", styled(table).to_html())


def as_latex(table: pd.DataFrame) -> str:
    """A `tabular` for the booktabs package."""
    table = _without_blank_columns(table)
    styler = readable(table).style.format(_latex_text).format_index(_latex_text, axis="columns")
    sides = "".join(_alignments(table))
    return str(styler.hide(axis="index").to_latex(column_format=sides, hrules=True))


def as_csv(table: pd.DataFrame) -> str:
    """Full precision. Text that a spreadsheet would run as a formula gets an apostrophe."""

    def defused(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and re.match(r"[=+\-@\t\r]", cell) else cell

    return str(table.astype(object).map(defused).to_csv(index=False))


def _cell_html(cell: str) -> str:
    """Browsers would break a single word at its hyphen."""
    is_hyphenated_word = "-" in cell and " " not in cell
    return f'<span class="word">{escape(cell)}</span>' if is_hyphenated_word else escape(cell)


def _without_blank_columns(table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[:, ~(table.isna() | table.isin([""])).all()]


def _writer(column: str, values: pd.Series) -> Callable[[float], str]:
    if is_share(column):
        return percent
    if column == "level" and pd.to_numeric(values, errors="coerce").between(0.5, 0.9999).all():
        return lambda value: f"{100 * value:g}%"
    if re.search(r"(^|_)p(_holm|_bh|_dissertation)?$", column):
        return lambda value: "<0.001" if value < 0.0005 else number(value, 3)
    if is_elo(column) or column.endswith("difference"):
        return lambda value: number(value, signed=column.endswith("difference"))
    if column.endswith("_loss"):
        return lambda value: number(value, 4)
    known = pd.to_numeric(values, errors="coerce").dropna().astype(float)
    if (known == known.round()).all():
        return lambda value: f"{value:z,.0f}".replace("-", "−")
    largest = known.abs().max()
    if largest < 0.01:
        return lambda value: f"{value:.1e}"
    if largest < 1 and column.endswith("error"):
        return lambda value: number(value, 5)
    return lambda value: number(value, 3 if largest < 0.1 else 2 if largest < 100 else 1)


def _difference(value: float, metric: str) -> str:
    return amount(value, metric, signed=True) + "%" * is_share(metric)


def _cell(value: Any, write: Callable[[float], str]) -> str:
    if pd.isna(value):
        return "–"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    return write(float(value)) if isinstance(value, Real | Integral) else str(value)


def _heading(column: str) -> str:
    return " ".join(_HEADINGS.get(word, word) for word in column.split("_"))


def _alignments(table: pd.DataFrame) -> list[str]:
    numeric = {_heading(str(column)) for column in table.select_dtypes("number")}
    return ["r" if heading in numeric else "l" for heading in readable(table.head(0))]


def _latex_text(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)
