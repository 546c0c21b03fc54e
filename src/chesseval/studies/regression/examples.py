"""Test positions to draw, chosen by rule."""

import numpy as np
import pandas as pd

from chesseval.rules.notation import to_fen
from chesseval.stats.elo import Floats
from chesseval.studies.regression.errors import kinds_of, material
from chesseval.studies.regression.labels import Labelled

_PIECE = 3  # pawns
_UNSURPRISED = 1  # pawns


def chosen_examples(test: Labelled, predicted: Floats) -> pd.DataFrame:
    """A typical checkmate, a typical quiet position, and the two ends of a missed tactic."""
    kinds, error, rows = kinds_of(test), np.abs(predicted - test.labels), {}
    for kind in ("checkmate", "quiet"):
        if len(some := np.flatnonzero(kinds[kind])):
            rows[kind] = some[np.argsort(error[some], kind="stable")[len(some) // 2]]

    # White wins a piece with its next move, as Stockfish has already allowed for.
    follows = (np.diff(test.game) == 0) & (np.diff(test.ply) == 2)
    foreseen = (np.diff(material(test)) >= _PIECE) & (np.abs(np.diff(test.labels)) < _UNSURPRISED)
    if len(tactics := np.flatnonzero(follows & foreseen & kinds["sharp"][:-1])):
        before = tactics[np.diff(predicted)[tactics].argmax()]
        rows |= {"before": before, "after": before + 1}
    return pd.DataFrame(
        [
            (name, to_fen(test.boards[at]), test.labels[at], predicted[at])
            for name, at in rows.items()
        ],
        columns=["example", "fen", "label", "predicted"],
    )
