"""From a corpus's name in params.yaml to its games, read once and kept in the run store."""

from collections.abc import Iterable
from pathlib import Path

from chesseval.data.ingest import ingest
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.runs.behaviours import behaviour_of
from chesseval.study.corpus_sources import describe_source, how_to_get, sources_of
from chesseval.study.labelling import labelled
from chesseval.study.mistakes import require_one_of
from chesseval.study.playing_on import played_on
from chesseval.study.sections import sections
from chesseval.study.stored_corpus import stored_corpus
from chesseval.study.workspace import Workspace


def corpora_in_use(study: Workspace) -> dict[str, GameStore]:
    return {name: open_corpus(study, name) for name in chapters_corpora(study)}


def chapters_corpora(study: Workspace) -> list[str]:
    """The profile's main corpus first, then any other that a selected variant learns from."""
    names = [study.scale.corpus, *map(study.corpus_name, study.variants().values())]
    return list(dict.fromkeys(names))


def corpora_to_label(study: Workspace) -> list[str]:
    """Those that the profile uses, in any chapter, and that ask for Stockfish's labels."""
    names = chapters_corpora(study) + companions_corpora(study, sections())
    return [name for name in dict.fromkeys(names) if study.params.corpora[name].labels]


def companions_corpora(study: Workspace, names: Iterable[str]) -> list[str]:
    """The corpora that those sections of params.yaml name, if the profile runs them."""
    return [
        name for each in filter(study.runs, names) for _, name in study.settings(each).corpora()
    ]


def open_corpus(study: Workspace, name: str) -> GameStore:
    if name not in study.opened_corpora:
        require_one_of("corpus", name, study.params.corpora)
        games, corpus = read_corpus(study, name), study.params.corpora[name]
        if corpus.played_on:
            games = played_on(study, games, corpus.played_on)
        if corpus.labels:
            games = labelled(study, games, corpus.labels)
        study.opened_corpora[name] = games
    return study.opened_corpora[name]


def read_corpus(study: Workspace, name: str) -> GameStore:
    """As its files have it: not played on, and without any labels that it asks for."""
    corpus, sources = study.params.corpora[name], sources_of(study, name)
    if not sources:
        raise ChessevalError(f"the corpus {name} is missing. {how_to_get(study, name)}")
    spec = {
        "sources": [describe_source(study, source) for source in sources],
        "selection": corpus.selection.model_dump(mode="json"),
        "code": behaviour_of(ingest.__module__),
    }

    def read(out: Path) -> None:
        try:
            ingest(sources, out, corpus.selection, downloads=study.store.root / "downloads")
        except ChessevalError as error:
            is_local = all(isinstance(source, Path) for source in sources)
            advice = "" if is_local else f"\n{how_to_get(study, name)}"
            raise ChessevalError(f"corpus {name}: {error}{advice}") from error

    return stored_corpus(study.store, spec, read)
