"""The study's puzzles, which the `comparison` section of params.yaml chooses for every chapter."""

import glob
from pathlib import Path
from typing import Any

from chesseval.errors import ChessevalError
from chesseval.runs.tasks import Task, run_tasks
from chesseval.studies.comparison.puzzles import (
    Drawn,
    PuzzleFile,
    corpus_puzzles,
    lichess_puzzles,
)
from chesseval.studies.comparison.settings import Comparison
from chesseval.study.corpora import open_corpus
from chesseval.study.corpus_sources import describe_source
from chesseval.study.workspace import Workspace


def draw_puzzles(study: Workspace, to_a_band: int | None = None) -> list[Drawn]:
    settings = _settings(study)
    arguments: dict[str, Any] = {"count": to_a_band or settings.puzzles_to_a_band}
    advice = ""
    if settings.puzzles == "corpus":
        arguments["games"] = open_corpus(study, settings.corpus)
        task = Task(study.store, corpus_puzzles, arguments)
    else:
        source = _puzzle_source(study)
        if source is None:
            raise ChessevalError(f"the Lichess puzzles are missing.{_how_to_get_puzzles(study)}")
        advice = "" if isinstance(source, Path) else _how_to_get_puzzles(study)
        identity = study.store.checksum(source) if isinstance(source, Path) else source
        arguments |= {"file": PuzzleFile(source, identity), "edges": settings.puzzle_bands}
        task = Task(study.store, lichess_puzzles, arguments)
    try:
        with study.executor() as executor:
            run_tasks(executor, [task], label="Drawing puzzles")
    except ChessevalError as error:
        raise ChessevalError(f"{error}{advice}") from error
    return list(task.result())


def identity_of_puzzles(study: Workspace) -> dict[str, str | None] | None:
    source = None if _settings(study).puzzles == "corpus" else _puzzle_source(study)
    return describe_source(study, source) if source else None


def _puzzle_source(study: Workspace) -> Path | str | None:
    settings = _settings(study)
    for pattern in settings.puzzle_paths:
        for name in sorted(glob.glob(pattern, root_dir=study.corpus_folder)):  # noqa: PTH207
            if (path := study.corpus_folder / name).is_file():
                return path
    return settings.puzzle_url


def _how_to_get_puzzles(study: Workspace) -> str:
    patterns = " or ".join(_settings(study).puzzle_paths) or "comparison's puzzle_paths"
    return (
        "\nGet the puzzle database from https://database.lichess.org/#puzzles, and put it in "
        f"{study.params.machine.corpus_folder}/ under a name that matches {patterns}."
    )


def _settings(study: Workspace) -> Comparison:
    settings: Comparison = study.params.companion_settings(study.profile, "comparison")
    return settings
