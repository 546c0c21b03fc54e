"""Where an evaluator ranks the move that was played, among all the legal ones."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chesseval.data.positions import Sample
from chesseval.data.store import GameStore
from chesseval.inference.evaluator import Evaluator
from chesseval.inference.loading import load_evaluator
from chesseval.rules.notation import move_to_uci, to_fen
from chesseval.stats.clustering import clustered_error
from chesseval.studies.triplets.choices import Choices, find_choices
from chesseval.studies.triplets.training import NETWORK

Floats = NDArray[np.float64]

_EXAMPLES = 3


def move_values(evaluator: Evaluator, choices: Choices) -> NDArray[np.int32]:
    """The score after each move, for the side that made it."""
    return -evaluator.scores(choices.after(np.arange(len(choices.moves))))


def chances(choices: Choices, values: NDArray[np.int32]) -> tuple[Floats, Floats]:
    """For each board, that the played move ranks first, and that it beats one other at random.

    Ties are broken by lot, so an evaluator that knows nothing scores as chance does.
    """
    played = np.repeat(values[choices.played], choices.counts)
    above = np.add.reduceat(values > played, choices.first, dtype=np.int64)
    level = np.add.reduceat(values == played, choices.first, dtype=np.int64) - 1
    return (above == 0) / (level + 1), 1 - (above + level / 2) / (choices.counts - 1)


def rank_played_moves(
    _folder: Path, *, network: Path | str, games: GameStore, sample: Sample
) -> dict[str, float]:
    """`network` is a training's folder, "material", or "chance", to which all moves are alike."""
    evaluator = load_evaluator(network / NETWORK if isinstance(network, Path) else "material")
    parts = []
    for choices in find_choices(games, sample):
        values = move_values(evaluator, choices) * (network != "chance")
        parts.append((*chances(choices, values), choices.games))
    first, pair, hashes = map(np.concatenate, zip(*parts, strict=True))
    return {
        "positions": len(first),
        "first_share": float(first.mean()),
        "first_share_error": clustered_error(first, hashes),
        "pair_share": float(pair.mean()),
        "pair_share_error": clustered_error(pair, hashes),
    }


def draw_examples(
    _folder: Path, *, network: Path, games: GameStore, sample: Sample
) -> list[dict[str, Any]]:
    """A few positions, drawn by lot, with the move played, a random one and the network's own."""
    choices, random = next(find_choices(games, sample)), np.random.default_rng(0)
    values = move_values(load_evaluator(network / NETWORK), choices)
    others, examples = choices.other_moves(random), []
    for row in random.permutation(len(choices.boards))[:_EXAMPLES]:
        first, played = choices.first[row], choices.played[row]
        own = values[first : first + choices.counts[row]]
        moves = {"played": played, "other": others[row], "favourite": first + own.argmax()}
        examples.append(
            {
                "fen": to_fen(choices.boards[row]),
                **{name: move_to_uci(int(choices.moves[at])) for name, at in moves.items()},
                "rank": int((own > values[played]).sum()) + 1,
                "legal_moves": len(own),
            }
        )
    return examples
