"""Applying a selection to games."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chesseval.data.hashing import extend_hashes
from chesseval.data.parsing import Batch
from chesseval.data.records import TAGS
from chesseval.data.selection import Selection
from chesseval.data.time_controls import seconds_for_40_moves

# The reasons that mean a game does not say, rather than that it says the wrong thing.
LACKING = {
    "no rating": "WhiteElo and BlackElo tags",
    "no time control": "TimeControl tag",
    "no termination": "Termination tag",
    "no evaluations": "[%eval] comments",
}
# Lichess's mark, FICS's and the PGN standard's, each after "White" or "Black".
BOT_MARKS = {
    f"{side}{tag}": mark
    for tag, mark in {"Title": b"bot", "IsComp": b"yes", "Type": b"program"}.items()
    for side in ("White", "Black")
}

_SAMPLE_SALT = 0x5A3D  # keeps a sample apart from any other choice made from the same hash


def conditions(batch: Batch, selection: Selection) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """For each condition in turn, the reason for failing it and the games that meet it."""
    if (bounds := (selection.min_rating, selection.max_rating)) != (None, None):
        yield "no rating", np.logical_and(*(batch.ratings > 0))
        yield "rating", np.logical_and(*_within(batch.ratings, *bounds))
    if (bounds := (selection.min_seconds, selection.max_seconds)) != (None, None):
        seconds = _seconds(batch)
        yield "no time control", ~np.isnan(seconds)
        yield "time control", _within(seconds, *bounds)
    if selection.terminations:
        phrases = [phrase.encode(errors="replace") for phrase in selection.terminations]
        yield "no termination", batch.has_tag("Termination")
        yield (
            "termination",
            batch.tag("Termination", lambda tag: any(p in tag.lower() for p in phrases), False),
        )
    yield "length", _within(batch.games["plies"], selection.min_plies, selection.max_plies)
    if not selection.bots:
        marked = [_has_mark(batch, tag, mark) for tag, mark in BOT_MARKS.items()]
        yield "bot", ~np.any(marked, axis=0)
    if selection.evals_only:
        yield "no evaluations", batch.games["evals"] > 0
    if selection.sample < 1:
        draws = extend_hashes(extend_hashes(batch.games["hash"], _SAMPLE_SALT), selection.seed)
        yield "sample", draws < selection.sample * 2.0**64


def _within(values: NDArray[Any], low: int | None, high: int | None) -> NDArray[np.bool_]:
    return (values >= (low or 0)) & (values <= (math.inf if high is None else high))


def _has_mark(batch: Batch, tag: str, mark: bytes) -> NDArray[np.bool_]:
    return batch.tag(tag, lambda value: value.lower() == mark, False)


def _seconds(batch: Batch) -> NDArray[np.float64]:
    games, tag, text = batch.games, TAGS.index("TimeControl"), batch.text
    spans = games["tag_begin"][:, tag], games["tag_end"][:, tag], games["begin"], games["end"]
    return np.array(
        [
            seconds_for_40_moves(text[tag_begin:tag_end], text, begin, end)
            for tag_begin, tag_end, begin, end in np.column_stack(spans).tolist()
        ]
    )
