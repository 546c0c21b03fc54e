import io
from pathlib import Path
from types import SimpleNamespace

import chess
import pytest

from chesseval.data.reader import read_games
from chesseval.rules.notation import move_to_uci


def _uci(moves):
    return " ".join(map(move_to_uci, moves.tolist()))


def _read(text, **options):
    data = text if isinstance(text, bytes) else text.encode()
    reading = SimpleNamespace(games=[], fens=[], evals=[], skipped=[])
    for batch, line in read_games("games.pgn", io.BytesIO(data), **options):
        faults = batch.faults_or_no_result()
        reading.skipped += batch.describe(faults, line)
        fields = batch.games[["first_ply", "plies", "result"]].tolist()
        for index, (first, plies, result) in enumerate(fields):
            if not faults[index]:
                reading.games.append((_uci(batch.moves[first : first + plies]), result))
                reading.fens.append(batch.fens.get(index, chess.STARTING_FEN))
                reading.evals += batch.evals[first : first + plies].tolist()
    return reading


@pytest.fixture(scope="session")
def read():
    """Reads text into its usable `games` as (UCI moves, result), `fens`, `evals` and `skipped`."""
    return _read


@pytest.fixture(scope="session")
def written():
    """A folder of small files, each in the manner of some program."""
    return Path(__file__).parent / "as_programs_write"


@pytest.fixture(scope="session")
def games_in():
    """The games of a store, as (UCI moves, result)."""

    def games(store):
        fields = store.games[["first_ply", "plies", "result"]].tolist()
        return [(_uci(store.moves[first : first + n]), result) for first, n, result in fields]

    return games


@pytest.fixture(scope="session")
def distinct_games():
    """400 different games of two plies, each as the text of a PGN file."""
    board, texts = chess.Board(), []
    for first in list(board.legal_moves):
        board.push(first)
        texts += [f'[Event "?"]\n\n1. {first} {reply} 1-0\n\n' for reply in board.legal_moves]
        board.pop()
    return texts
