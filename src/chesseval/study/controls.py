"""Classifiers that a network ought to beat: the commonest result, material, and Stockfish."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from chesseval.arena.static_evaluation import static_evaluations
from chesseval.arena.stockfish import Stockfish
from chesseval.data.positions import Positions, Sample
from chesseval.inference.evaluator import MaterialEvaluator
from chesseval.rules.notation import to_fen
from chesseval.runs.behaviours import behaviour_of
from chesseval.runs.store import RunStore
from chesseval.runs.units import Unit
from chesseval.study.scoring_job import DRAW_CENTIPAWNS, Examination

_MOST_TO_FIT = 400_000  # positions, which is plenty for four numbers
_FILE = "metrics.json"


@dataclass(frozen=True, kw_only=True)
class ControlJob:
    name: str
    training: Sample
    stockfish: Stockfish | None
    examination: Examination
    store: RunStore

    @cached_property
    def unit(self) -> Unit:
        spec = {
            "name": self.name,
            "training": asdict(self.training),
            "stockfish": self.stockfish and [self.stockfish.version, self.stockfish.options],
            "code": behaviour_of(__name__),
        }
        return Unit("control", spec | self.examination.spec)

    def metrics(self) -> dict[str, Any]:
        metrics: dict[str, Any] = json.loads((self.store.folder(self.unit) / _FILE).read_bytes())
        return metrics

    def run(self) -> None:
        metrics = self._ask(self.stockfish) if self.stockfish else self._fit()
        with self.store.write(self.unit) as folder:
            (folder / _FILE).write_text(json.dumps(metrics))

    def _fit(self) -> dict[str, Any]:
        """A multinomial logit on a constant and, for `material`, the lead in pawns."""
        from statsmodels.discrete.discrete_model import MNLogit

        size = min(self.training.positions or _MOST_TO_FIT, _MOST_TO_FIT)
        training = Positions(self.examination.games, replace(self.training, positions=size))
        inputs, outcomes = self._inputs(training)
        model = MNLogit(outcomes, inputs).fit(method="lbfgs", maxiter=1000, disp=False)
        held_out, truth = self._inputs(self.examination.positions)
        probabilities = np.zeros((len(truth), 3))
        probabilities[:, np.unique(outcomes)] = model.predict(held_out)
        fitted = np.unique(outcomes)[model.predict(inputs).argmax(axis=1)]
        return self.examination.score(probabilities, truth) | {
            "parameters": model.params.size,
            "train_games": training.games,
            "train_positions": len(training),
            "training_accuracy": float(np.mean(fitted == outcomes)),
        }

    def _inputs(self, positions: Positions) -> tuple[Any, Any]:
        material = MaterialEvaluator()
        chunks = [(material.scores(boards), outcomes) for boards, outcomes in positions.chunks()]
        lead, outcomes = map(np.concatenate, zip(*chunks, strict=True))
        columns = [np.ones(len(lead)), *([lead / 100] if self.name == "material" else [])]
        return np.column_stack(columns), outcomes

    def _ask(self, stockfish: Stockfish) -> dict[str, Any]:
        chunks = [
            (static_evaluations(stockfish, [to_fen(board) for board in boards]), outcomes)
            for boards, outcomes in self.examination.positions.chunks()
        ]
        lead, outcomes = map(np.concatenate, zip(*chunks, strict=True))
        return self.examination.score_centipawns(lead, outcomes, draw_window_of(stockfish))


def draw_window_of(stockfish: Stockfish) -> float:
    """The dissertation's window, in the centipawns that this Stockfish prints.

    Its pawn was 213 units of the evaluation. From 15.1 on, a pawn is the lead that wins half of
    all games, which was then 361 units.
    """
    return DRAW_CENTIPAWNS * (213 / 361 if stockfish.release >= (15, 1) else 1)
