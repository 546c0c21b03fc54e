"""From a corpus's name in params.yaml to its games, read once and kept in the run store."""

import glob
from collections.abc import Iterable
from pathlib import Path

from chesseval.arena.openings import EMBEDDED_CORPUS
from chesseval.data.ingest import ingest
from chesseval.data.sources import find_sources
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.runs.fingerprint import code_fingerprint
from chesseval.runs.store import Unit
from chesseval.study.companions.schemas import COMPANIONS, corpora_named
from chesseval.study.labelling import labelled
from chesseval.study.study import Study


def corpora_in_use(study: Study) -> dict[str, GameStore]:
    """The profile's main corpus first, then any other that a selected variant learns from."""
    names = [study.scale.corpus, *map(study.corpus_name, study.variants().values())]
    return {name: open_corpus(study, name) for name in dict.fromkeys(names)}


def corpora_to_label(study: Study) -> list[str]:
    """Those that the profile uses, in any chapter, and that ask for Stockfish's labels."""
    names = [study.scale.corpus, *map(study.corpus_name, study.variants().values())]
    names += companions_corpora(study, COMPANIONS)
    return [name for name in dict.fromkeys(names) if study.params.corpora[name].labels]


def companions_corpora(study: Study, sections: Iterable[str]) -> list[str]:
    """The corpora that those sections of params.yaml name, if the profile runs them."""
    run = [each for each in sections if study.params.runs_companion(study.profile, each)]
    return [name for each in run for _, name in corpora_named(study.settings(each))]


def open_corpus(study: Study, name: str) -> GameStore:
    games, labels = read_corpus(study, name), study.params.corpora[name].labels
    return labelled(study, games, labels) if labels else games


def read_corpus(study: Study, name: str) -> GameStore:
    """Without any labels that it asks for."""
    corpus = study.params.corpora[name]
    files = [EMBEDDED_CORPUS] if corpus.embedded else _local_files(study, name)
    if not files and not corpus.urls:
        raise ChessevalError(f"the corpus {name} is missing. {_how_to_get(study, name)}")
    # Trainings are keyed by the games' digest, so reading a touched file again retrains nothing.
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    unit = Unit(
        "corpus",
        {
            "sources": stamps or corpus.urls,
            "selection": corpus.selection.model_dump(mode="json"),
            "code": code_fingerprint(ingest.__module__),
        },
    )
    if not study.store.find(unit):
        downloads = study.store.root / "downloads"
        with study.store.write(unit) as folder:
            try:
                ingest(
                    files or corpus.urls, folder / "games", corpus.selection, downloads=downloads
                )
            except ChessevalError as error:
                advice = "" if files else f"\n{_how_to_get(study, name)}"
                raise ChessevalError(f"corpus {name}: {error}{advice}") from error
    return GameStore.open(study.store.folder(unit) / "games")


def _local_files(study: Study, name: str) -> list[Path]:
    matches = []
    for pattern in study.params.corpora[name].paths:
        path = Path(pattern).expanduser()
        found = glob.glob(str(path), root_dir=study.corpus_folder, recursive=True)  # noqa: PTH207
        exact = study.corpus_folder / path
        matches += [exact] if exact.exists() else sorted(study.corpus_folder / f for f in found)
    return list(dict.fromkeys(map(Path, find_sources(matches)))) if matches else []


def _how_to_get(study: Study, name: str) -> str:
    corpus, folder = study.params.corpora[name], study.params.machine.corpus_folder
    origin = f" They can be had from {', '.join(corpus.urls)}." if corpus.urls else ""
    patterns = " or ".join(corpus.paths) or f"corpora.{name}.paths"
    return (
        f"Put files that match {patterns} in {folder}/, or set machine.corpus_folder in "
        f"params.yaml to the folder that has them.{origin}"
    )
