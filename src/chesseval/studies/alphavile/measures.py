"""What a notebook measures, through `Study.measure` and `Study.compute`."""

from collections.abc import Mapping

import pandas as pd

from chesseval.runs.steps import Steps
from chesseval.runs.tasks import Task
from chesseval.studies.alphavile.examination import attribute_value
from chesseval.studies.alphavile.recipes import sample_of
from chesseval.studies.alphavile.settings import Tower
from chesseval.studies.alphavile.sizes import step_once
from chesseval.study.corpora import open_corpus
from chesseval.study.records import Row
from chesseval.study.trained import TrainedModel
from chesseval.study.workspace import Workspace


def attributions(
    study: Workspace, network: TrainedModel, *, positions: int, steps: int
) -> Steps[pd.DataFrame]:
    """One row per input plane, from integrated gradients over validation positions."""
    arguments = {
        "trained": network.trained.task,
        "games": open_corpus(study, study.settings("alphavile").corpus),
        "sample": sample_of(study, "validation", positions),
        "steps": steps,
    }
    yield [task := Task(study.store, attribute_value, arguments)]
    return pd.DataFrame(task.result())


def first_steps(study: Workspace, *, towers: Mapping[str, Tower]) -> Steps[list[Row]]:
    """One row per tower, which is built, timed and given one step of training."""
    games = open_corpus(study, study.settings("alphavile").corpus)
    common = {"games": games, "sample": sample_of(study, "training", None)}
    tasks = [Task(study.store, step_once, common | {"tower": each}) for each in towers.values()]
    yield tasks
    return [
        {"size": name, "blocks": tower.blocks, "channels": tower.channels, **task.result()}
        for (name, tower), task in zip(towers.items(), tasks, strict=True)
    ]
