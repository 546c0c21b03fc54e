"""Where a profile's games are played: its openings and its referee."""

from concurrent.futures import Executor

from chesseval.arena.contract import Opening
from chesseval.arena.ladder import Arena
from chesseval.arena.openings import book_openings, corpus_openings
from chesseval.arena.referee import Adjudication
from chesseval.errors import ChessevalError
from chesseval.study.corpora import open_corpus
from chesseval.study.opponents import placement_games, uncalibrated
from chesseval.study.workspace import Workspace


def open_arena(study: Workspace, executor: Executor, games: int) -> Arena:
    """With openings for that many games, and for placing the opponents."""
    settings = study.params.matches
    adjudication = Adjudication() if settings.adjudication else None
    if uncalibrated(study, study.stockfish.version):
        games = max(games, placement_games(study))
    if (count := games // 2) not in study.drawn_openings:
        study.drawn_openings[count] = _openings(study, count)
    openings = study.drawn_openings[count]
    return Arena(study.stockfish, openings, study.store, executor, settings.seed, adjudication)


def _openings(study: Workspace, count: int) -> list[Opening]:
    seed = study.params.matches.seed
    if study.book:
        return book_openings(study.book, count, seed=seed)
    games = open_corpus(study, study.scale.corpus)
    if count and not games.summary["plies"]:
        raise ChessevalError(f"profiles.{study.profile}.book: name one, as the corpus has no moves")
    return corpus_openings(games, study.stockfish, count, seed=seed)
