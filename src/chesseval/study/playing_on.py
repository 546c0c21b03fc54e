"""A corpus whose games a network finishes, batch by batch so that a killed run loses little."""

from pathlib import Path

from chesseval.arena.contract import Limit
from chesseval.arena.player import Player
from chesseval.arena.playing_on import GAMES_TO_A_UNIT, PLAYED, PlayedOn, play_on
from chesseval.data.ingest import ingest
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.runs.behaviours import behaviour_of
from chesseval.runs.tasks import Task, run_tasks
from chesseval.study.stored_corpus import stored_corpus
from chesseval.study.workspace import Workspace


def player_of(how: PlayedOn) -> Player:
    return Player(how.network, limit=Limit(nodes=how.nodes))


def played_on(study: Workspace, games: GameStore, how: PlayedOn) -> GameStore:
    shared = {"games": games, "player": player_of(how), "plies": how.after_plies}
    starts = range(0, len(games), GAMES_TO_A_UNIT)
    tasks = [Task(study.store, play_on, shared | {"start": start}) for start in starts]
    spec = {"played_on": [task.unit for task in tasks], "code": behaviour_of(ingest.__module__)}

    def play(out: Path) -> None:
        with study.executor() as executor:
            run_tasks(executor, tasks, label="Playing on, in batches")
        if not (files := [task.folder / PLAYED for task in tasks if task.result()]):
            raise ChessevalError(f"played_on: every game has ended after {how.after_plies} plies")
        ingest(files, out)

    return stored_corpus(study.store, spec, play)
