"""Goldens of our own players: their moves, scores and node counts, under exact evaluators."""

import threading
from dataclasses import replace
from random import Random
from unittest.mock import patch

import chess
import numpy as np

from chesseval.arena.contract import Limit, Seat, Turn
from chesseval.arena.player import Player
from chesseval.data.positions import Positions, Sample
from chesseval.inference.loading import load_evaluator
from chesseval.studies.alphavile.examples import Examples
from chesseval.studies.texel.evaluator import TexelEvaluator
from chesseval.studies.texel.layout import FEATURES, PHASE
from chesseval.studies.texel.weights import Weights
from goldens import networks
from goldens.recording import digest, sketch

_START = chess.STARTING_FEN
_POSITIONS = {
    "opening": (_START, "e2e4 c7c5 g1f3"),
    "tactics": ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1", ""),
    "promotions": ("n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1", ""),
    "en passant": ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", "g2g4"),
    "pawns alone": ("8/k7/3p4/p2P1p2/P2P1P2/8/8/K7 w - - 0 1", ""),
    "rook against king": ("8/8/8/3k4/8/8/8/R3K3 w - - 0 1", ""),
    "king against queen": ("8/8/8/8/2q5/5k2/p7/7K w - - 0 1", ""),
    "little material": ("8/8/3kn3/8/3P4/2B5/8/3K4 b - - 0 1", ""),
    "mates": ("r1b2k1r/ppp1bppp/8/1B1Q4/5q2/2P5/PPP2PPP/R3R1K1 w - - 1 1", ""),
    "is mated": ("r1bQ1k1r/ppp1bppp/8/1B6/5q2/2P5/PPP2PPP/R3R1K1 b - - 2 1", ""),
    "stalemate near": ("7k/7P/5K2/8/8/8/8/8 w - - 0 1", ""),
    "fifty moves near": ("8/8/4k3/8/2n5/8/3QK3/8 b - - 93 100", ""),
    "seen once": ("3r2k1/5ppp/8/8/8/8/5PPP/1N4K1 w - - 0 1", "g1f1 g8f8 f1g1 f8g8"),
    "seen twice": ("3r2k1/5ppp/8/8/8/8/5PPP/1N4K1 w - - 0 1", "g1f1 g8f8 f1g1 f8g8 " * 2),
}
_FEW = ("opening", "tactics")
_NODES_IN_THE_TIME = 200


class _WatchedSeat(Seat):
    """Notes what its engine is asked and what that finds. Time runs out at a count of nodes."""

    def engine(self, key, start):
        self._watched = super().engine(key, start)
        return self

    def new_game(self):
        self._watched.new_game()

    def search(self, fen, moves, *, seconds, **limits):
        stop = threading.Event()

        def look_at_the_clock(so_far):
            if so_far.nodes >= _NODES_IN_THE_TIME:
                stop.set()

        if seconds is not None:
            limits |= {"stop": stop, "progress": look_at_the_clock}
        self.seconds, self.found = seconds, self._watched.search(fen, moves, **limits)
        return self.found

    def ask(self, mover, fen, moves, clocks=None):
        board = chess.Board(fen)
        for move in moves:
            board.push_uci(move)
        move, score = mover(Turn(board, fen, moves, clocks or {}))
        found = self.found
        return f"{move} ({score}), depth {found.depth}, {found.nodes} nodes, {digest(found.pv)[:6]}"


def search(bench):
    from chesseval.networks.keras_evaluator import KerasEvaluator

    material = Player("material", limit=Limit(nodes=60_000))
    exact = {
        "dense": bench.scorer,
        "convolution": bench.saved(networks.exact_convolution()),
        "saturating": bench.saved(networks.exact_saturating()),
        "classifier": bench.classifier,
    }
    by_keras = {"Keras": bench.keras_scorer, "Keras classifier": bench.keras_classifier}
    found = {
        "material": _answers(material),
        "nodes to each depth": _nodes_to_each_depth(material),
        "few nodes": [_in_brief(replace(material, limit=Limit(nodes=n))) for n in (1, 40, 700)],
        "on the clock": _on_the_clock(material),
    }
    for name, path in exact.items():
        player = Player(path, limit=Limit(nodes=3000))
        scores = load_evaluator(path).scores(bench.boards)
        found[name] = _answers(player, _FEW) | {"all": _in_brief(player), "scores": digest(scores)}
    with networks.quietly_slow():
        for name, path in by_keras.items():
            found[name] = _answers(Player(path, limit=Limit(nodes=150)), _FEW)
    saturating = KerasEvaluator(networks.exact_saturating())
    found["Keras saturating"] = digest(saturating.scores(bench.boards))
    newer = networks.exact_on_the_whole_position() | {"branches": networks.exact_branches()}
    for name, network in newer.items():
        found[name] = digest(load_evaluator(bench.saved(network)).scores(bench.boards))
    found["probabilities"] = {
        name: sketch(load_evaluator(bench.saved(network)).probabilities(bench.boards))
        for name, network in networks.inexact_classifiers().items()
    }
    return found


