"""`chesseval compile`"""

import operator
import tempfile
from pathlib import Path

import click


@click.command()
def command() -> None:
    """Compile the reader, training and the searches now, so that no later command waits."""
    from chesseval.networks.cpu.compiling import compile_stages
    from chesseval.runs.executors import open_executor, run_all

    parts = [_search, _read, compile_stages, _search_a_tree]
    with open_executor() as executor:
        run_all(executor, operator.call, parts, label="Compiling")


def _search() -> None:
    from chesseval.engine.alphabeta import AlphaBeta
    from chesseval.inference.loading import load_evaluator
    from chesseval.rules.notation import START_FEN

    AlphaBeta(load_evaluator("dense_64")).search(START_FEN, ["e2e4"], nodes=10)


def _search_a_tree() -> None:
    from chesseval.engine.mcts import Mcts
    from chesseval.inference.loading import load_evaluator
    from chesseval.rules.notation import START_FEN

    Mcts(load_evaluator("material")).search(START_FEN, nodes=10)


def _read() -> None:
    from chesseval.data.ingest import ingest
    from chesseval.data.positions import Positions, Sample

    with tempfile.TemporaryDirectory() as scratch:
        game = Path(scratch, "game.pgn")
        game.write_text("1. e4 e5 1-0")
        games = ingest([game], Path(scratch, "games"), workers=1)
        Positions(games, Sample(part="training", held_out=0)).load()
