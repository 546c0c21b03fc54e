"""The networks that regress Stockfish's evaluation."""

from dataclasses import fields
from typing import Annotated

from pydantic import Field

from chesseval.data.positions import Sample
from chesseval.inference.loading import load_model
from chesseval.runs.steps import Steps
from chesseval.runs.tasks import Task
from chesseval.studies.regression.settings import Recipe
from chesseval.studies.regression.training import NETWORK, Split, train_regressor
from chesseval.study.corpora import open_corpus
from chesseval.study.trained import Trained
from chesseval.study.workspace import Workspace

_SCHEDULE = {"learning_rate", "batch_size", "epochs", "patience"}


class ScheduledRecipe(Recipe):
    """With the keys that params.yaml gives once for all networks."""

    learning_rate: Annotated[float, Field(gt=0, le=10)]
    batch_size: Annotated[int, Field(ge=1, le=65_536)]
    epochs: Annotated[int, Field(ge=1, le=2**31 - 1)]
    patience: Annotated[int, Field(ge=1, le=2**31 - 1)]


def recipes(study: Workspace) -> dict[str, ScheduledRecipe]:
    settings = study.settings("regression")
    schedule = settings.model_dump(include=_SCHEDULE)
    return {
        name: ScheduledRecipe(**network.model_dump(), **schedule)
        for name, network in settings.networks.items()
    }


def split_of(study: Workspace) -> Split:
    keys = {each.name for each in fields(Split)}
    return Split(**study.settings("regression").model_dump(include=keys))


def train(study: Workspace, recipe: ScheduledRecipe, seed: int) -> Steps[Trained]:
    recipe.outline().require_playable()
    games, split = open_corpus(study, study.settings("regression").corpus), split_of(study)
    arguments = {"games": games, "split": split, "seed": seed}
    arguments["recipe"] = Recipe(**recipe.model_dump(exclude=_SCHEDULE))
    arguments |= recipe.model_dump(include=_SCHEDULE)
    yield [task := Task(study.store, train_regressor, arguments)]

    record = task.result()
    history = record["history"]
    return Trained(
        model=load_model(task.folder / NETWORK),
        facts={
            "parameters": record["parameters"],
            "train_positions": record["train_positions"],
            "epochs": len(history),
            "best_epoch": min(history, key=lambda epoch: epoch["tuning_loss"])["epoch"],
        },
        tables={"curves": history},
        task=task,
        validation=(games, Sample(part="validation", held_out=split.test_share)),
    )
