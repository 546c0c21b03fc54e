"""A store's games as lists of moves."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from chesseval.data.store import STANDARD_START, GameStore
from chesseval.rules.notation import move_to_uci


def whole_games(store: GameStore) -> Iterator[tuple[list[str], NDArray[np.int16]]]:
    """The UCI moves and evaluations of games from the usual start, whatever their stored order."""
    games = store.games[store.games["start"] == STANDARD_START]
    for game in games[games["hash"].argsort(kind="stable")]:
        plies = slice(game["first_ply"], game["first_ply"] + game["plies"])
        yield [move_to_uci(move) for move in store.moves[plies]], store.evals[plies]
