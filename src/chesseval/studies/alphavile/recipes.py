"""The policy and value networks, as `Study.train` knows them."""

from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import PositiveInt

from chesseval.data.positions import Sample
from chesseval.inference.loading import load_model
from chesseval.runs.steps import Steps
from chesseval.runs.tasks import Task
from chesseval.studies.alphavile.examination import score_policy_value
from chesseval.studies.alphavile.settings import AlphaVile, Design, Schedule, Tower
from chesseval.studies.alphavile.training import NETWORK_FILE, train_policy_value
from chesseval.study.corpora import open_corpus
from chesseval.study.mistakes import require_one_of
from chesseval.study.trained import Trained
from chesseval.study.workspace import Workspace


class PolicyValueRecipe(Schedule, Tower):
    inputs: Literal["v1", "v2"]
    head: Literal["mse", "wdlp"]
    corpus: str
    training_positions: PositiveInt | None

    @property
    def design(self) -> Design:
        tower = Tower(**self.model_dump(include=set(Tower.model_fields)))
        return Design(tower=tower, inputs=self.inputs, head=self.head)

    @property
    def schedule(self) -> Schedule:
        return Schedule(**self.model_dump(include=set(Schedule.model_fields)))


def recipes(study: Workspace) -> dict[str, PolicyValueRecipe]:
    settings: AlphaVile = study.settings("alphavile")
    common = settings.model_dump(include={"corpus", "training_positions"}) | dict(settings.schedule)
    return {
        name: PolicyValueRecipe(
            **common, **dict(settings.towers[each.tower]), inputs=each.inputs, head=each.head
        )
        for name, each in settings.variants.items()
    }


def train(study: Workspace, recipe: PolicyValueRecipe, seed: int) -> Steps[Trained]:
    """Whatever corpus a network learns from, it is scored on the section's."""
    settings: AlphaVile = study.settings("alphavile")
    require_one_of("corpus", recipe.corpus, study.params.corpora)
    arguments = {
        "design": recipe.design,
        "schedule": recipe.schedule,
        "games": open_corpus(study, recipe.corpus),
        "training": sample_of(study, "training", recipe.training_positions),
        "tuning": sample_of(study, "tuning", settings.tuning_positions),
        "seed": seed,
    }
    yield [training := Task(study.store, train_policy_value, arguments)]
    games = open_corpus(study, settings.corpus)
    validation = sample_of(study, "validation", settings.validation_positions)
    arguments = {"trained": training, "games": games, "validation": validation}
    yield [scoring := Task(study.store, score_policy_value, arguments)]
    trained, scored, file = training.result(), scoring.result(), training.folder / NETWORK_FILE
    facts = {"train_games": trained["games"], "train_positions": trained["positions"]}
    facts |= {"validation_positions": scored["positions"], "decisive_share": scored["decisive"]}
    endgames = [{"endgame": n, "value": value} for n, value in enumerate(scored["endgames"], 1)]
    return Trained(
        model=load_model(file),
        facts={"kind": "network"} | facts | scored["metrics"],
        tables={"curves": trained["curve"], "endgames": endgames},
        task=training,
        validation=(games, validation),
        keras=partial(_keras_model, file),
        options={"batch_size": settings.search_batch},
    )


def sample_of(
    study: Workspace, part: Literal["training", "tuning", "validation"], positions: int | None
) -> Sample:
    held_out, tuning = study.params.scoring.held_out, study.settings("alphavile").tuning
    return Sample(part=part, held_out=held_out, tuning=tuning, positions=positions)


def _keras_model(file: Path) -> Any:
    from chesseval.studies.alphavile.models import build_model
    from chesseval.studies.alphavile.weights import load_weights

    design, weights = load_weights(file)
    model = build_model(design)
    model.set_weights(weights)
    return model
