"""`chesseval compile`"""

import operator
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import click
import numpy as np

if TYPE_CHECKING:
    from chesseval.data.positions import Sample
    from chesseval.data.store import GameStore


@click.command()
def command() -> None:
    """Compile reading, training and the searches now, so that no later command waits."""
    from chesseval.networks.cpu.compiling import compile_stages
    from chesseval.runs.executors import open_executor, run_all

    parts = [_search, _read, compile_stages, _search_otherwise]
    with open_executor() as executor:
        run_all(executor, operator.call, parts, label="Compiling")


def _search() -> None:
    from chesseval.engine.alphabeta import AlphaBeta
    from chesseval.inference.loading import load_evaluator
    from chesseval.rules.movegen import list_legal_moves
    from chesseval.rules.notation import START_FEN, board_from_fen

    evaluator = load_evaluator("dense_64")
    AlphaBeta(evaluator).search(START_FEN, ["e2e4"], nodes=10)
    evaluator.probabilities(np.array([board_from_fen(START_FEN)]))
    list_legal_moves(board_from_fen(START_FEN))


def _search_otherwise() -> None:
    from chesseval.engine.mcts import Mcts
    from chesseval.engine.selective.deepening import Selective
    from chesseval.inference.loading import load_evaluator
    from chesseval.rules.notation import START_FEN

    for kind in Mcts, Selective:
        kind(load_evaluator("material")).search(START_FEN, nodes=10)


def _read() -> None:
    from chesseval.data.ingest import ingest
    from chesseval.data.positions import Sample
    from chesseval.networks.examples import gather
    from chesseval.networks.recipe import Recipe

    with tempfile.TemporaryDirectory() as scratch:
        game = Path(scratch, "game.pgn")
        game.write_text("1. e4 {[%eval 0]} e5 {[%eval 0]} 2. d4 {[%eval 0]} 1-0")
        games = ingest([game], Path(scratch, "games"), workers=1)
        sample, recipe = Sample(part="training", held_out=0), Recipe(quiet=True)
        list(gather([games], sample, recipe).blocks(recipe, np.random.default_rng(0)))
        _companions(games, sample)


def _companions(games: "GameStore", sample: "Sample") -> None:
    from chesseval.studies.alphavile.examples import Examples
    from chesseval.studies.regression.labels import labelled
    from chesseval.studies.texel.evaluator import TexelEvaluator
    from chesseval.studies.texel.features import inputs_of
    from chesseval.studies.texel.layout import FEATURES
    from chesseval.studies.texel.weights import Weights
    from chesseval.studies.triplets.choices import draw_triplets

    inputs_of(labelled(games, sample, 1).boards)
    TexelEvaluator(Weights(np.zeros((FEATURES, 2), np.float32), np.zeros(0, np.float32)))
    Examples(games, sample).batch(slice(1), "v1")
    draw_triplets(games, sample, np.random.default_rng(0))
