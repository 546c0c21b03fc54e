"""A corpus with Stockfish's labels, made unit by unit so that a killed run loses little."""

import numpy as np

from chesseval.arena.labelling import GAMES_TO_A_UNIT, LABELS, Labels, label_games
from chesseval.data.relabel import with_evals
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.runs.tasks import Task, run_tasks
from chesseval.runs.units import Unit
from chesseval.study.workspace import Workspace


def labelled(study: Workspace, games: GameStore, labels: Labels) -> GameStore:
    """Any evaluations that the games had are replaced."""
    if not games.summary["plies"]:
        raise ChessevalError("labels belong to moves, and this corpus has only set-up positions")
    shared = {"games": games, "stockfish": study.stockfish, "labels": labels}
    tasks = [
        Task(study.store, label_games, shared | {"start": start})
        for start in range(0, len(games), GAMES_TO_A_UNIT)
    ]
    unit = Unit("corpus", {"labelled": [task.unit for task in tasks]})
    if not study.store.find(unit):
        with study.executor() as executor:
            run_tasks(executor, tasks, label=f"Labelling, by {GAMES_TO_A_UNIT:,} games")
        evals = np.concatenate([np.load(task.folder / LABELS) for task in tasks])
        how = {"stockfish": study.stockfish.version, **labels.model_dump()}
        with study.store.write(unit) as folder:
            with_evals(games, evals, folder / "games", how)
    return GameStore.open(study.store.folder(unit) / "games")
