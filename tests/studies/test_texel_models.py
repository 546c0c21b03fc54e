import math
import pickle
from random import Random

import chess
import numpy as np
import pytest

from chesseval.arena.contract import Limit, Seat, Turn
from chesseval.arena.player import Player
from chesseval.errors import ChessevalError
from chesseval.rules.board import BOARD
from chesseval.rules.notation import board_from_fen
from chesseval.studies.texel import measures
from chesseval.studies.texel.evaluator import TexelEvaluator
from chesseval.studies.texel.examples import Examples, texel_examples
from chesseval.studies.texel.features import inputs_of
from chesseval.studies.texel.layout import FEATURE_NAMES, FEATURES, PHASE
from chesseval.studies.texel.models import build_model, texel_error, weights_of
from chesseval.studies.texel.training import WEIGHTS_FILE, texel_tuning
from chesseval.studies.texel.weights import CENTIPAWNS_PER_LOGIT, Weights

NO_OUTPUT = np.zeros(0, np.float32)


def array_of(boards):
    return np.array([board_from_fen(board.fen()) for board in boards], BOARD)


def tapered(**centipawns):
    kernel = np.zeros((FEATURES, 2), np.float32)
    for feature, ends in centipawns.items():
        kernel[FEATURE_NAMES.index(feature)] = np.divide(ends, CENTIPAWNS_PER_LOGIT)
    return Weights(kernel, NO_OUTPUT)


def random_model(units):
    model, random = build_model(units, 0), np.random.default_rng(0)
    model.set_weights([random.normal(0, 0.3, each.shape) for each in model.get_weights()])
    return model


@pytest.mark.parametrize(("units", "parameters"), [(None, 402), (1, 208), (4, 832), (17, 3536)])
def test_one_compiled_function_scores_every_model_as_keras_does(games, units, parameters):
    model, boards = random_model(units), array_of(games)
    evaluator = TexelEvaluator(weights_of(model))
    for_white = model(inputs_of(boards)).numpy()[:, 0] * 650 / math.log(10)
    expected = np.where([board.turn for board in games], for_white, -for_white)
    np.testing.assert_allclose(evaluator.scores(boards), expected.clip(-20_000, 20_000), atol=0.52)
    assert model.count_params() == parameters
    assert evaluator.function == TexelEvaluator(tapered()).function


def test_only_the_network_can_tell_the_colours_apart(games):
    boards, mirrored = array_of(games), array_of(board.mirror() for board in games)
    linear, network = (TexelEvaluator(weights_of(random_model(units))) for units in (None, 4))
    np.testing.assert_array_equal(linear.scores(boards), linear.scores(mirrored))
    assert (network.scores(boards) != network.scores(mirrored)).any()


def test_the_loss_and_its_penalty_by_hand():
    # Odds of 1, 3 and 1/4 are expected results of 0.5, 0.75 and 0.2.
    logits, results = np.log([[1], [3], [1 / 4]], dtype=np.float32), np.float32([1, 0.5, 0])
    by_hand = [0.25, 0.0625, 0.04]
    assert float(texel_error(logits, results)) == pytest.approx(0.3525 / 3)
    errors = measures.squared_errors(logits[:, 0] * CENTIPAWNS_PER_LOGIT, Examples([], results, []))
    np.testing.assert_allclose(errors, by_hand, rtol=1e-5)

    model = build_model(1, 0.01)
    model.set_weights([np.full((PHASE, 1), -0.5), np.array([[2], [-3]])])
    assert float(sum(model.losses)) == pytest.approx(0.01 * (103 + 5))


def test_tuning_learns_who_wins(synthetic_games, tmp_path):
    texel_examples(tmp_path, synthetic_games, 8000, held_out=0.2, tuning=0.1, quiet_only=True)
    history = texel_tuning(tmp_path, tmp_path, None, 1e-3, 0.01, 256, epochs=4, seed=1)
    evaluator = TexelEvaluator(Weights.load(tmp_path / WEIGHTS_FILE))
    tuning = Examples.load(tmp_path, "tuning")
    error = measures.squared_errors(measures.white_scores(evaluator, tuning.boards), tuning).mean()
    assert error == pytest.approx(history[-1]["tuning_loss"], abs=1e-4)
    assert error < 0.9 * np.mean((tuning.results - 0.5) ** 2)


def test_a_piece_is_worth_what_its_owner_loses_without_it():
    evaluator = TexelEvaluator(tapered(pawns=(100, 164), rooks=(500, 500)))
    boards = array_of([chess.Board(), chess.Board("4k3/7p/8/8/8/8/PP6/4K3 b - - 0 1")])
    values = measures.piece_values(evaluator, boards).set_index(["piece", "phase"])["value"]
    assert values["pawn"].to_dict() == {0.125: 100, 0.875: 164}
    assert values["rook"].to_dict() == {0.125: 500}


def test_a_player_moves_by_its_weights(tmp_path):
    fen, players, moves = "7k/8/8/2n1b3/3P4/8/6PP/7K w - - 0 1", [], []
    for knights, bishops in ((400, 200), (200, 400)):
        path = tmp_path / f"{knights}.npz"
        tapered(knights=knights, bishops=bishops).save(path)
        players.append(pickle.loads(pickle.dumps(Player(path, limit=Limit(nodes=1)))))
        mover = players[-1].new_game(Seat(), Random(0))
        moves.append(mover(Turn(chess.Board(fen), fen, [], {})).move)
    assert moves == ["d4c5", "d4e5"]
    assert players[0].identity != players[1].identity


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"features": FEATURE_NAMES[::-1]}, "other features"),
        ({"kernel": np.zeros((FEATURES, 3))}, "fit neither model"),
        ({"kernel": np.zeros((PHASE, 1)), "output": np.zeros(3)}, "fit neither model"),
        ({"kernel": np.full((FEATURES, 2), np.nan)}, "not finite"),
        ({"kernel": np.array([print])}, "does not hold the weights"),
    ],
)
def test_unsound_weights_are_refused(tmp_path, changes, cause):
    sound = {"features": FEATURE_NAMES, "kernel": tapered().kernel, "output": NO_OUTPUT}
    np.savez(tmp_path / "weights.npz", **sound | changes)
    with pytest.raises(ChessevalError, match=cause):
        Weights.load(tmp_path / "weights.npz")
