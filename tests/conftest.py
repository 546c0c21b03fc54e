import gc
import os
import signal
from pathlib import Path
from random import Random

import chess
import pytest
from hypothesis import settings

from chesseval.runs.garbage import collect_rarely

pytest_plugins = ["processes"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
collect_rarely()
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Tests run on every core already.
# A shell's background job ignores interrupts, and so would each process that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)

LONGEST = ("test_pipeline.py", "test_behaviours.py", "test_interruptions.py", "test_manual.py")
SHORTEST = ("cli", "data", "rules", "runs")


def pytest_collection_modifyitems(items):
    """Long files come first and folders of short ones last, so that no core waits at the end."""
    items.sort(key=lambda item: (item.path.name not in LONGEST, item.path.parent.name in SHORTEST))


def pytest_collection_finish():
    gc.freeze()  # Each training begins with a collection, which need not search the modules.


@pytest.fixture(scope="session", autouse=True)
def _without_waiting_for_the_disk():
    """No test cuts the power. The processes that tests start still wait."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", os.fstat)
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real games and public suites beside the checkout, which users lack."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "suites").is_dir():
        pytest.skip("needs real games and public suites in ../shared")
    return folder


@pytest.fixture(scope="session")
def stockfish():
    from chesseval.arena.stockfish import find_stockfish

    return find_stockfish()


@pytest.fixture(scope="session")
def synthetic_games(tmp_path_factory):
    """A game store of the embedded corpus's first 400 games."""
    from chesseval import load_games

    return load_games("synthetic", store=tmp_path_factory.mktemp("games") / "store", max_games=400)


@pytest.fixture(scope="session")
def games():
    """Boards after random moves, from the opening to the ending, none of them finished."""
    random, boards = Random(0), []
    while len(boards) < 60:
        board = chess.Board()
        while len(board.move_stack) < 3 * len(boards) and not board.is_game_over():
            board.push(random.choice(list(board.legal_moves)))
        if not board.is_game_over():
            boards.append(board)
    return boards
