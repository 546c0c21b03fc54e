"""Any recipe of params.yaml by its name, to train outside the pipeline."""

from typing import Any

from chesseval.errors import ChessevalError
from chesseval.inference.network import Network
from chesseval.networks.architecture import Architecture
from chesseval.networks.probes import name_of_encoding
from chesseval.networks.recipe import Recipe
from chesseval.study.experiments import experiment_of
from chesseval.study.mistakes import checked, require_name, require_one_of
from chesseval.study.params import Params, check_size, place_of_section
from chesseval.study.sections import sections
from chesseval.study.variants import Variant

# The least that suits any encoding. It is never built.
_NO_LAYERS = Architecture(body="dense", depth=1, width=1, head=()).model_dump(exclude={"encoding"})


def named_variant(params: Params, name: str, changes: dict[str, Any]) -> Variant:
    """A chapter's variant, or else an experiment's, or else a further study's recipe.

    `EXPERIMENT.NAME` and `beyond.NAME` reach those whose name is taken.
    """
    require_name("variant", name)
    known: dict[str, Recipe] = dict(params.variants())
    place = params.place_of(name) if name in known else name
    if name not in known:
        known = _of_further_studies(params) | _of_experiments(params, name) | known
        require_one_of("variant", name, known)
    variant = checked(Variant, known[name].model_dump() | changes, whole=name)
    check_size(place, variant)
    return variant


def around_layers_of(network: Network, changes: dict[str, Any]) -> dict[str, Any]:
    """The changes with which a recipe suits the network's own layers, and describes no others."""
    if ignored := [
        key for key in changes if key in Architecture.model_fields.keys() - {"encoding"}
    ]:
        raise ChessevalError(f"{ignored[0]}: has no effect where the network's own layers are kept")
    encoding = name_of_encoding(network)
    fitting = {"outputs": 3 if network.output == "wdl" else 1}
    return _NO_LAYERS | fitting | ({"encoding": encoding} if encoding else {}) | changes


def _of_experiments(params: Params, name: str) -> dict[str, Recipe]:
    """Only those that may hold the name are read, since each looks for its user's code."""
    found: dict[str, Recipe] = {}
    for title, keys in reversed(params.experiments.items()):
        if name.removeprefix(f"{title}.").startswith(tuple(keys.variants)):  # as in a grid
            for each, recipe in experiment_of(params, params.profile, title).recipes.items():
                found |= {each: recipe, f"{title}.{each}": recipe}
    return found


def _of_further_studies(params: Params) -> dict[str, Recipe]:
    """At the scale `paper`, since the others shrink a recipe, and any that only the profile has."""
    found: dict[str, Recipe] = {}
    for section, schema in sections().items():
        versions = []
        if params.runs_companion(params.profile, section):
            versions.append(params.companion_settings(params.profile, section))
        if paper := params.scales_of(section).get("paper"):
            versions.append(checked(schema, paper, f"{place_of_section(section)}.paper"))
        for settings in versions:
            for key, recipe in settings.scorers().items():
                name = key.split(".", 1)[-1]
                found |= {name: recipe, f"{section}.{name}": recipe}
    return found
