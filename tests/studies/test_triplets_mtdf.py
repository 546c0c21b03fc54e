from random import Random

import chess
import pytest

from chesseval.arena.contract import Limit, Seat, Turn
from chesseval.arena.player import Player
from chesseval.engine import mtdf
from chesseval.engine.alphabeta import AlphaBeta
from chesseval.engine.features import Features
from chesseval.engine.mtdf import Mtdf
from chesseval.inference.loading import load_evaluator

NO_PRUNING = {"null_move": False, "late_move_reductions": False, "exchange_pruning": False}


@pytest.fixture(scope="module")
def network():
    return load_evaluator("dense_64")


@pytest.mark.parametrize("table", [False, True])
def test_without_pruning_it_finds_the_score_of_alpha_beta(network, games, table):
    # A table may answer from a deeper visit, if a line reaches a position again two plies later.
    # At this depth, that takes an extension or a reply to check past the horizon.
    features = Features(**NO_PRUNING, table=table, check_extension=not table, quiescence=not table)
    wide, narrow = (search(network, features=features) for search in (AlphaBeta, Mtdf))
    for game in games[:: 2 if table else 10]:
        depth = 3 if table else 2
        found = narrow.search(game.fen(), depth=depth)
        assert found.score == wide.search(game.fen(), depth=depth).score


def test_its_move_is_the_one_that_earns_the_score(network, games):
    features = Features(**NO_PRUNING, check_extension=False)
    wide, narrow = (search(network, features=features) for search in (AlphaBeta, Mtdf))
    for game in games[:30:2]:
        found = narrow.search(game.fen(), depth=3)
        if found.mate is None:
            assert wide.search(game.fen(), [found.move], depth=2).score == -found.score


def test_every_window_has_no_width(network, monkeypatch):
    widths, deepen = [], mtdf.deepen

    def watched(search, depth, alpha, beta):
        widths.append(beta - alpha)
        return deepen(search, depth, alpha, beta)

    monkeypatch.setattr(mtdf, "deepen", watched)
    Mtdf(network).search(chess.STARTING_FEN, depth=3)
    assert set(widths) == {1}
    assert len(widths) >= 2 * 3  # Each depth needs a bound from either side.


@pytest.mark.parametrize("nodes", [1, 30, 700])
def test_it_keeps_to_any_node_limit_with_a_legal_line(network, games, nodes):
    engine = Mtdf(network)
    for game in games[::3]:
        found, board = engine.search(game.fen(), nodes=nodes), game.copy()
        assert found.nodes <= nodes
        assert found.move
        for move in found.pv:
            board.push_uci(move)


def test_it_finds_a_mate_at_its_distance(network):
    assert Mtdf(network).search("7k/8/5K2/8/8/8/8/R7 w - - 0 1", nodes=5_000).mate == 2


def test_two_searches_of_one_network_share_neither_engine_nor_stored_games(network, games):
    seat, limit = Seat(), Limit(nodes=300)
    players = {
        AlphaBeta: Player("dense_64", limit=limit),
        Mtdf: Player("dense_64", "MTD(f)", limit),
    }
    assert players[AlphaBeta].identity != players[Mtdf].identity
    replies = {}
    for search, player in players.items():
        move = player.new_game(seat, Random(0))
        replies[search] = [move(Turn(game, game.fen(), [], {})).move for game in games]
        engine = search(network)
        assert replies[search] == [engine.search(game.fen(), nodes=300).move for game in games]
    assert replies[AlphaBeta] != replies[Mtdf]
