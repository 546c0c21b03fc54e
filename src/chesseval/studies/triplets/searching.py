"""What a search costs: in time for each network, and in nodes for each algorithm."""

import time
from pathlib import Path
from typing import Any

from chesseval.data.positions import Sample
from chesseval.data.store import GameStore
from chesseval.engine.alphabeta import AlphaBeta
from chesseval.engine.features import Features
from chesseval.engine.mtdf import Mtdf
from chesseval.inference.loading import load_evaluator
from chesseval.rules.notation import to_fen
from chesseval.studies.triplets.choices import find_choices
from chesseval.studies.triplets.sunfish import SunfishPlayer
from chesseval.studies.triplets.training import NETWORK

_FEATURES = {
    "plain": Features(
        principal_variation=False,
        null_move=False,
        late_move_reductions=False,
        exchange_pruning=False,
    ),
    "full": Features(),
}
_TIMINGS = 3


def count_nodes(
    _folder: Path, *, network: Path, games: GameStore, sample: Sample, depth: int
) -> list[dict[str, Any]]:
    """A row to a position and set of features, with both algorithms searching to one depth."""
    evaluator, fens, rows = load_evaluator(network / NETWORK), _fens(games, sample), []
    for name, features in _FEATURES.items():
        engines = [search(evaluator, features=features) for search in (AlphaBeta, Mtdf)]
        for position, fen in enumerate(fens):
            wide, narrow = (engine.search(fen, depth=depth) for engine in engines)
            nodes = {"alpha_beta_nodes": wide.nodes, "mtdf_nodes": narrow.nodes}
            same = {"same_score": wide.score == narrow.score, "same_move": wide.move == narrow.move}
            rows.append({"features": name, "position": position, **nodes, **same})
    return rows


def count_sunfish_nodes(
    _folder: Path, *, sunfish: SunfishPlayer, games: GameStore, sample: Sample
) -> list[dict[str, int]]:
    return [{"nodes": sunfish.nodes_searched(fen)} for fen in _fens(games, sample)]


def time_networks(
    _folder: Path, *, main: Path, small: Path, games: GameStore, sample: Sample, nodes: int
) -> dict[str, float]:
    """Nodes a second of CPU time. The two take turns, so that a busy machine slows both."""
    fens = _fens(games, sample)
    folders = {"main": main, "small": small}
    engines = {name: AlphaBeta(load_evaluator(at / NETWORK)) for name, at in folders.items()}
    fastest = dict.fromkeys(engines, 0.0)
    for _ in range(_TIMINGS):
        for name, engine in engines.items():
            began = time.thread_time()
            searched = sum(engine.search(fen, nodes=nodes).nodes for fen in fens)
            fastest[name] = max(fastest[name], searched / (time.thread_time() - began))
    return fastest


def _fens(games: GameStore, sample: Sample) -> list[str]:
    return [to_fen(board) for choices in find_choices(games, sample) for board in choices.boards]
