"""Cheap measures that suit any evaluator, whether it gives one number or three."""

from pathlib import Path

import numpy as np
from scipy import stats

from chesseval.data.positions import DRAW, Sample
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_model
from chesseval.networks.examples import expected_result, labelled_boards, points_of
from chesseval.networks.plugins import find_plugins_in
from chesseval.rules.board import BOARD

_LEAST_CHANCE = 1e-4  # as sure as a classifier's score can be


def measure_evaluator(
    _folder: Path,
    *,
    training: Path,
    network: str,
    games: GameStore,
    sample: Sample,
    plugin: str | None = None,
    root: Path = Path(),
) -> dict[str, float]:
    """`accuracy` names the winner of a decisive game, `log_loss` is that of the expected result,
    and `agreement` is Spearman's correlation with the games' own evaluations."""
    if not games.with_results().summary["evals"]:
        raise ChessevalError("beyond: the first corpus of games.main needs evaluations")
    boards, outcomes, theirs, _ = zip(*labelled_boards(games, sample, quiet=False), strict=True)
    find_plugins_in(root.absolute())
    evaluator = load_model(training / network).with_plugin(plugin).evaluator()
    scores = evaluator.scores(np.concatenate(boards, dtype=BOARD))
    ours = np.array([evaluator.centipawns(score) for score in scores.tolist()])
    return cheap_measures(ours, np.concatenate(theirs), np.concatenate(outcomes))


def cheap_measures(ours: np.ndarray, theirs: np.ndarray, outcomes: np.ndarray) -> dict[str, float]:
    """From our centipawns and the engine's."""
    points, decisive = points_of(outcomes), outcomes != DRAW
    expected = expected_result(ours).astype(float).clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
    right = 1 - np.abs((1 + np.sign(ours)) / 2 - points)  # A level score is half right.
    losses = -points * np.log(expected) - (1 - points) * np.log(1 - expected)
    return {
        "positions": len(ours),
        "accuracy": float(right[decisive].mean()),
        "log_loss": float(losses.mean()),
        "agreement": float(stats.spearmanr(ours, theirs).statistic) if np.ptp(ours) else 0.0,
    }
