import threading
from random import Random

import chess
import pytest

from chesseval.engine import mate
from chesseval.engine.alphabeta import AlphaBeta
from chesseval.engine.mcts import Mcts


def find(engine, fen, within, nodes=None, root_moves=()):
    limits = {"nodes": nodes, "depth": None, "stop": threading.Event(), "root_moves": root_moves}
    return mate.find_mate(engine, fen, [], within=within, progress=lambda _: None, **limits)


def mates(board, move, within):
    after = board.copy()
    after.push(move)
    if within == 1 or after.is_game_over():
        return after.is_checkmate()
    for reply in list(after.legal_moves):
        after.push(reply)
        if not any(mates(after, move, within - 1) for move in after.legal_moves):
            return False
        after.pop()
    return True


@pytest.fixture(scope="module")
def endings():
    """Positions with the black king in a corner, and every move that mates in two or sooner."""
    random, found = Random(0), {}
    while len(found) < 16:
        squares = [chess.H8, random.choice([chess.F6, chess.G5]), *random.sample(range(8, 56), 3)]
        board = chess.Board(None)
        board.set_piece_map(dict(zip(squares, map(chess.Piece.from_symbol, "kKRNp"), strict=True)))
        if board.is_valid():
            found[board.fen()] = [str(move) for move in board.legal_moves if mates(board, move, 2)]
    assert 3 < sum(map(bool, found.values())) < 13
    return found


@pytest.mark.parametrize("kind", [AlphaBeta, Mcts])
@pytest.mark.parametrize("first_look", [1, 256])
def test_a_mate_is_found_exactly_when_there_is_one(
    material, endings, monkeypatch, kind, first_look
):
    monkeypatch.setattr(mate, "_FIRST_LOOK_NODES", first_look)
    engine = kind(material)
    for fen, keys in endings.items():
        for root_moves in [], [move.uci() for move in chess.Board(fen).legal_moves]:
            found = find(engine, fen, 2, root_moves=root_moves)
            assert (found.mate in (1, 2)) == bool(keys), fen
            assert found.move in keys or not keys


def test_root_moves_and_the_node_limit_are_kept(material):
    engine = AlphaBeta(material)
    assert find(engine, "7k/8/6K1/8/8/8/8/R7 w", 1, root_moves=["a1a2"]).move == "a1a2"
    for nodes in 100, 4_100:
        assert find(engine, chess.STARTING_FEN, 2, nodes).nodes == nodes
