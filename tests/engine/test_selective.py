"""The selective search, held to the study's where they should agree."""

import chess
import pytest

from chesseval.engine.alphabeta import AlphaBeta
from chesseval.engine.features import STEP_NAMES, Steps
from chesseval.engine.selective.deepening import Selective
from chesseval.inference.loading import load_evaluator
from chesseval.rules.notation import board_from_fen

START = chess.STARTING_FEN
MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2P1PN2/PP1NBPPP/R2QK2R w KQ - 0 8"
NO_STEPS = Steps(**dict.fromkeys(STEP_NAMES, False))


def own_game(engine, plies=8):
    moves, found = [], []
    for _ in range(plies):
        found.append(engine.search(MIDDLEGAME, moves, nodes=1_500))
        moves.append(found[-1].move)
    return found


def test_without_its_steps_it_is_the_study_s_search_node_for_node(scaled, games):
    plain, study = Selective(scaled(10), steps=NO_STEPS), AlphaBeta(scaled(10))
    for game in games:
        moves = [move.uci() for move in game.move_stack]
        assert plain.search(START, moves, nodes=3_000) == study.search(START, moves, nodes=3_000)


@pytest.mark.parametrize("step", STEP_NAMES)
def test_each_step_changes_the_search(scaled, step):
    whole, less = Selective(scaled(10)), Selective(scaled(10), steps=Steps(**{step: False}))
    assert own_game(whole) != own_game(less)


def test_a_game_repeats_whatever_was_played_before_it(scaled):
    used = Selective(scaled(10))
    for _ in range(30):  # With the game's searches, the table's ages wrap round.
        used.search(START, seconds=0)
        used.search(MIDDLEGAME, nodes=300)
    used.new_game()
    assert own_game(used) == own_game(Selective(scaled(10)))


def test_it_remembers_its_last_search(scaled):
    engine = Selective(scaled(10))
    first, again = (engine.search(MIDDLEGAME, depth=8) for _ in range(2))
    assert again.nodes < first.nodes


def test_a_classifier_is_searched_in_centipawns(games):
    classifier = load_evaluator("dense_64")
    engine = Selective(classifier)
    for game in games:
        board = board_from_fen(game.fen())
        assert engine.evaluator.score(board) == classifier.centipawns(classifier.score(board))
    found = engine.search(MIDDLEGAME, depth=3)
    assert found.score == found.centipawns != 0


def test_a_search_of_bad_moves_does_not_mislead_the_next(material):
    fen, engine = "6k1/5pp1/7p/8/7q/6P1/5P1P/R5K1 w - - 0 1", Selective(material)
    assert engine.search(fen, depth=9, root_moves=["g1f1"]).score < 0
    before = "3q2k1/5pp1/7p/8/8/6P1/5P1P/R5K1 b - - 0 1"
    assert engine.search(before, depth=5, root_moves=["d8h4"]).score < -300
