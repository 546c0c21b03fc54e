"""Timings and puzzles, for `Study.measure` and `Study.compute`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from chesseval.arena.contract import Limit
from chesseval.arena.stockfish_player import StockfishPlayer
from chesseval.arena.uci_player import UciPlayer
from chesseval.errors import ChessevalError
from chesseval.runs.steps import Steps
from chesseval.runs.tasks import Task
from chesseval.studies.comparison.drawing import draw_puzzles
from chesseval.studies.comparison.puzzles import Drawn
from chesseval.studies.comparison.solving import solve_puzzles
from chesseval.studies.comparison.timing import time_player, timing_positions
from chesseval.study.corpora import open_corpus
from chesseval.study.trained import TrainedModel
from chesseval.study.workspace import Workspace


def timings(
    study: Workspace, network: TrainedModel, *, corpus: str, positions: int, seconds: float
) -> Steps[pd.DataFrame]:
    """One row per position: the `seconds` that a move took at `timed_nodes`.

    `nodes`, the same in every row, is the limit at which the mean move takes the given time.
    """
    player = network.player(Limit(nodes=1))
    if isinstance(player, StockfishPlayer | UciPlayer):
        raise ChessevalError(f"{network.variant} runs in a process of its own, and cannot be timed")
    timed = timing_positions(open_corpus(study, corpus), positions)
    arguments = {"player": player, "positions": timed, "seconds": seconds}
    yield [task := Task(study.store, time_player, arguments)]
    table = pd.DataFrame(task.result()).rename(columns={"times": "seconds"})
    return table.assign(search=getattr(player, "search", None))


def puzzle_bands(study: Workspace, *, to_a_band: int | None = None) -> pd.DataFrame:
    """How many `puzzles` each `band` has. Ask before training, since they may be missing."""
    bands = pd.DataFrame(draw_puzzles(study, to_a_band)).groupby("band", sort=False)
    return bands.size().reset_index(name="puzzles")


def puzzles_solved(
    study: Workspace, network: TrainedModel, *, to_a_band: int | None = None
) -> Steps[pd.DataFrame]:
    """One row per `band`: how many of its `puzzles` are `solved`."""
    puzzles = draw_puzzles(study, to_a_band)
    yield [task := _solving(study, network, puzzles)]
    bands = pd.DataFrame(puzzles).assign(solved=task.result()).groupby("band", sort=False)
    return bands["solved"].agg(puzzles="size", solved="sum").reset_index()


def puzzle_solvers(study: Workspace, *, players: Sequence[TrainedModel]) -> Steps[pd.DataFrame]:
    """One row per puzzle, with the number of its `solvers`."""
    puzzles = draw_puzzles(study)
    yield (tasks := [_solving(study, each, puzzles) for each in players])
    table = pd.DataFrame(puzzles).assign(solvers=np.sum([task.result() for task in tasks], axis=0))
    return table.assign(solution=table["solution"].str.join(" "))


def _solving(study: Workspace, network: TrainedModel, puzzles: Sequence[Drawn]) -> Task:
    asked = [(puzzle["fen"], puzzle["solution"]) for puzzle in puzzles]
    return Task(study.store, solve_puzzles, {"player": network.player(), "puzzles": asked})
