"""Towers, losses and training, against values worked out by hand and against Keras's own."""

import math
from random import Random

import chess
import numpy as np
import pytest

from chesseval import explain
from chesseval.arena.contract import Limit, Seat, Turn
from chesseval.arena.player import Player
from chesseval.data.positions import Positions, Sample
from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_evaluator
from chesseval.networks.backend import keras, tf
from chesseval.rules.notation import board_from_fen, move_from_uci, move_to_uci
from chesseval.studies.alphavile import losses
from chesseval.studies.alphavile.attribution import integrated_gradients
from chesseval.studies.alphavile.examples import Examples
from chesseval.studies.alphavile.layers import Attention, FusedBatchNorm
from chesseval.studies.alphavile.models import build_model
from chesseval.studies.alphavile.network import load_network
from chesseval.studies.alphavile.optimizer import OneCycle
from chesseval.studies.alphavile.planes import encode
from chesseval.studies.alphavile.policy_map import places_of
from chesseval.studies.alphavile.settings import Design, Schedule, Tower
from chesseval.studies.alphavile.sizes import step_once
from chesseval.studies.alphavile.training import new_network, train
from chesseval.studies.alphavile.weights import save_weights

RESNET = Design(tower=Tower(kind="resnet", blocks=1, channels=8))
HYBRID = Tower(
    kind="alphavile", blocks=2, channels=16, head_width=2, inner=(12, 10), transformers=(1,),
    large_kernels=(0,),
)  # fmt: skip
SCHEDULE = Schedule(
    optimizer="adam", learning_rate=0.02, cycle=0.8, weight_decay=0, batch_size=16, epochs=15,
    checks=2,
)  # fmt: skip
random = np.random.default_rng(0)


@pytest.fixture(scope="module")
def examples(synthetic_games):
    return Examples(synthetic_games, Sample(part="training", positions=50))


@pytest.fixture(scope="module")
def trained(examples):
    network = new_network(RESNET, seed=1)
    return network, train(network, SCHEDULE, examples, examples, seed=1)


def heads(channels):
    policy = 9 * channels * channels + 2 * channels + 9 * channels * 76
    return policy + channels * 8 + 2 * 8


@pytest.mark.parametrize(
    ("design", "tower", "value"),
    [
        (
            Design(tower=RESNET.tower, inputs="v1", head="mse"),
            (9 * 39 * 8 + 16) + 2 * (9 * 8 * 8 + 16),
            513 * 8 + 9,
        ),
        (
            Design(tower=Tower(kind="vit", blocks=1, channels=8, head_width=4)),
            (52 * 8 + 64 * 8) + (9 * 24 + 9 * 8) + (9 * 32 + 33 * 8) + 3 * 16,
            513 * 4,
        ),
        (
            Design(tower=HYBRID),
            (9 * 52 * 16 + 32)
            + (16 * 10 + 20 + 25 * 10 + 20 + 10 * 16 + 32)  # the mobile block
            + (16 * 12 + 24 + 24 + 13 * 36 + 13 * 12)  # attention on 12 channels
            + (12 * 4 + 8 + 2 * 9 * 2 * 2 + 8 + 4 * 4)  # two groups on the other 4
            + (32 + 17 * 32 + 33 * 16),
            513 * 4,
        ),
    ],
    ids=["resnet", "vit", "alphavile"],
)
def test_parameters_are_as_counted_by_hand(design, tower, value):
    counted = sum(math.prod(weight.shape) for weight in build_model(design).trainable_weights)
    assert counted == tower + heads(design.tower.channels) + value


def test_one_step_reaches_every_kernel_of_a_hybrid(synthetic_games, tmp_path):
    found = step_once(tmp_path, tower=HYBRID, games=synthetic_games, sample=Sample(part="training"))
    assert found["kernels_moved"] == found["kernels"] == 18


def test_the_fused_batch_norm_is_that_of_keras():
    x = random.normal(3, 2, (64, 8, 8, 4)).astype(np.float32)
    ours, theirs = FusedBatchNorm(), keras.layers.BatchNormalization(momentum=0.9, epsilon=1e-4)
    for training in (True, True, False):
        np.testing.assert_allclose(
            ours(x, training=training), theirs(x, training=training), atol=2e-3
        )


def test_attention_is_that_of_keras():
    x = random.normal(size=(2, 8, 8, 18)).astype(np.float32)
    theirs = keras.ops.dot_product_attention(*np.moveaxis(x.reshape(2, 64, 3, 2, 3), 2, 0))
    np.testing.assert_allclose(Attention(3)(x), np.reshape(theirs, (2, 8, 8, 6)), atol=1e-5)


def test_training_losses_by_hand():
    outputs = {"policy": tf.math.log([[0.25, 0.75]]), "value": tf.constant([0.5])}
    labels = tf.constant([0]), tf.constant([-1.0]), tf.constant([0.3])
    mse = 0.99 * math.log(4) + 0.01 * 1.5**2
    assert float(losses.training_loss(outputs, *labels)) == pytest.approx(mse)
    outputs |= {"outcome": tf.math.log([[0.6, 0.3, 0.1]]), "remaining": tf.constant([0.8])}
    wdlp = 0.988 * math.log(4) + 0.01 * math.log(10) + 0.002 * 0.5**2 + 0.01 * 1.5**2
    assert float(losses.training_loss(outputs, *labels)) == pytest.approx(wdlp)


def test_measures_by_hand(examples):
    def predict(inputs):  # Half sure of the right move in ten positions, and indifferent elsewhere.
        logits = np.zeros((len(inputs), 4864))
        logits[range(10), examples.played[:10]] = math.log(4863)
        logits[10:, -1] = 1e-9
        return logits, examples.result - 0.5

    share = 10 / len(examples)
    policy = share * math.log(2) + (1 - share) * math.log(4864)
    assert losses.measure(predict, examples, "v2") == pytest.approx(
        {"move_accuracy": share, "policy_loss": policy, "value_loss": 0.25}
        | {"combined_loss": 0.99 * policy + 0.0025}
    )


