"""The same trainings and games on two workers and on one."""

import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

from chesseval.arena.contract import Limit
from chesseval.arena.ladder import Arena, play_ladder
from chesseval.arena.openings import EMBEDDED_CORPUS, embedded_openings
from chesseval.arena.player import Player
from chesseval.arena.rungs import Rung
from chesseval.arena.stockfish import find_stockfish
from chesseval.bench.comparison import Comparison
from chesseval.data.ingest import ingest
from chesseval.data.positions import Sample
from chesseval.errors import ChessevalError
from chesseval.networks.recipe import Recipe
from chesseval.runs.executors import open_executor
from chesseval.runs.pool import available_cores
from chesseval.runs.store import RunStore
from chesseval.runs.tasks import run_tasks
from chesseval.study.training_task import training_task

_Work = Callable[[Executor, RunStore, int], object]


def measure(*, trainings: int = 10, games: int = 80, nodes: int = 5000) -> list[Comparison]:
    """Workers are timed once they have started, as over a long run."""
    if available_cores() < 2:
        raise ChessevalError("scaling needs two cores")
    stockfish = find_stockfish()
    openings = embedded_openings(stockfish, games // 2, seed=0)

    def play(executor: Executor, store: RunStore, count: int) -> None:
        entrants = {"material": Player("material", limit=Limit(nodes=nodes))}
        arena = Arena(stockfish, openings, store, executor, seed=0)
        play_ladder(arena, entrants, {Rung(level=1800, nodes=nodes): 0}, count)

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        corpus = ingest([EMBEDDED_CORPUS], folder / "games")
        task = partial(
            training_task,
            recipe=Recipe(epochs=1),
            training=(corpus, Sample(part="training", positions=30_000)),
            validation=(corpus, Sample(part="validation", positions=2000)),
            root=folder,
            label="baseline",
        )

        def train(executor: Executor, store: RunStore, count: int) -> None:
            run_tasks(executor, [task(store, seed=seed) for seed in range(count)], label="Training")

        return [_compare("trainings", train, trainings, 2), _compare("games", play, games, 8)]


def _compare(what: str, work: _Work, count: int, warm_up: int) -> Comparison:
    rates = []
    for workers in (2, 1):
        with tempfile.TemporaryDirectory() as scratch, open_executor(workers=workers) as executor:
            work(executor, RunStore(Path(scratch, "warm-up")), warm_up)
            began = time.perf_counter()
            work(executor, RunStore(Path(scratch, "timed")), count)
            rates.append(60 * count / (time.perf_counter() - began))
    return Comparison(
        what=f"{what.capitalize()} on two workers",
        unit=f"{what}/min",
        ours=rates[0],
        peer="one worker",
        theirs=rates[1],
    )
