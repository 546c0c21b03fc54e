"""What a notebook measures on the held-out games of a corpus, through `measure` and `compute`."""

from collections.abc import Callable, Sequence
from typing import Any

from chesseval.data.positions import Sample
from chesseval.runs.steps import Steps
from chesseval.runs.tasks import Task
from chesseval.studies.triplets.ranking import draw_examples, rank_played_moves
from chesseval.studies.triplets.searching import count_nodes, count_sunfish_nodes, time_networks
from chesseval.study.corpora import open_corpus
from chesseval.study.records import Row
from chesseval.study.trained import TrainedModel
from chesseval.study.workspace import Workspace

CONTROLS = ("material", "chance")

_Rows = Steps[list[Row]]
_EXAMPLES_AMONG = 100  # positions


def rankings(
    study: Workspace, *, networks: Sequence[TrainedModel], corpora: Sequence[str], positions: int
) -> _Rows:
    """One row per corpus and network or control: how often it prefers the played move."""
    rankers: list[tuple[str, int, str, Any]] = [
        *((each.variant, each.seed, "network", each.trained.task) for each in networks),
        *((name, 1, "control", name) for name in CONTROLS),
    ]
    jobs = [
        (
            {"variant": name, "seed": seed, "kind": kind, "corpus": corpus},
            _task(study, rank_played_moves, corpus, positions, network=network),
        )
        for corpus in corpora
        for name, seed, kind, network in rankers
    ]
    yield [task for _, task in jobs]
    return [labels | task.result() for labels, task in jobs]


def examples(study: Workspace, network: TrainedModel, *, corpus: str) -> _Rows:
    """A few positions, each with the move `played`, an `other`, and the network's `favourite`."""
    training = network.trained.task
    return (
        yield from _rows(_task(study, draw_examples, corpus, _EXAMPLES_AMONG, network=training))
    )


def searches(
    study: Workspace, network: TrainedModel, *, corpus: str, positions: int, depth: int
) -> _Rows:
    """One row per position and set of features: the nodes of alpha-beta and of MTD(f)."""
    task = _task(study, count_nodes, corpus, positions, network=network.trained.task, depth=depth)
    return (yield from _rows(task))


def sunfish_nodes(study: Workspace, sunfish: TrainedModel, *, corpus: str, positions: int) -> _Rows:
    """One row per position: the nodes that Sunfish really takes."""
    task = _task(study, count_sunfish_nodes, corpus, positions, sunfish=sunfish.player())
    return (yield from _rows(task))


def speeds(
    study: Workspace,
    *,
    main: Sequence[TrainedModel],
    small: Sequence[TrainedModel],
    corpus: str,
    positions: int,
) -> _Rows:
    """One row per seed: the nodes a second of the `main` network and of the `small` one."""
    tasks = {}
    for one, other in zip(main, small, strict=True):
        both = {"main": one.trained.task, "small": other.trained.task}
        tasks[one.seed] = _task(study, time_networks, corpus, positions, nodes=one.nodes, **both)
    yield list(tasks.values())
    return [{"seed": seed, **task.result()} for seed, task in tasks.items()]


def _task(
    study: Workspace, function: Callable[..., Any], corpus: str, positions: int, **arguments: Any
) -> Task:
    sample = Sample(part="validation", held_out=study.params.scoring.held_out, positions=positions)
    games = open_corpus(study, corpus)
    return Task(study.store, function, {"games": games, "sample": sample, **arguments})


def _rows(task: Task) -> _Rows:
    yield [task]
    return list(task.result())
