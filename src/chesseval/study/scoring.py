"""Scoring one network as a classifier, with the very evaluator that plays its games."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chesseval.data.positions import Outcomes, Positions, Sample
from chesseval.data.store import GameStore
from chesseval.inference.model import Model
from chesseval.inference.network import Network
from chesseval.networks.metrics import accuracies, by_sign, classifier_metrics
from chesseval.networks.plugins import find_plugins_in, load_plugin, plugin_code
from chesseval.networks.recipe import DRAW_CENTIPAWNS
from chesseval.runs.store import RunStore
from chesseval.runs.tasks import Task
from chesseval.stats.clustering import clustered_error

METRICS = "metrics.json"


@dataclass(frozen=True, kw_only=True)
class Examination:
    """The validation positions, and what is measured on them."""

    games: GameStore
    sample: Sample
    draw_window: float
    custom_metrics: dict[str, str]
    root: Path

    @property
    def spec(self) -> dict[str, Any]:
        return {
            "validation": {"digest": self.games.digest, **asdict(self.sample)},
            "draw_window": self.draw_window,
            "metrics": {
                name: [path, plugin_code(path)] for name, path in self.custom_metrics.items()
            },
        }

    @cached_property
    def positions(self) -> Positions:
        return Positions(self.games, self.sample)

    def score(self, probabilities: NDArray[np.floating], outcomes: Outcomes) -> dict[str, Any]:
        find_plugins_in(self.root)
        metrics = classifier_metrics(probabilities, outcomes, draw_window=self.draw_window)
        metrics |= self._precision(probabilities.argmax(axis=1) == outcomes)
        for name, path in self.custom_metrics.items():
            metrics[name] = float(load_plugin(path)(probabilities, outcomes))
        return metrics

    def score_centipawns(
        self, lead: NDArray[Any], outcomes: Outcomes, window: float = DRAW_CENTIPAWNS
    ) -> dict[str, Any]:
        """One number gives no probabilities, and so no log loss."""
        predicted = by_sign(lead, window)
        return accuracies(predicted, predicted, outcomes) | self._precision(predicted == outcomes)

    def _precision(self, correct: NDArray[np.bool_]) -> dict[str, Any]:
        error = clustered_error(correct, self.positions.game_of_each(), ddof=0)
        return {"validation_positions": len(correct), "validation_accuracy_error": error}


def scoring_task(
    store: RunStore,
    network: Model,
    examination: Examination,
    keras_outputs: Path | None = None,
    *,
    earlier: Sequence[Model] = (),
) -> Task:
    """Given `keras_outputs`, it also measures how far a classifier's evaluator is from Keras.

    With `earlier` checkpoints, they and the network take the validation games in turn.
    """
    keras_outputs = keras_outputs if keras_outputs and _is_classifier(network) else None
    spec = {"network": network.digest, "parity": keras_outputs is not None, **examination.spec}
    if earlier:
        spec["earlier"] = [each.digest for each in earlier]
    arguments = {
        "networks": [*earlier, network],
        "examination": examination,
        "keras_outputs": keras_outputs,
    }
    return Task(store, score_network, arguments, kind="scoring", spec=spec, result_file=METRICS)


def score_network(
    _folder: Path,
    *,
    networks: Sequence[Model],
    examination: Examination,
    keras_outputs: Path | None,
) -> dict[str, Any]:
    find_plugins_in(examination.root)
    evaluators = [each.evaluator() for each in networks]
    is_classifier = _is_classifier(networks[-1])
    ways = [each.probabilities if is_classifier else each.scores for each in evaluators]
    turns, done = examination.positions.game_of_each() % len(ways), 0
    chunks: list[tuple[Any, Outcomes]] = []
    for boards, results in examination.positions.chunks():
        whose, done = turns[done : done + len(boards)], done + len(boards)
        by_turn = [ways[turn](boards[whose == turn]) for turn in np.unique(whose)]
        in_order = np.argsort(np.argsort(whose, kind="stable"))
        chunks.append((np.concatenate(by_turn)[in_order], results))
    answers, outcomes = map(np.concatenate, zip(*chunks, strict=True))
    score = examination.score if is_classifier else examination.score_centipawns
    metrics = score(answers, outcomes)
    if keras_outputs:
        with np.load(keras_outputs) as keras:
            gaps = np.abs(answers[keras["rows"]] - keras["probabilities"])
        metrics |= {"parity_positions": len(gaps), "parity_error": float(gaps.max())}
    return metrics


def _is_classifier(network: Model) -> bool:
    return Network.load(network.source).output == "wdl"
