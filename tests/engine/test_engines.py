"""What every search promises."""

import threading

import chess
import pytest

from chesseval.engine.alphabeta import AlphaBeta
from chesseval.engine.mcts import Mcts
from chesseval.engine.selective.deepening import Selective
from chesseval.errors import ChessevalError
from chesseval.inference.evaluator import CallbackEvaluator

START = chess.STARTING_FEN
pytestmark = pytest.mark.parametrize("kind", [AlphaBeta, Selective, Mcts])


@pytest.fixture
def engine(kind, material):
    return kind(material)


@pytest.mark.parametrize("nodes", [1, 2, 30, 500])
def test_the_line_is_legal_and_the_node_limit_is_kept(engine, games, nodes):
    for game in games:
        found = engine.search(START, [move.uci() for move in game.move_stack], nodes=nodes)
        assert found.move == found.pv[0]
        assert found.nodes == nodes or (found.nodes < nodes and (found.mate or not found.score))
        board = game.copy()
        for move in found.pv:
            board.push_uci(move)


@pytest.mark.parametrize(
    ("fen", "move"),
    [
        ("6k1/5ppp/8/7q/6P1/8/5P1P/R5K1 w - - 0 1", "a1a8"),  # mate before a free queen
        ("6k1/5pp1/7p/8/7q/6P1/5P1P/R5K1 w - - 0 1", "g3h4"),
        ("6k1/1p3ppp/2r5/8/6p1/8/2Q2PPP/6K1 w - - 0 1", None),  # anything but taking the rook
    ],
)
def test_one_node_gives_a_sensible_move(engine, fen, move):
    found = engine.search(fen, nodes=1).move
    assert found == move if move else found != "c2c6"


def test_root_moves_alone_are_searched(engine):
    fen = "6k1/5ppp/8/7q/6P1/8/5P1P/R5K1 w - - 0 1"
    for nodes in 1, 2_000:
        assert engine.search(fen, nodes=nodes, root_moves=["a1b1", "g4h5", "g4h5"]).move == "g4h5"
        assert engine.search(fen, nodes=nodes, root_moves=["h2h3"]).move == "h2h3"
    assert engine.search(fen, nodes=1).move == "a1a8"
    fen, named = "7k/8/5K2/8/8/8/8/R7 w - - 0 1", ["a1a8", "f6e5", "f6f7"]
    found = engine.search(fen, nodes=20_000, root_moves=named)
    assert (found.pv, found.mate) == (("f6f7", "h8h7", "a1h1"), 2)


def test_several_lines_are_the_best_moves_in_order(engine):
    fen = "k7/pp6/8/2r1q3/3P2n1/7P/PP6/K5R1 w - - 0 1"
    found = engine.search(fen, nodes=30_000, lines=3, root_moves=["a2a3", "d4e5", "g1h1", "d4c5"])
    assert [line.move for line in (found, *found.others)][:2] == ["d4e5", "d4c5"]
    assert found.score > found.others[0].score > found.others[1].score


@pytest.mark.parametrize("nodes", [1, 100, 3_000])
def test_several_lines_are_legal_and_begin_differently(engine, games, nodes):
    for game in games[::4]:
        found = engine.search(game.fen(), nodes=nodes, lines=4)
        lines = [found, *found.others]
        assert found.nodes <= nodes
        assert len({line.move for line in lines}) == len(lines)
        assert nodes < 3_000 or found.mate or len(lines) == min(4, game.legal_moves.count())
        for line in lines:
            game.variation_san(map(chess.Move.from_uci, line.pv))


def test_the_second_line_has_its_own_mate(engine):
    found = engine.search("7k/8/6K1/8/8/8/8/RR6 w - - 0 1", nodes=5_000, lines=256)
    assert (found.mate, found.move[-1]) == (1, "8")
    if isinstance(engine, Mcts):  # It ends at its first proof, and makes up no other score.
        assert found.others == ()
    else:
        assert len(found.others) + 1 == chess.Board("7k/8/6K1/8/8/8/8/RR6 w").legal_moves.count()
        assert found.others[0].mate == 1


def test_earlier_searches_make_no_difference(kind, scaled, games):
    used = kind(scaled(1))
    for game in games[::6]:
        moves = [move.uci() for move in game.move_stack]
        used.search(START, moves, seconds=0.005)
        used.search(START, moves[:-1], nodes=3_000)
        for limit in {"nodes": 700}, {"depth": 3}:
            if kind is Selective:  # It alone remembers a game.
                used.new_game()
            assert used.search(START, moves, **limit) == kind(scaled(1)).search(
                START, moves, **limit
            )


