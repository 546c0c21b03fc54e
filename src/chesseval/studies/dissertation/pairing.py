"""The claims about accuracy, given that both variants are scored on the same games."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from chesseval.data.positions import Positions, Sample
from chesseval.data.store import GameStore
from chesseval.inference.loading import load_model
from chesseval.inference.model import Model
from chesseval.runs.steps import Steps
from chesseval.runs.tasks import Task
from chesseval.stats.clustering import error_from_pulls, pulls_of
from chesseval.studies.dissertation import printed
from chesseval.studies.dissertation.claims import as_claims, judge
from chesseval.studies.dissertation.tables import ACCURACY
from chesseval.study.corpora import open_corpus
from chesseval.study.study import Study


def paired_errors(study: Study, pairs: Sequence[Sequence[str]]) -> Steps[pd.DataFrame]:
    """For `Study.compute`: the standard error that the validation games give a gap in accuracy.

    It is measured on the published weights, so a restored run trains nothing for this.
    """
    on = {"games": open_corpus(study, study.scale.corpus), "sample": study.validation_sample}
    models = {name: load_model(f"{study.profile}/{name}") for pair in pairs for name in pair}
    tasks = {
        name: Task(
            study.store, game_pulls, on | {"model": model}, spec=on | {"model": model.digest}
        )
        for name, model in models.items()
    }
    yield list(tasks.values())
    gaps = (np.subtract(tasks[first].result(), tasks[second].result()) for first, second in pairs)
    errors = [error_from_pulls(gap, len(gap)) for gap in gaps]
    return pd.DataFrame(pairs, columns=["first", "second"]).assign(error=errors)


def game_pulls(_folder: Path, *, model: Model, games: GameStore, sample: Sample) -> list[float]:
    """How far each game moves the model's accuracy."""
    positions, evaluator = Positions(games, sample), model.evaluator()
    hits = [
        np.asarray(evaluator.probabilities(boards)).argmax(axis=1) == results
        for boards, results in positions.chunks()
    ]
    _, game = np.unique(positions.game_of_each(), return_inverse=True)
    return list(pulls_of(np.concatenate(hits), game))


def judge_paired(study: Study, results: pd.DataFrame, errors: pd.DataFrame) -> pd.DataFrame:
    """The row of `judge_claims` for each of `paired_errors`, with that error for the games'."""
    claims, rows = printed.claims(), []
    for first, second, error in errors[["first", "second", "error"]].itertuples(index=False):
        # A comparison adds the variances of its two variants.
        paired = results.assign(**{f"{ACCURACY}_error": error / math.sqrt(2)})
        is_this = claims[["first", "second", "metric"]].eq([first, second, ACCURACY]).all(axis=1)
        rows.append(judge(study, paired, claims[is_this]))
    return as_claims(pd.concat(rows, ignore_index=True))
