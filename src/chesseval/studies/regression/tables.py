"""The page's tables, for `Study.compute`."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from chesseval.errors import ChessevalError
from chesseval.stats.elo import Floats
from chesseval.studies.regression.errors import control_predictions, errors_of, kinds_of
from chesseval.studies.regression.examples import chosen_examples
from chesseval.studies.regression.labels import Labelled
from chesseval.studies.regression.recipes import split_of
from chesseval.studies.regression.settings import CONTROLS
from chesseval.studies.regression.training import PREDICTIONS
from chesseval.study.corpora import open_corpus
from chesseval.study.trained import TrainedModel
from chesseval.study.workspace import Workspace


def labels(study: Workspace) -> pd.DataFrame:
    """One row per part of the data, with the share of each kind of position."""
    parts = [_part(study, "training"), _part(study, "tuning"), _part(study, "validation")]
    return pd.DataFrame(
        {"part": name, "games": len(np.unique(some.game)), "positions": len(some)}
        | {f"{kind} share": chosen.mean() for kind, chosen in kinds_of(some).items()}
        for name, some in zip(("training", "tuning", "test"), parts, strict=True)
    ).drop(columns="all share")


def errors(
    study: Workspace, networks: Sequence[TrainedModel], against: str | None = None
) -> pd.DataFrame:
    """`errors_of` the networks and the controls, on the test games."""
    test, by_name = _part(study, "validation"), dict.fromkeys(each.variant for each in networks)
    if taken := set(CONTROLS) & set(by_name):
        raise ChessevalError(f"{min(taken)} is the name of a control: give your network another")
    predictions = {
        name: np.array([_predicted(each) for each in networks if each.variant == name])
        for name in by_name
    }
    predictions |= control_predictions(_part(study, "training"), test)
    return with_kind(errors_of(predictions, test, against))


def with_kind(table: pd.DataFrame) -> pd.DataFrame:
    """So that `compare` allows a control no spread between seeds."""
    return table.assign(kind=np.where(table["variant"].isin(CONTROLS), "control", "network"))


def points(study: Workspace, network: Sequence[TrainedModel], count: int) -> pd.DataFrame:
    """Test labels, spread evenly, with one network's predictions."""
    test, predicted = _part(study, "validation"), _predicted(*network)
    shown = np.unique(np.linspace(0, len(test) - 1, count).astype(int))
    return pd.DataFrame({"label": test.labels[shown], "predicted": predicted[shown].round(2)})


def examples(study: Workspace, network: Sequence[TrainedModel]) -> pd.DataFrame:
    """`chosen_examples` of one network."""
    return chosen_examples(_part(study, "validation"), _predicted(*network))


def _part(study: Workspace, part: Literal["training", "tuning", "validation"]) -> Labelled:
    return split_of(study).part(open_corpus(study, study.settings("regression").corpus), part)


def _predicted(network: TrainedModel) -> Floats:
    return np.asarray(np.load(network.file.with_name(PREDICTIONS)), float)
