"""The networks that learn from triplets, and Sunfish, as `Study.train` knows them."""

from functools import partial
from typing import Annotated

from pydantic import Field

from chesseval.data.positions import Sample
from chesseval.inference.loading import load_model
from chesseval.runs.steps import Steps
from chesseval.runs.tasks import Task
from chesseval.studies.triplets.recipe import Recipe
from chesseval.studies.triplets.settings import Triplets
from chesseval.studies.triplets.sunfish import VERSION, SunfishPlayer, ready_sunfish
from chesseval.studies.triplets.training import NETWORK, train_on_triplets
from chesseval.study.corpora import open_corpus
from chesseval.study.mistakes import require_one_of
from chesseval.study.sections import Fixed
from chesseval.study.trained import Trained
from chesseval.study.workspace import Workspace


class TripletRecipe(Recipe):
    corpus: str
    width: Annotated[int, Field(ge=1, le=4096)]


class Sunfish(Fixed):
    """The source's opponent. It is installed when it is first asked for."""


def recipes(study: Workspace) -> dict[str, TripletRecipe | Sunfish]:
    settings: Triplets = study.settings("triplets")
    main = TripletRecipe(**settings.model_dump(include=set(TripletRecipe.model_fields)))
    networks = {name: main.model_copy(update=own) for name, own in settings.networks.items()}
    return {**networks, "Sunfish": Sunfish()}


def train(study: Workspace, recipe: TripletRecipe | Sunfish, seed: int) -> Steps[Trained]:
    if isinstance(recipe, Sunfish):
        engine = partial(SunfishPlayer, ready_sunfish(study.tools))
        return Trained(engine=engine, facts={"kind": "control", "release": VERSION})
    require_one_of("corpus", recipe.corpus, study.params.corpora)
    games, held_out = open_corpus(study, recipe.corpus), study.params.scoring.held_out
    learning = Recipe(**recipe.model_dump(include=set(Recipe.model_fields)))
    arguments = {"games": games, "held_out": held_out, "recipe": learning, "width": recipe.width}
    yield [training := Task(study.store, train_on_triplets, arguments | {"seed": seed})]
    facts = training.result()
    return Trained(
        model=load_model(training.folder / NETWORK),
        tables={"curves": facts.pop("history")},
        facts={"kind": "network", "corpus_games": len(games)} | facts,
        task=training,
        validation=(games, Sample(part="validation", held_out=held_out)),
    )
