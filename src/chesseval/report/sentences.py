"""What a table of tests means, in words that stay true whatever the numbers are."""

from functools import partial
from typing import Any

import pandas as pd

from chesseval.report import printed
from chesseval.report.pages.formats import number, with_interval
from chesseval.report.pages.page import counted, listed
from chesseval.stats.bounds import is_bound, open_ends

_MOST_NAMED = 6


def read_tests(tests: pd.DataFrame, alpha: float) -> str:
    """A difference counts as found if its p-value, corrected for its family, is below `alpha`."""
    if tests.empty:
        return "There is no test here: this run lacks the baseline, or a variant to set against it."
    if tests[["p", "accuracy_p_bh"]].isna().all(axis=None):
        return f"**The sample is too small to tell** these variants apart: {tests['note'].iloc[0]}."
    playing = filter(None, [_playing(tests, alpha), read_untested(tests), _printed(tests)])
    return f"{' '.join(playing)}\n\n{_classifying(tests, alpha)}"


def read_untested(tests: pd.DataFrame) -> str:
    """Empty unless bounds have kept some test from being made."""
    untested = int((is_bound(tests, "difference") & tests["p"].isna()).sum())
    if not untested:
        return ""
    return f"Clean sweeps leave {counted(untested, 'difference')} in Elo without a test."


def describe_bounds(networks: pd.DataFrame) -> str:
    """Empty unless the rating of some network is a bound."""
    bounds = networks[is_bound(open_ends(networks))]
    if bounds.empty:
        return ""
    totals = bounds.groupby("variant", sort=False)[["wins", "draws", "losses"]].sum()
    named = [
        f"`{name}` (+{won} ={drawn} −{lost})" for name, won, drawn, lost in totals.itertuples()
    ]
    if len(named) > _MOST_NAMED:
        named[_MOST_NAMED:] = [f"{len(named) - _MOST_NAMED} more"]
    return (
        f"**The games give at best a bound for {counted(len(bounds), 'rating')}** "
        f"of {listed(named)}. After a clean sweep, in its own games or between the opponents that "
        "tie it to the scale, a network may be any amount weaker or stronger. A bound can show a "
        "difference in one direction only, and enters no correlation."
    )


def left_out_of(correlation: Any) -> str:
    """What to add to a sentence about this row of `correlations`."""
    if not correlation["bounds"]:
        return ""
    networks = counted(correlation["bounds"], "network")
    return f" That leaves out {networks} with only a bound for a rating."


def _playing(tests: pd.DataFrame, alpha: float) -> str:
    tests = tests.dropna(subset="p")
    if tests.empty:
        return ""
    found = tests[tests["p_bh"] < alpha].sort_values("p")
    rest = tests.drop(found.index)
    margins = (rest["difference_high"] - rest["difference"])[~is_bound(rest, "difference")]
    margin = number(margins.median())
    if found.empty:
        text = "**In games, the sample is too small to tell these variants apart.**"
        known = f"A difference is typically known only to ±{margin} Elo"
        return text if margins.empty else f"{text} {known}, so a smaller one may well exist."
    text = f"**In games**, {_name_some(found, 'difference', 'plays better', 'Elo')}."
    if not rest.empty:
        typical = "" if margins.empty else f", with a typical margin of ±{margin} Elo"
        text += f" That leaves {counted(len(rest), 'comparison')} open{typical}."
    return text


def _classifying(tests: pd.DataFrame, alpha: float) -> str:
    found = tests[tests["accuracy_p_bh"] < alpha].sort_values("accuracy_p_bh")
    if found.empty:
        return "**As classifiers**, none of them is shown to be more accurate than another."
    named = _name_some(found, "accuracy_points", "is more accurate", "points")
    return f"**As classifiers**, on these validation positions, {named}."


def _printed(tests: pd.DataFrame) -> str:
    theirs = tests.dropna(subset="printed_p")
    if theirs.empty:
        return ""
    claimed = theirs[theirs["printed_p"] < printed.ALPHA]
    opening = f"The dissertation makes {len(theirs)} of these comparisons and finds"
    if claimed.empty:
        return f"{opening} no difference in Elo."
    ranked = (_ranked(row, "printed_difference") for row in claimed.to_dict("records"))
    return f"{opening} {listed(f'`{better}` above `{worse}`' for better, worse, _ in ranked)}."


def _name_some(found: pd.DataFrame, column: str, verb: str, unit: str) -> str:
    """A clause to each better variant, with those that it beats."""
    write = partial(number, digits=0 if unit == "Elo" else 2)
    beaten: dict[str, list[str]] = {}
    for row in found.head(_MOST_NAMED).to_dict("records"):
        better, worse, gap = _ranked(row, column)
        phrase = f"than `{worse}` by {with_interval(gap, '', write)}"
        phrases = beaten.setdefault(better, [])
        phrases.append(phrase if phrases else f"{phrase} {unit}")
    clauses = [f"`{better}` {verb} {listed(phrases)}" for better, phrases in beaten.items()]
    if len(found) > _MOST_NAMED:
        clauses.append(f"and the table has {len(found) - _MOST_NAMED} more")
    return "; ".join(clauses)


def _ranked(row: dict[str, Any], column: str) -> tuple[str, str, dict[str, float]]:
    """The better variant, the worse, and the gap between them with its interval."""
    value, low, high = (row.get(f"{column}{end}", float("nan")) for end in ("", "_low", "_high"))
    if value >= 0:
        return row["first"], row["second"], {"": value, "_low": low, "_high": high}
    return row["second"], row["first"], {"": -value, "_low": -high, "_high": -low}
