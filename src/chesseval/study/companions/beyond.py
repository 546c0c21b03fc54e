"""The last chapter's experiments, with the champion as their final step."""

from collections.abc import Iterator
from concurrent.futures import Executor

import pandas as pd

from chesseval.arena.contract import Limit
from chesseval.arena.player import Player
from chesseval.runs.tasks import Task, run_tasks
from chesseval.studies.beyond.settings import CHAMPION, MAIN
from chesseval.studies.comparison.timing import time_player, timing_positions
from chesseval.study.companions import recipes
from chesseval.study.companions.puzzles import draw_puzzles
from chesseval.study.companions.recipes import ALPHA_BETA, MCTS, Seat, Trainings, settings_of
from chesseval.study.corpora import open_corpus
from chesseval.study.study import Study

NAME = "beyond"
_TIMED_POSITIONS = 12


def run(study: Study, champion: recipes.Records) -> recipes.Records:
    """Does whatever work the store lacks, and writes the records beside the chapter's report."""
    with study.executor() as executor:
        puzzles = draw_puzzles(study, executor)  # First, since they may be missing.
        names = [name for name in settings_of(study).resolved if name != CHAMPION]
        trainings = recipes.train(study, executor, names)
        tables = recipes.describe(study, executor, trainings, puzzles)
        seats = list(_experiments(study, executor, trainings))
        tables["ratings"] = recipes.rate(study, executor, trainings, seats)
    for name in tables.keys() - {"setup"}:
        tables[name] = pd.concat([tables[name], getattr(champion, name)]).drop_duplicates()
    folder = study.reports / NAME / "records"
    recipes.Records(**tables).write(folder)
    return recipes.Records.read(folder)


def _experiments(
    study: Study, executor: Executor, trainings: Trainings
) -> Iterator[tuple[str, Seat]]:
    settings, compared = settings_of(study), []
    for seat in (recipes.final_seat(study, *key) for key in trainings):
        yield "variants", seat
        if seat.variant in (settings.cheap, settings.costly):
            compared.append(seat)
            for factor in dict.fromkeys(settings.node_factors):
                yield "nodes", seat._replace(nodes=max(round(factor * seat.nodes), 1))
        if seat.variant == settings.resolved[CHAMPION].like:
            yield from (("search", seat._replace(search=each)) for each in (ALPHA_BETA, MCTS))
        if seat.variant == settings.cheap:
            yield from (("epochs", each) for each in seat.after_each_epoch())
    for seat, nodes in zip(compared, _in_time(study, executor, trainings, compared), strict=True):
        yield "time", seat._replace(nodes=nodes)


def _in_time(
    study: Study, executor: Executor, trainings: Trainings, seats: list[Seat]
) -> list[int]:
    settings, tasks = settings_of(study), []
    positions = timing_positions(open_corpus(study, settings.games[MAIN][0]), _TIMED_POSITIONS)
    for seat in seats:
        player = Player(seat.network(trainings), limit=Limit(nodes=1))
        arguments = {"player": player, "positions": positions, "seconds": settings.seconds}
        tasks.append(Task(study.store, time_player, arguments))
    run_tasks(executor, tasks, label="Timing")
    return [task.result()["nodes"] for task in tasks]
