"""What a profile will cost on this machine, from a moment of each kind of its work."""

import time
from collections.abc import Callable, Hashable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

import numpy as np

from chesseval.arena.contract import Opening
from chesseval.data.positions import Positions
from chesseval.runs.executors import run_all
from chesseval.runs.pool import available_cores
from chesseval.runs.tasks import Task
from chesseval.study.classifiers import (
    has_games,
    models_of,
    sufficient_receipt,
    training_of,
    with_ancestors,
)
from chesseval.study.experiments import Experiment
from chesseval.study.opponents import opponents_at_share, placement_games, uncalibrated
from chesseval.study.training_task import training_examples
from chesseval.study.workspace import Workspace

# What the speeds are multiplied by. All three are round figures from runs of the study.
_MOVES_A_SIDE = 60
_REFEREE_SECONDS_A_MOVE = 0.0004
_BYTES_A_GAME = 10_000  # Two small files and a folder to a pair, and the reports' copies.

_MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/2pp4/2PP4/1PN1PN2/PB2BPPP/R2Q1RK1 b - - 0 9"
_PROBE_SECONDS = 0.5


@dataclass(frozen=True)
class Estimate:
    """Finished trainings are left out, and so are the games of a network that has played all.

    Other games are counted as if none had been played.
    """

    trainings: int
    training_seconds: float  # of one core, as is the next
    games: int
    game_seconds: float
    workers: int
    disk_bytes: int

    @property
    def seconds(self) -> float:
        return self.training_seconds / min(self.workers, self.trainings or 1) + (
            self.game_seconds / self.workers
        )


@dataclass(frozen=True)
class _Speeds:
    setup_seconds: float
    learning: float  # positions a second, as is the next
    predicting: float
    searching: float  # nodes a second
    weight_bytes: int


def estimate(study: Workspace, experiment: Experiment | None = None) -> Estimate:
    """Of chapters 2 to 5, or else of the experiment."""
    scale, variants = study.scale, experiment.recipes if experiment else study.variants()
    seeds, each_plays = (experiment.seeds, experiment.games) if experiment else (None, scale.games)
    limits = {
        name: [scale.nodes] if experiment else variant.node_limits(scale.nodes)
        for name, variant in variants.items()
    }

    def is_finished(name: str, task: Task) -> bool:
        if task.folder.exists():
            return has_games(study, models_of(study, task), limits[name], each_plays)
        receipt = sufficient_receipt(study, name, variants[name], task)
        if not receipt or each_plays <= scale.games:
            return bool(receipt)
        return has_games(study, receipt.models(task.folder), limits[name], each_plays)

    tasks = {
        (name, seed): task
        for name, variant in variants.items()
        for seed in range(1, (seeds or study.seeds_of(name)) + 1)
        if not is_finished(name, task := training_of(study, name, variant, seed))
    }
    needed = [each for task in tasks.values() for each in with_ancestors(task)]
    shapes = {_shape(task): task for task in needed}
    with study.executor() as executor:
        probe = partial(_probe, nodes=min(scale.nodes, 20_000))
        measured = run_all(executor, probe, shapes.values(), label="Measuring")
    speeds = dict(zip(shapes, measured, strict=True))

    missing = {task.unit.key: task for task in needed if not study.store.find(task.unit)}
    training_seconds, disk = 0.0, 0
    for task in missing.values():
        speed, given = speeds[_shape(task)], task.arguments
        epoch = len(Positions(*given["training"])) / speed.learning
        validated = len(Positions(*given["validation"]))
        epoch += min(validated, given["recipe"].curve_positions or validated) / speed.predicting
        training_seconds += speed.setup_seconds + given["recipe"].epochs * epoch
        disk += 2 * speed.weight_bytes

    # Seconds for a move of each side, with how many games are played at that pace.
    stockfish = _stockfish_speed(study)
    # A reference player is taken to think as long as the opponent that it places.
    placed = uncalibrated(study, study.stockfish.version)
    paces = [(2 * rung.nodes / stockfish, placement_games(study)) for rung in placed]
    for (name, _), task in tasks.items():
        searching = speeds[_shape(task)].searching
        for nodes in limits[name]:
            opponent = fmean(rung.nodes for rung in opponents_at_share(study, nodes))
            paces.append((nodes / searching + opponent / stockfish, each_plays))
    games = sum(count for _, count in paces)
    return Estimate(
        trainings=len(missing),
        training_seconds=training_seconds,
        games=games,
        game_seconds=sum(_MOVES_A_SIDE * (pace + _REFEREE_SECONDS_A_MOVE) * n for pace, n in paces),
        workers=study.params.machine.workers or available_cores(),
        disk_bytes=disk + games * _BYTES_A_GAME,
    )


def _shape(task: Task) -> Hashable:
    """What decides the speeds of a training's network."""
    variant = task.arguments["recipe"]
    return variant.architecture, variant.batch_size


def _probe(task: Task, nodes: int) -> _Speeds:
    from chesseval.engine.alphabeta import AlphaBeta
    from chesseval.inference.interpreter import CompiledEvaluator
    from chesseval.networks.fallback import keras_fallback
    from chesseval.networks.fitting import Steps
    from chesseval.networks.learner import Learner
    from chesseval.networks.plugins import find_plugins_in

    find_plugins_in(task.arguments["root"])
    recipe, (games, sample) = task.arguments["recipe"], task.arguments["training"]
    few = training_examples(recipe, games, replace(sample, positions=4 * recipe.batch_size))
    blocks = list(few.blocks(recipe, np.random.default_rng(0)))

    began = time.perf_counter()
    learner = Learner(recipe, seed=0, label=task.arguments["label"])
    steps = Steps(learner.problem(few))
    steps.learn(blocks)
    learner.predict(few)
    network = learner.export({})
    setup_seconds = time.perf_counter() - began

    evaluator = keras_fallback(network) if network.needs_keras else CompiledEvaluator(network, "")
    engine = AlphaBeta(evaluator)
    engine.search(_MIDDLEGAME, nodes=1)
    return _Speeds(
        setup_seconds=setup_seconds,
        learning=len(few) * _calls_a_second(lambda: steps.learn(blocks)),
        predicting=len(few) * _calls_a_second(lambda: learner.predict(few)),
        searching=nodes * _calls_a_second(lambda: engine.search(_MIDDLEGAME, nodes=nodes)),
        weight_bytes=4 * learner.model.count_params(),
    )


def _stockfish_speed(study: Workspace) -> float:
    nodes = 50_000
    with closing(study.stockfish.start()) as pipe:
        return nodes * _calls_a_second(lambda: pipe.analyse(Opening(_MIDDLEGAME), nodes))


def _calls_a_second(call: Callable[[], object]) -> float:
    began, calls = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < _PROBE_SECONDS:
        call()
        calls += 1
    return calls / spent
