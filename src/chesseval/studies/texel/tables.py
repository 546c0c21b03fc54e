"""The page's tables, for `Study.compute` and `Study.measure`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from chesseval.runs.steps import Steps
from chesseval.stats.clustering import clustered_error
from chesseval.studies.texel import measures
from chesseval.studies.texel.examples import Examples
from chesseval.studies.texel.layout import FEATURE_NAMES
from chesseval.studies.texel.recipes import examples_task
from chesseval.studies.texel.weights import CENTIPAWNS_PER_LOGIT, Weights
from chesseval.study.trained import TrainedModel
from chesseval.study.workspace import Workspace

_POSITIONS_FOR_PIECE_VALUES = 10_000


def parts(study: Workspace) -> Steps[pd.DataFrame]:
    """The training, tuning and validation positions, by their games' results."""
    yield [task := examples_task(study, study.settings("texel"))]
    return pd.DataFrame(task.result())


def errors(
    study: Workspace, models: Sequence[TrainedModel], against: str | None = None
) -> Steps[pd.DataFrame]:
    """Each model's `error` on the validation positions.

    `error_error` is the standard error that the choice of games gives to its variant's mean, or
    to that mean's difference from the variant `against`.
    """
    validation = yield from _validation(study)
    squares = pd.DataFrame(
        np.array([measures.squared_errors(_scores(m, validation), validation) for m in models]),
        pd.MultiIndex.from_tuples([(m.variant, m.seed) for m in models], names=["variant", "seed"]),
    )
    means = squares.groupby("variant").mean()
    gaps = means - means.loc[against] if against else means
    from_games = gaps.apply(clustered_error, axis="columns", games=validation.games)
    table = squares.mean(axis="columns").reset_index(name="error")
    return table.assign(error_error=table["variant"].map(from_games))


def worst(study: Workspace, rivals: Sequence[TrainedModel], count: int) -> Steps[pd.DataFrame]:
    """For each of two models, the positions in which its error most exceeds the other's."""
    validation = yield from _validation(study)
    scores = [_scores(each, validation) for each in rivals]
    return pd.concat(
        measures.worst_positions(own, other, validation, count).assign(variant=each.variant)
        for each, own, other in zip(rivals, scores, scores[::-1], strict=True)
    )


def pieces(study: Workspace, model: TrainedModel) -> Steps[pd.DataFrame]:
    """The value of each piece, by phase."""
    boards = (yield from _validation(study)).boards
    some = boards[:: 1 + len(boards) // _POSITIONS_FOR_PIECE_VALUES].copy()
    return measures.piece_values(model.evaluator(), some)


def weights(tapered: TrainedModel) -> pd.DataFrame:
    """By feature, in centipawns."""
    midgame, endgame = Weights.load(tapered.file).kernel.T.astype(float) * CENTIPAWNS_PER_LOGIT
    return pd.DataFrame({"feature": FEATURE_NAMES, "midgame": midgame, "endgame": endgame}).round(2)


def _validation(study: Workspace) -> Steps[Examples]:
    yield [task := examples_task(study, study.settings("texel"))]
    return Examples.load(task.folder, "validation")


def _scores(model: TrainedModel, examples: Examples) -> measures.Floats:
    return measures.white_scores(model.evaluator(), examples.boards)
