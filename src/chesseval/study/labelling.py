"""Games with Stockfish's labels, made batch by batch so that a killed run loses little."""

import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chesseval.arena.labelling import (
    GAMES_TO_A_UNIT,
    LABELS,
    POSITIONS_TO_A_UNIT,
    Labels,
    label_games,
    label_positions,
)
from chesseval.arena.stockfish import Stockfish
from chesseval.data.ingest import ingest
from chesseval.data.relabel import set_up_rows, with_evals
from chesseval.data.selection import Selection
from chesseval.data.store import MANIFEST, GameStore
from chesseval.data.store_writer import copy_store, require_room_for_store
from chesseval.errors import ChessevalError
from chesseval.runs import executors
from chesseval.runs.files import partial_path
from chesseval.runs.store import RunStore
from chesseval.runs.tasks import Task, run_tasks
from chesseval.study.stored_corpus import stored_corpus
from chesseval.study.workspace import Workspace

_UNFINISHED = ".unfinished-labels"


def labelled(study: Workspace, games: GameStore, labels: Labels) -> GameStore:
    """A corpus of a study. Its set-up positions are labelled only if it has no moves."""
    work = _Labelling(study.store, games, study.stockfish, labels, not games.summary["plies"])
    spec = {"labelled": [task.unit for task in work.of_moves + work.of_positions]}

    def label(out: Path) -> None:
        with study.executor() as executor:
            work.run(executor)
        work.write(out)

    return stored_corpus(study.store, spec, label)


def label_sources(
    sources: Sequence[str | Path],
    out: Path,
    selection: Selection,
    labels: Labels,
    stockfish: Stockfish,
    workers: int | None = None,
) -> GameStore:
    """Reads any games or positions into a labelled store at `out`, replacing it only at the end.

    Finished batches wait in a hidden folder there, for the same call to go on from.
    """
    require_room_for_store(out)
    stored, batches = _store_among(sources, out, selection), out / _UNFINISHED
    made = [folder for folder in (batches, out, *out.parents) if not folder.exists()]
    try:
        with (
            executors.open_executor(workers=workers) as executor,
            partial_path(batches) as scratch,
        ):
            games = stored or ingest(
                sources, scratch / "read", selection, workers=workers, needs_labels=False
            )
            work = _Labelling(RunStore(batches), games, stockfish, labels, includes_set_up=True)
            work.run(executor)
            work.write(scratch / "labelled")
            copy_store(scratch / "labelled", out)
    except BaseException:
        with suppress(OSError):  # Finished batches stay.
            for folder in made:
                folder.rmdir()
        raise
    shutil.rmtree(batches)
    return GameStore.open(out)


def _store_among(
    sources: Sequence[str | Path], out: Path, selection: Selection
) -> GameStore | None:
    if not any(Path(source, MANIFEST).is_file() for source in sources):
        return None
    if len(sources) > 1 or selection != Selection():
        raise ChessevalError("a game store is labelled whole: give no other source or selection")
    if out.exists() and out.samefile(sources[0]):
        raise ChessevalError(f"writing to {out} would overwrite the input: choose another name")
    return GameStore.open(sources[0])


@dataclass(frozen=True)
class _Labelling:
    """Any evaluations that the games had are replaced."""

    store: RunStore
    games: GameStore
    stockfish: Stockfish
    labels: Labels
    includes_set_up: bool

    @cached_property
    def of_moves(self) -> list[Task]:
        count = len(self.games) if self.games.summary["plies"] else 0
        return self._tasks(label_games, range(0, count, GAMES_TO_A_UNIT))

    @cached_property
    def of_positions(self) -> list[Task]:
        count = len(set_up_rows(self.games)) if self.includes_set_up else 0
        return self._tasks(label_positions, range(0, count, POSITIONS_TO_A_UNIT))

    def run(self, executor: Executor) -> None:
        run_tasks(executor, self.of_moves + self.of_positions, label="Labelling, in batches")

    def write(self, out: Path) -> None:
        how = {"stockfish": self.stockfish.version, **self.labels.model_dump()}
        with_evals(self.games, _joined(self.of_moves), out, how, _joined(self.of_positions))

    def _tasks(self, function: Callable[..., None], starts: range) -> list[Task]:
        shared = {"games": self.games, "stockfish": self.stockfish, "labels": self.labels}
        return [Task(self.store, function, shared | {"start": start}) for start in starts]


def _joined(tasks: list[Task]) -> NDArray[np.int16]:
    return np.concatenate([np.empty(0, np.int16), *(np.load(t.folder / LABELS) for t in tasks)])
