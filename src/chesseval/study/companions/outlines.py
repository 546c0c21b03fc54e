"""The networks of the companion studies that are exported and compiled, by their keys.

The Texel models and AlphaVile's have files and evaluators of their own, which set no limits.
"""

from chesseval.data.encodings import ENCODINGS
from chesseval.inference.outline import Outline
from chesseval.networks.architecture import Settings
from chesseval.networks.sizes import outline_of
from chesseval.studies.beyond.settings import Beyond, key_of_step
from chesseval.studies.regression.labels import SIGNED
from chesseval.studies.regression.settings import Recipe, Regression
from chesseval.studies.triplets.settings import Triplets


def outlines_in(settings: Settings) -> dict[str, Outline]:
    match settings:
        case Beyond():
            return {
                key_of_step(name): outline_of(each.recipe)
                for name, each in settings.resolved.items()
                if not each.recipe.model and each.recipe.encoding in ENCODINGS
            }
        case Regression():
            return {f"networks.{name}": _regressor(its) for name, its in settings.networks.items()}
        case Triplets():
            return {"width": _ranker(settings.depth, settings.width)}  # small_width is less
    return {}


def _regressor(recipe: Recipe) -> Outline:
    outline = Outline(SIGNED.shape)
    for filters, kernel in zip(recipe.filters, recipe.kernels, strict=True):
        outline.convolution(filters, (kernel, kernel), "valid", "relu")
    return _with_head(outline, recipe.head)


def _ranker(depth: int, width: int) -> Outline:
    return _with_head(Outline(ENCODINGS["one_hot_squares"].shape), (width,) * depth)


def _with_head(outline: Outline, head: tuple[int, ...]) -> Outline:
    outline.flatten()
    for units in head:
        outline.dense(units, "relu")
    outline.dense(1)
    return outline