def selective(bench):
    player = Player(bench.scorer, "selective", Limit(nodes=3000))
    material = Player("material", "selective", Limit(nodes=20_000))
    return {
        "material": _answers(material),
        "nodes to each depth": _nodes_to_each_depth(material),
        "few nodes": [_in_brief(replace(player, limit=Limit(nodes=n))) for n in (1, 40, 700)],
        "on the clock": _on_the_clock(material),
        "one game": _own_game(player),
        "classifier": _in_brief(Player(bench.classifier, "selective", Limit(nodes=3000))),
    }


def mcts(bench):
    player = Player("material", "MCTS", Limit(nodes=1500))
    return {
        "material": _answers(player),
        "few nodes": [_in_brief(replace(player, limit=Limit(nodes=n))) for n in (1, 40)],
        "on the clock": _on_the_clock(player),
        "dense": _in_brief(Player(bench.scorer, "MCTS", Limit(nodes=300))),
        "classifier": _answers(Player(bench.classifier, "MCTS", Limit(nodes=300)), _FEW),
    }


def mtdf(bench):
    player = Player("material", "MTD(f)", Limit(nodes=20_000))
    return {
        "material": _answers(player),
        "nodes to each depth": _nodes_to_each_depth(player),
        "few nodes": [_in_brief(replace(player, limit=Limit(nodes=n))) for n in (1, 40, 700)],
        "on the clock": _on_the_clock(player),
        "dense": _in_brief(Player(bench.scorer, "MTD(f)", Limit(nodes=3000))),
    }


def texel_player(bench):
    def exact(*shape):
        return (np.random.RandomState(1).randint(-8, 9, shape) / 64).astype(np.float32)

    boards, _ = Positions(bench.games, Sample(part="training", held_out=0)).load()
    models = {
        "tapered": Weights(exact(FEATURES, 2), exact(0)),
        "crelu": Weights(exact(PHASE, 3), 8 * exact(6)),
        "saturating": Weights(256 * exact(FEATURES, 2), exact(0)),
    }
    found = {}
    for name, weights in models.items():
        player = Player(bench.saved(weights), limit=Limit(nodes=2000))
        scores = digest(TexelEvaluator(weights).scores(boards))
        found[name] = _answers(player, _FEW) | {"all": _in_brief(player), "scores": scores}
    return found


def alphavile_player(bench):
    """No such network is exact, so its outputs are held apart from the search that they guide."""
    from chesseval.studies.alphavile.network import Network, load_network

    examples, found = Examples(bench.odd_games, Sample(part="training", held_out=0)), {}
    moves = np.tile(np.array([12 | 28 << 6, 62 | 45 << 6, 4 | 6 << 6, 0], np.uint16), (9, 1))
    for kind, path in bench.policy_values.items():
        guide, found[kind] = load_network(path).guide, []
        for rows in (slice(2), slice(9)):
            past = examples.last_moves[rows], examples.repetitions[rows]
            found[kind] += map(sketch, guide(examples.boards[rows], moves[rows], *past))

    v1, v2 = (bench.policy_values[kind] for kind in ("resnet", "vit"))
    with patch.object(Network, "predict", staticmethod(networks.exact_prediction)):
        player = Player(v2, limit=Limit(nodes=100))
        return found | {
            "search": _answers(player),
            "inputs v1, batches of 3": _in_brief(Player(v1, limit=Limit(nodes=30), batch_size=3)),
            "on the clock": _on_the_clock(player),
        }


def _answers(player, names=_POSITIONS):
    seat, found = _WatchedSeat(), {}
    for name in names:
        fen, moves = _POSITIONS[name]
        found[name] = seat.ask(player.new_game(seat, Random(0)), fen, moves.split())
    return found


def _in_brief(player):
    return digest(_answers(player))


def _own_game(player):
    seat, moves, found = _WatchedSeat(), [], []
    mover = player.new_game(seat, Random(0))
    for _ in range(12):
        found.append(seat.ask(mover, _START, moves))
        moves.append(seat.found.move)
    return found


def _nodes_to_each_depth(player):
    """Like Stockfish's bench, this moves with nearly any change in the order or the pruning."""
    seat, found = Seat(), {}
    player.new_game(seat, Random(0))
    engine = seat.engine(player, start=None)
    for name, (fen, moves) in _POSITIONS.items():
        depths = []
        engine.search(fen, moves.split(), depth=10, progress=depths.append)
        found[name] = [each.nodes for each in depths]
    return found


def _on_the_clock(player):
    """Moves of one game, between which tables are kept, and then the first again in a new game."""
    player, seat = replace(player, limit=Limit(seconds=60, increment=1)), _WatchedSeat()
    found, line = [], ["e2e4", "e7e5", "g1f3", "b8c6"]
    for plies, clock in [(0, (60, 1)), (1, (10, 0)), (2, (0.5, 2)), (4, (300, 5)), (0, (3, 0.1))]:
        if plies == 0:
            mover = player.new_game(seat, Random(0))
        is_white = plies % 2 == 0
        answer = seat.ask(mover, _START, line[:plies], {is_white: clock, not is_white: (7, 7)})
        found.append(f"{seat.seconds:.4g} s: {answer}")
    return found
