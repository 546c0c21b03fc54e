"""From a table of games on the ladder back to the units of the run store that it was made from."""

import re

import pandas as pd

from chesseval.arena.contract import Opening
from chesseval.arena.referee import Game
from chesseval.arena.stored_pairs import store_games
from chesseval.errors import ChessevalError
from chesseval.runs.store import RunStore
from chesseval.runs.units import Unit

_NOT_A_MOVE = re.compile(r"\{[^}]*\}|\d+\.+")


def restore_pairs(store: RunStore, games: pd.DataFrame) -> int:
    """Returns how many games the store lacked.

    A pair goes in under its recorded key, which hashes its players, opening and behaviour. So it is
    found only by a run that would play the very same games.
    """
    missing = {}
    for key, pair in games.fillna({"fault": ""}).groupby("unit", sort=False):
        unit = Unit.named("games", str(key))
        if not store.find(unit):
            missing[unit] = _games(pair)
    for unit, played in missing.items():
        store_games(store, unit, played)
    return 2 * len(missing)


def _games(pair: pd.DataFrame) -> list[Game]:
    # Two entries of a table share a pair if they are one player under two names.
    first = pair.head(2)
    moves = [_moves(pgn) for pgn in first["pgn"]]
    in_order = (first["white"] == first["player"]).tolist() == [True, False]
    if not in_order or list(map(len, moves)) != first["plies"].tolist():
        raise ChessevalError(f"the games of {pair['pair'].iloc[0]} do not match their table")
    endings = first[["score", "termination", "fault"]].to_dict("records")
    return [
        Game(opening=Opening(), san=tuple(san), scores=(), **ending)
        for san, ending in zip(moves, endings, strict=True)
    ]


def _moves(pgn: str) -> list[str]:
    *_, text = pgn.partition("\n\n")
    return _NOT_A_MOVE.sub(" ", text).split()[:-1]  # The last word is the result.
