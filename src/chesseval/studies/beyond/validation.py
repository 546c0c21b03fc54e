"""The cheap measures, for `Study.measure`."""

from chesseval.data.positions import Sample
from chesseval.errors import ChessevalError
from chesseval.runs.steps import Steps
from chesseval.runs.tasks import Task
from chesseval.studies.beyond.measures import measure_evaluator
from chesseval.study.corpora import open_corpus
from chesseval.study.records import Row
from chesseval.study.trained import TrainedModel
from chesseval.study.workspace import Workspace


def held_out_measures(study: Workspace, network: TrainedModel) -> Steps[Row]:
    """`accuracy`, `log_loss` and `agreement`, on so many `positions` of its validation games."""
    trained = network.trained
    if not (trained.task and trained.validation):
        raise ChessevalError(f"{network.variant} was not trained here, and has no held-out games")
    games, sample = trained.validation
    named: Row = {"training": trained.task, "network": network.file.name}
    named |= {"games": games, "sample": sample}
    given = named | {"plugin": trained.options.get("plugin"), "root": study.root}
    yield [task := Task(study.store, measure_evaluator, given, spec={"arguments": named})]
    return dict(task.result())


def measures_on(
    study: Workspace, network: TrainedModel, *, corpus: str, positions: int
) -> Steps[Row]:
    """The same of any network, on the held-out games of a corpus that has evaluations."""
    sample = Sample(part="validation", held_out=study.params.scoring.held_out, positions=positions)
    named: Row = {"games": open_corpus(study, corpus), "sample": sample}
    given = named | {"training": network.file.parent, "network": network.file.name}
    given |= {"plugin": network.trained.options.get("plugin"), "root": study.root}
    spec = named | {"network": network.model.digest}
    yield [task := Task(study.store, measure_evaluator, given, spec=spec)]
    return dict(task.result())
