"""What the name of a variant stands for, in words that are made from its settings."""

from collections.abc import Callable, Mapping
from typing import Any

from chesseval.networks.architecture import Settings
from chesseval.networks.recipe import Recipe
from chesseval.study.classifiers import Shipped
from chesseval.study.sections import part_of, section_of_page
from chesseval.study.study import Study
from chesseval.study.variants import BASELINE, as_yaml

_CONTROLS = {
    "majority": "No network: it ignores the board, and predicts the commonest result.",
    "material": "No network: it only adds up the values of the pieces.",
    "stockfish": "No network of ours: Stockfish's evaluation of the position, without a search.",
}
_LAYERS = {
    "conv2d": ("convolution", "filters"),
    "conv3d": ("three-dimensional convolution", "filters"),
    "residual": ("residual block", "filters"),
    "dense": ("dense layer", "units"),
}
_INPUTS = {
    "one_hot": "an input plane for each kind of piece",
    "one_hot_squares": "the kinds of piece as the channels of each square",
    "ranks": "an input plane for each side, with its pieces numbered 1 to 6",
    "signed_ranks": "one input plane, with the pieces numbered from −6 to 6",
    "full_planes": "input planes for castling, en passant and attacks too",
    "halfkp": "an input for each piece, square and square of the king (HalfKP)",
    "king_buckets": "an input for each piece, square and region of the king",
}
_CORPORA = {"main": "the main corpus", "engine": "games between engines"}
_PHRASES: dict[str, Callable[[Any], str]] = {
    "encoding": lambda name: _INPUTS.get(name, f"the board encoded as {name}"),
    "embedding": lambda shape: (
        f"a learned embedding of {' × '.join(map(str, shape))}" if shape else "no embedding"
    ),
    "pooling": lambda on: "pooling" if on else "no pooling",
    "head": lambda units: (
        f"a dense head of {' and '.join(map(str, units))} units" if units else "no dense head"
    ),
    "activation": "{} activations".format,
    "body_dropout": lambda rate: f"{f'{rate:.0%}' if rate else 'no'} dropout in the body",
    "head_dropout": lambda rate: f"{f'{rate:.0%}' if rate else 'no'} dropout in the head",
    "batch_norm": lambda on: f"{'' if on else 'no '}batch normalization",
    "model": "the layers that {} builds".format,
    "outputs": lambda count: "one output" if count == 1 else "outputs for a win, draw and loss",
    "positions": lambda count: f"{f'{count:,}' if count else 'all'} training positions",
    "evaluation_share": "Stockfish's score as {:.0%} of each label".format,
    "ten_to_one": "{:g} centipawns for odds of ten to one".format,
    "quiet": lambda on: "quiet positions only" if on else "quiet and other positions",
    "mirror": lambda on: f"{'' if on else 'no '}boards mirrored left to right",
    "shuffle": lambda on: "shuffled positions" if on else "positions in the order of their games",
    "loss": "the loss {}".format,
    "optimizer": "the optimizer {}".format,
    "learning_rate": "a learning rate of {:g}".format,
    "weight_decay": lambda rate: f"{'the default' if rate is None else rate} weight decay",
    "schedule": "a {} schedule".format,
    "batch_size": "batches of {:,}".format,
    "epochs": lambda count: f"{count} epoch{'s' * (count > 1)} of training",
    "corpus": lambda name: f"training on {_CORPORA.get(name, f'the corpus {name}')}",
    "games": "training on the {} games".format,
    "game_share": lambda share: f"{100 * share:.3g}% of the training games",
    "draws": lambda on: f"{'' if on else 'no '}drawn games in training",
    "start_from": lambda name: f"a start from the weights of `{name}`" if name else "a fresh start",
}
_SAME_NETWORK = {"node_shares", "curve_positions", "sparse"}


def meanings(study: Study) -> dict[str, str]:
    """By name, for the variants that a page can speak of. Other names stand between backticks.

    A companion study words its own in a module `meanings`, with a function of that name.
    """
    found = _of_section(study, None)
    if (section := section_of_page(study.name)) and study.runs(section):
        found |= _of_section(study, section)
    if study.name in study.params.experiments:
        experiment = study.experiment(study.name)
        for name, like in experiment.pairs:
            found[name] = changed(experiment.recipes[name], like, experiment.recipes[like])
    for each in study.chosen:
        like = each.text.partition(",")[0].removeprefix(f"{each.section}.")
        if each.variant not in found or each.section not in (None, section):
            theirs, recipe = _of_section(study, each.section), study.recipes(each.section)[like]
            is_the_same = recipe == each.recipe and like in theirs
            found[each.variant] = (
                theirs[like] if is_the_same else changed(each.recipe, like, recipe)
            )
    return found


def described(recipe: Recipe) -> str:
    keys = ["model"] if recipe.model else ["body", "head"]
    keys += ["encoding", "epochs", *["evaluation_share"] * (recipe.evaluation_share > 0)]
    return f"A network with {_phrases(recipe, {key: getattr(recipe, key) for key in keys})}."


def changed(recipe: Settings, like: str, other: Settings) -> str:
    theirs = dict(other)
    keys = {k: v for k, v in recipe if k not in _SAME_NETWORK and v != theirs.get(k, v)}
    return f"Like `{like}`, but with {_phrases(recipe, keys)}." if keys else f"Same as `{like}`."


def _of_section(study: Study, section: str | None) -> dict[str, str]:
    if section and (module := part_of(section, "meanings")):
        return dict(module.meanings(study))
    if section and not part_of(section, "recipes"):
        return {}
    recipes = study.recipes(section)
    first = next(iter(recipes), "") if section else BASELINE
    found = {} if section else dict(_CONTROLS)
    for name, recipe in recipes.items():
        if isinstance(recipe, Shipped):
            found[name] = (
                f"The network `{recipe.name}` as it comes with chesseval, trained earlier."
            )
        elif name == first:
            whole = _phrases(recipe, dict(recipe))
            found[name] = described(recipe) if isinstance(recipe, Recipe) else f"It has {whole}."
        elif type(recipe) is type(recipes[first]):
            found[name] = changed(recipe, first, recipes[first])
    return found


def _phrases(recipe: Settings, keys: Mapping[str, Any]) -> str:
    """A key that has no words of its own is given as in params.yaml."""
    words = _PHRASES if isinstance(recipe, Recipe) else {}
    phrases = []
    for key, value in keys.items():
        if isinstance(recipe, Recipe) and key in ("body", "depth", "width"):
            layer, units = _LAYERS[recipe.body]
            body = f"{recipe.depth} {layer}{'s' * (recipe.depth > 1)} of {recipe.width} {units}"
            phrases.append(body if recipe.depth else "no layers in its body")
        else:
            phrases.append(words[key](value) if key in words else f"`{key}: {as_yaml(value)}`")
    *most, last = list(dict.fromkeys(phrases)) or ["no settings"]
    return f"{', '.join(most)} and {last}" if most else last