def test_the_rate_rises_and_falls_once():
    optimizer = OneCycle(SCHEDULE.model_copy(update={"learning_rate": 0.08, "cycle": 0.3}), 600)
    for step, rate in [(20, 0.01), (65, 0.045), (110, 0.08), (200, 0.01), (560, 1e-5), (600, 1e-5)]:
        optimizer.step.assign(step - 1)
        assert float(optimizer.rate()) == pytest.approx(rate, abs=1e-6)


@pytest.mark.parametrize(("name", "after"), [("nesterov", 2 - 0.1 * 1.8 * 4), ("adam", 1.9)])
def test_a_step_at_the_peak_by_hand(name, after):
    # The gradient is 3 + 0.5 x 2. Momentum is 0.8 at the peak; Adam's first step is the rate.
    changes = {"optimizer": name, "learning_rate": 0.1, "weight_decay": 0.5, "cycle": 0.6}
    optimizer, weight = OneCycle(SCHEDULE.model_copy(update=changes), 3), tf.Variable(2.0)
    optimizer.build([weight])
    optimizer.apply([tf.constant(3.0)], [weight])
    assert float(weight) == pytest.approx(after, abs=1e-5)


def test_a_network_learns_a_few_positions_by_heart(trained):
    _, curve = trained
    assert [row["seen"] for row in curve] == [22 * 16, 45 * 16]
    assert curve[-1]["move_accuracy"] > 0.5


def test_a_killed_training_resumes_exactly(trained, examples, tmp_path, monkeypatch):
    arguments = SCHEDULE, examples, examples, 1, tmp_path / "check.npz"
    answers = iter([{}])
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(losses, "measure", lambda *_: next(answers))
        patch.setattr("chesseval.networks.fitting._SECONDS_BETWEEN_SAVES", 0)  # between checks too
        train(new_network(RESNET, seed=1), *arguments)
    resumed = new_network(RESNET, seed=2)  # Only the checkpoint can give it the right weights.
    train(resumed, *arguments)
    np.testing.assert_equal(resumed.model.get_weights(), trained[0].model.get_weights())


def test_too_few_steps_are_refused(trained, examples):
    with pytest.raises(ChessevalError, match="smaller batch_size"):
        train(trained[0], SCHEDULE.model_copy(update={"batch_size": 64}), examples, examples, 1)


def test_integrated_gradients_by_hand():
    def value_of(x):
        return 3 * x[:, 0, 0, 0] + x[:, 1, 1, 1] ** 2

    parts = integrated_gradients(value_of, np.full((1, 8, 8, 3), 2, np.float32), 4)
    np.testing.assert_allclose(parts, [[6, 4, 0]])


def test_integrated_gradients_sum_to_the_change_in_value(trained, examples):
    network, inputs = trained[0], examples.batch(slice(3), "v2").inputs
    parts = integrated_gradients(lambda x: network.model(x, training=False)["value"], inputs, 1024)
    change = network.predict(inputs)[1] - network.predict(0 * inputs)[1]
    assert np.abs(change).max() > 0.2
    np.testing.assert_allclose(parts.sum(axis=1), change, atol=0.01)


def test_with_one_visit_a_player_follows_the_policy_that_was_trained(
    trained, examples, synthetic_games, tmp_path
):
    network = trained[0]
    network.save(tmp_path / "network.npz")
    mover = Player(tmp_path / "network.npz", limit=Limit(nodes=1)).new_game(Seat(), Random(0))
    games, plies = Positions(synthetic_games, Sample(part="training", positions=50)).origins()
    logits = network.predict(examples.batch(slice(12), "v2").inputs)[0]
    kept = plies < games["plies"]
    for row, game, ply in zip(logits, games[kept], plies[kept], strict=False):
        moves = list(map(move_to_uci, synthetic_games.moves[game["first_ply"] :][:ply]))
        board = chess.Board()
        for move in moves:
            board.push_uci(move)
        legal = np.array([move_from_uci(move.uci()) for move in board.legal_moves], np.uint16)
        best = legal[row[places_of(legal, np.array([not board.turn], np.int8))].argmax()]
        assert mover(Turn(board, chess.STARTING_FEN, moves, {})).move == move_to_uci(best)


def test_its_file_is_evaluated_and_searched_like_any_other(trained, tmp_path):
    network, fen = trained[0], "4k3/p7/8/8/8/8/P7/1N2K3 w - - 0 1"
    network.save(path := tmp_path / "network.npz")
    boards, past = np.array([board_from_fen(fen)]), np.zeros((1, 8), np.uint16)
    value = network.predict(encode(boards, past, np.zeros(1, np.int8), "v2"))[1][0]
    assert load_evaluator(path).scores(boards) == pytest.approx([10_000 * value], abs=1.1)
    shown = explain(path, fen, nodes=20)
    win, _, loss = shown.probabilities
    assert win - loss == pytest.approx(value, abs=1e-4)
    assert shown.search == Player(path).engine().search(fen, nodes=20)
    assert Player(path, "alpha-beta").engine().search(fen, depth=1).depth == 1

    save_weights(path, RESNET, network.model.get_weights()[1:])
    with pytest.raises(ChessevalError, match="do not fit"):
        load_evaluator(path)


def test_a_file_that_is_no_network_is_refused(tmp_path):
    np.savez(tmp_path / "other.npz", design=np.array([{}], object))
    with pytest.raises(ChessevalError, match="no policy and value network"):
        load_network(tmp_path / "other.npz")
