"""The tapered model and the CReLU networks, each with the L1 weight that suits it best."""

from functools import partial
from typing import Any

import numpy as np

from chesseval.data.positions import Sample
from chesseval.inference.loading import load_model
from chesseval.runs.steps import Steps
from chesseval.runs.tasks import Task
from chesseval.studies.texel.evaluator import TexelEvaluator
from chesseval.studies.texel.examples import Examples, texel_examples
from chesseval.studies.texel.measures import squared_errors, white_scores
from chesseval.studies.texel.settings import Recipe, TexelSettings
from chesseval.studies.texel.training import WEIGHTS_FILE, texel_tuning
from chesseval.studies.texel.weights import Weights
from chesseval.study.corpora import open_corpus
from chesseval.study.records import Row
from chesseval.study.trained import Trained
from chesseval.study.workspace import Workspace

_NEARLY_ZERO = 1e-3  # in logits; a gradient step never lands on zero itself


def recipes(study: Workspace) -> dict[str, Recipe]:
    settings = study.settings("texel")
    shared = settings.model_dump(include=set(Recipe.model_fields))
    return {name: Recipe(**shared | {"units": units}) for name, units in settings.models.items()}


def train(study: Workspace, recipe: Recipe, seed: int) -> Steps[Trained]:
    """Keeps the L1 weight that does best on the tuning positions. `tunings` describes them all."""
    shared = recipe.model_dump(include={"units", "learning_rate", "batch_size", "epochs"})
    shared |= {"examples": examples_task(study, recipe), "seed": seed}
    tasks = [Task(study.store, texel_tuning, shared | {"l1": l1}) for l1 in recipe.l1]
    # Whatever a model learns from, all are scored on the same positions.
    common = examples_task(study, study.settings("texel"))
    yield [common, *tasks]

    validation = Examples.load(common.folder, "validation")
    tunings = [_describe(task, validation) for task in tasks]
    best = int(np.argmin([each["tuning_error"] for each in tunings]))
    kept, held_out = tasks[best], Sample(part="validation", held_out=common.arguments["held_out"])
    return Trained(
        model=load_model(kept.folder / WEIGHTS_FILE),
        facts=tunings[best],
        tables={
            "curves": kept.result(),
            "tunings": [each | {"kept": at == best} for at, each in enumerate(tunings)],
        },
        task=kept,
        validation=(common.arguments["corpus"], held_out),
        keras=partial(_keras_model, kept),
    )


def examples_task(study: Workspace, settings: Recipe | TexelSettings) -> Task:
    arguments = settings.model_dump(include={"positions", "tuning", "quiet_only", "swap_colours"})
    arguments["corpus"] = open_corpus(study, settings.corpus)
    arguments["held_out"] = study.params.scoring.held_out
    return Task(study.store, texel_examples, arguments)


def _describe(tuning: Task, validation: Examples) -> Row:
    last, weights = tuning.result()[-1], Weights.load(tuning.folder / WEIGHTS_FILE)
    scores = white_scores(TexelEvaluator(weights), validation.boards)
    return {
        "l1": tuning.arguments["l1"],
        "parameters": weights.flat.size,
        "zero_share": np.mean(abs(weights.flat) < _NEARLY_ZERO),
        "training_error": last["training_loss"],
        "tuning_error": last["tuning_loss"],
        "error": squared_errors(scores, validation).mean(),
    }


def _keras_model(tuning: Task) -> Any:
    from chesseval.studies.texel.models import build_model

    weights = Weights.load(tuning.folder / WEIGHTS_FILE)
    model = build_model(tuning.arguments["units"], tuning.arguments["l1"])
    model.set_weights([weights.kernel, *([] if weights.is_tapered else [weights.output[:, None]])])
    return model
