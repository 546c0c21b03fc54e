"""How far predictions are from the labels: overall, by kind of position, and beside controls."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chesseval.rules.quiet import are_quiet
from chesseval.stats.elo import Floats
from chesseval.stats.means import Mean
from chesseval.studies.regression.labels import CAP, CHECKMATE, FORCED_MATE, Labelled
from chesseval.studies.regression.settings import CONTROLS, ORIGINAL

CLEAR_LEAD = 1  # pawns

_PAWNS = np.array([1, 3, 3, 5, 9, 0, -1, -3, -3, -5, -9, 0, 0], np.int8)
_ESTIMATE = ["value", "low", "high"]

Key = tuple[str, str, str]  # predictor, kind of position, metric


def material(part: Labelled) -> Floats:
    """White's lead, in pawns."""
    return np.asarray(_PAWNS[part.boards["squares"]].sum(axis=1), float)


def control_predictions(training: Labelled, test: Labelled) -> dict[str, Floats]:
    """Each of shape [1, positions]. They are fitted to the training positions alone."""
    labels, counted = training.labels.astype(float), material(test)
    terms = np.column_stack([material(training), np.ones(len(labels))])
    slope, intercept = np.linalg.lstsq(terms, labels)[0]
    guesses = np.full(len(test), labels.mean()), counted, slope * counted + intercept
    return {name: guess[None] for name, guess in zip(CONTROLS, guesses, strict=True)}


def kinds_of(part: Labelled) -> dict[str, NDArray[np.bool_]]:
    """Quiet and sharp positions exclude mates, whose labels would swamp any other difference."""
    size, quiet = np.abs(part.labels), are_quiet(part.boards)
    return {
        "all": np.ones(len(part), bool),
        "quiet": (size <= CAP) & quiet,
        "sharp": (size <= CAP) & ~quiet,
        "forced mate": size == FORCED_MATE,
        "checkmate": size == CHECKMATE,
    }


def measure(predictions: Mapping[str, Floats], test: Labelled) -> dict[Key, Mean]:
    """From predictions of shape [seeds, positions]. A kind without a position is left out."""
    means, kinds, has_leader = {}, kinds_of(test), np.abs(test.labels) >= CLEAR_LEAD
    for name, predicted in predictions.items():
        error = predicted.astype(float) - test.labels
        agrees = (1 + np.sign(predicted) * np.sign(test.labels)) / 2  # Level is a coin's toss.
        metrics = {"mse": error**2, "mae": np.abs(error), "leader_accuracy": agrees}
        for metric, values in metrics.items():
            for kind, chosen in kinds.items():
                counted = chosen & has_leader if values is agrees else chosen
                if counted.any():
                    means[name, kind, metric] = Mean.of(values, test.game, counted)
    return means


def error_tables(means: Mapping[Key, Mean]) -> dict[str, pd.DataFrame]:
    """`errors` has the means, `seeds` what they are means of, and `gaps` their differences."""
    keys = ["variant", "kind", "metric"]
    errors = pd.DataFrame(
        [(*key, *mean.estimate()) for key, mean in means.items()], columns=[*keys, *_ESTIMATE]
    )
    errors["low"] = errors["low"].clip(lower=0)
    errors.loc[(errors["metric"] == "leader_accuracy") & (errors["high"] > 1), "high"] = 1
    seeds = [(*key, *each) for key, mean in means.items() for each in enumerate(mean.by_seed, 1)]
    return {
        "errors": errors,
        "seeds": pd.DataFrame(seeds, columns=[*keys, "seed", "value"]),
        "gaps": pd.DataFrame(_gaps(means), columns=[*keys, *_ESTIMATE]),
    }


def _gaps(means: Mapping[Key, Mean]) -> Iterator[tuple[Any, ...]]:
    """Of kind `all`, a predictor less the original. Of kind `sharp`, those less its quiet ones."""
    for (name, kind, metric), mean in means.items():
        if kind == "all" and name != ORIGINAL:
            yield name, kind, metric, *mean.less(means[ORIGINAL, kind, metric])
        if kind == "sharp" and (quiet := means.get((name, "quiet", metric))):
            yield name, kind, metric, *(mean - quiet).estimate()