@pytest.mark.parametrize(
    ("fen", "mate"),
    [
        ("7k/8/5K2/8/8/8/8/R7 w - - 0 1", 2),
        ("r6k/6pp/7N/8/8/1Q6/6PP/6K1 w - - 0 1", 2),  # smothered
        ("8/5P1k/5K2/8/8/8/8/8 w - - 0 1", 2),  # a queen would stalemate
        ("7k/8/6K1/8/8/8/8/R7 b - - 0 1", -1),
    ],
)
def test_mates_are_found_with_their_distance_and_line(engine, fen, mate):
    found, board = engine.search(fen, nodes=20_000), chess.Board(fen)
    assert found.mate == mate
    for move in found.pv:
        board.push_uci(move)
    assert board.is_checkmate()


@pytest.mark.parametrize(
    ("fen", "mate"),
    [("R6k/8/6K1/8/8/8/8/8 b - - 0 1", 0), ("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", None)],
)
def test_a_finished_game_has_no_move(engine, fen, mate):
    found = engine.search(fen, nodes=100)
    assert (found.move, found.mate, found.pv) == (None, mate, ())


def test_the_loser_takes_a_third_occurrence_but_a_second_is_no_draw(engine):
    fen, dance = "1n4k1/8/8/8/8/8/PPP5/QK6 w - - 0 1", ["b1c1", "b8c6", "c1b1", "c6b8"]
    assert engine.search(fen, dance[:3], nodes=300).score < 0
    found = engine.search(fen, (2 * dance)[:7], nodes=300)
    assert (found.move, found.score) == ("c6b8", 0)


def test_perpetual_check_saves_a_lost_game(engine):
    found = engine.search("6k1/6p1/8/7Q/8/8/qrr5/7K w - - 0 1", nodes=20_000)
    assert found.move == "h5e8"
    assert abs(found.centipawns) < 50


def test_the_fifty_move_rule_yields_only_to_mate_or_progress(engine):
    assert engine.search("7k/8/6K1/8/8/8/8/R7 w - - 99 80", nodes=500).mate == 1
    assert engine.search("4k3/8/8/8/8/8/8/R3K3 w - - 99 80", nodes=500).score == 0
    assert engine.search("4k3/8/8/8/8/8/7P/R3K3 w - - 99 80", nodes=500).move.startswith("h2")


def test_a_lone_bishop_is_a_draw(engine):
    assert engine.search("4k3/8/8/8/8/8/8/2B1K3 w - - 0 1", nodes=500).score == 0


def test_a_long_game_and_a_high_clock_are_no_trouble(engine):
    assert engine.search(START, 200 * ["g1f3", "g8f6", "f3g1", "f6g8"], nodes=500).move
    assert engine.search("4k3/p7/8/8/8/8/7P/R3K3 w - - 5000 9000", nodes=500).move


def test_a_blocked_position_ends_at_the_greatest_depth(engine):
    assert engine.search("k7/8/8/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 90 80", depth=999, nodes=10**5).move


def test_time_and_another_thread_end_a_search(engine):
    assert engine.search(START, seconds=0).move
    assert engine.search(START, seconds=0.05).move
    stop, heard = threading.Event(), []

    def progress(result):
        heard.append(result.nodes)
        if len(heard) == 3:
            threading.Timer(0.02, stop.set).start()

    assert engine.search(START, stop=stop, progress=progress).nodes >= heard[-1]
    assert heard == sorted(heard)


def test_an_evaluator_s_exception_reaches_the_caller(kind):
    answers = iter(range(100))
    engine = kind(CallbackEvaluator("failing", lambda _: 1 // (99 - next(answers))))
    with pytest.raises(ZeroDivisionError):
        engine.search(START, nodes=5_000)


@pytest.mark.parametrize(
    ("arguments", "limits", "cause"),
    [
        ((START,), {}, "needs a limit"),
        ((START,), {"nodes": 0}, "nodes must be"),
        ((START,), {"nodes": 1, "lines": 0}, "lines must be"),
        ((START,), {"depth": 1.5}, "depth must be"),
        ((START,), {"seconds": float("nan")}, "seconds must be"),
        ((START,), {"nodes": 1, "root_moves": ["e2e5"]}, "e2e5 is not legal"),
        ((START,), {"nodes": 1, "root_moves": "e2e4"}, "must be a list"),
        ((START, "e2e4"), {"nodes": 1}, "must be a list"),
        ((START, ["e2e4", "e2e4"]), {"nodes": 1}, "e2e4 is not legal"),
        (("8/8/8/8/8/8/8/8 w - - 0 1",), {"nodes": 1}, "one king"),
    ],
)
def test_a_mistake_is_named_and_spoils_nothing(engine, arguments, limits, cause):
    before = engine.search(START, ["e2e4", "e7e5"], nodes=200)
    engine.new_game()
    with pytest.raises(ChessevalError, match=cause):
        engine.search(*arguments, **limits)
    assert engine.search(START, ["e2e4", "e7e5"], nodes=200) == before
