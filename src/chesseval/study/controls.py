"""Classifiers that a network ought to beat: the commonest result, material, and Stockfish."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from chesseval.arena.static_evaluation import static_evaluations
from chesseval.arena.stockfish import Stockfish
from chesseval.data.positions import Positions, Sample
from chesseval.inference.evaluator import MaterialEvaluator
from chesseval.networks.recipe import DRAW_CENTIPAWNS
from chesseval.rules.notation import to_fen
from chesseval.runs.store import RunStore
from chesseval.runs.tasks import Task
from chesseval.study.scoring import METRICS, Examination

_MOST_TO_FIT = 400_000  # positions, which is plenty for four numbers


def control_task(
    store: RunStore,
    name: str,
    training: Sample,
    examination: Examination,
    stockfish: Stockfish | None = None,
) -> Task:
    spec = {
        "name": name,
        "training": asdict(training),
        "stockfish": stockfish and [stockfish.version, stockfish.options],
        **examination.spec,
    }
    filed = partial(Task, store, kind="control", spec=spec, result_file=METRICS)
    if stockfish:
        return filed(score_stockfish, {"stockfish": stockfish, "examination": examination})
    return filed(score_logit, {"name": name, "training": training, "examination": examination})


def score_logit(
    _folder: Path, *, name: str, training: Sample, examination: Examination
) -> dict[str, Any]:
    """A multinomial logit on a constant and, for `material`, the lead in pawns."""
    from statsmodels.discrete.discrete_model import MNLogit

    size = min(training.positions or _MOST_TO_FIT, _MOST_TO_FIT)
    positions = Positions(examination.games, replace(training, positions=size))
    inputs, outcomes = _inputs(name, positions)
    model = MNLogit(outcomes, inputs).fit(method="lbfgs", maxiter=1000, disp=False)
    held_out, truth = _inputs(name, examination.positions)
    probabilities = np.zeros((len(truth), 3))
    probabilities[:, np.unique(outcomes)] = model.predict(held_out)
    fitted = np.unique(outcomes)[model.predict(inputs).argmax(axis=1)]
    return examination.score(probabilities, truth) | {
        "parameters": model.params.size,
        "train_games": positions.games,
        "train_positions": len(positions),
        "training_accuracy": float(np.mean(fitted == outcomes)),
    }


def score_stockfish(
    _folder: Path, *, stockfish: Stockfish, examination: Examination
) -> dict[str, Any]:
    chunks = [
        (static_evaluations(stockfish, [to_fen(board) for board in boards]), outcomes)
        for boards, outcomes in examination.positions.chunks()
    ]
    lead, outcomes = map(np.concatenate, zip(*chunks, strict=True))
    return examination.score_centipawns(lead, outcomes, draw_window_of(stockfish))


def draw_window_of(stockfish: Stockfish) -> float:
    """The dissertation's window, in the centipawns that this Stockfish prints.

    Its pawn was 213 units of the evaluation. From 15.1 on, a pawn is the lead that wins half of
    all games, which was then 361 units.
    """
    return DRAW_CENTIPAWNS * (213 / 361 if stockfish.release >= (15, 1) else 1)


def _inputs(name: str, positions: Positions) -> tuple[Any, Any]:
    material = MaterialEvaluator()
    chunks = [(material.scores(boards), outcomes) for boards, outcomes in positions.chunks()]
    lead, outcomes = map(np.concatenate, zip(*chunks, strict=True))
    columns = [np.ones(len(lead)), *([lead / 100] if name == "material" else [])]
    return np.column_stack(columns), outcomes
