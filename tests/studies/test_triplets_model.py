import math

import numpy as np
import pytest

from chesseval.data.encodings import seen_by_mover
from chesseval.data.positions import Sample
from chesseval.errors import ChessevalError
from chesseval.inference.interpreter import CompiledEvaluator
from chesseval.networks.backend import keras, tf
from chesseval.networks.fitting import seeded_model
from chesseval.studies.triplets import model as f
from chesseval.studies.triplets.choices import find_choices
from chesseval.studies.triplets.ranking import move_values, rank_played_moves
from chesseval.studies.triplets.training import train_on_triplets
from chesseval.study.mistakes import checked
from chesseval.study.params import load_params
from chesseval.study.workspace import TEMPLATE

PAPER = load_params(TEMPLATE / "params.yaml").companion_settings("paper", "triplets")
HELD_OUT = Sample(part="validation", positions=600)


def test_the_published_network_has_its_size_and_starts_at_three_ln_two():
    model = f.build_network(PAPER.depth, PAPER.width)
    assert model.count_params() == 9_969_665
    values = f.values_of(model, np.random.default_rng(0).integers(13, size=(2, 3, 64)))
    assert float(f.triplet_loss(values, PAPER.kappa)) == pytest.approx(3 * math.log(2))


@pytest.mark.parametrize(
    ("values", "kappa", "expected"),
    [
        ([[0, math.log(3), 0]], 1, -math.log(3 / 4 * 3 / 4 * 1 / 4)),
        ([[0, math.log(3), 0]], 2, -math.log(3 / 4 * 9 / 10 * 1 / 10)),
        ([[0, 0, math.log(3)], [0, 0, 0]], 1, (math.log(16) + math.log(8)) / 2),
        ([[-5, 5, -500]], 1, 2 * math.log(2)),
        ([[5, -5, 500]], 1, 505 + 2 * math.log(2)),
    ],
)
def test_the_loss_by_hand(values, kappa, expected):
    assert float(f.triplet_loss(tf.constant(values, tf.float32), kappa)) == pytest.approx(expected)


def test_steps_follow_nesterov_at_a_rate_that_falls_by_e_a_day():
    optimizer = f.build_optimizer(PAPER.recipe.model_copy(update={"epoch_steps": 1}))
    weight = keras.Variable(0.0)
    for _ in range(2):
        optimizer.apply([tf.constant(1.0)], [weight])
    first, second = 0.03, 0.03 / math.e
    assert float(weight) == pytest.approx(-1.9 * first - 0.81 * first - 1.9 * second)


def test_the_engine_prefers_the_move_to_which_f_gives_most(synthetic_games):
    model = seeded_model(lambda: f.build_network(2, 8), 1)
    random = np.random.default_rng(0)
    model.set_weights([random.normal(0, 0.5, each.shape) for each in model.get_weights()])
    choices = next(find_choices(synthetic_games, HELD_OUT))
    reached = seen_by_mover(choices.after(np.arange(3000)))
    expected = f.values_of(model, reached.reshape(-1, 3, 64)).numpy().ravel()
    values = move_values(CompiledEvaluator(f.as_evaluator(model, {}), "f"), choices)
    assert expected.std() > 0.5
    np.testing.assert_allclose(values[:3000], 100 * expected, atol=1.01)


def test_training_teaches_it_to_rank_held_out_moves(synthetic_games, tmp_path):
    small = {"depth": 1, "batch_size": 128, "epochs": 2, "epoch_steps": 200, "decay": 1}
    recipe = PAPER.recipe.model_copy(update=small | {"learning_rate": 0.1})
    train_on_triplets(
        tmp_path, games=synthetic_games, held_out=0.12, recipe=recipe, width=16, seed=1
    )
    learned, chance = (
        rank_played_moves(tmp_path, network=network, games=synthetic_games, sample=HELD_OUT)
        for network in (tmp_path, "chance")
    )
    assert chance["pair_share"] == 0.5
    assert learned["pair_share"] > 0.5 + 4 * learned["pair_share_error"]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"small_width": 2048}, "less than width"), ({"match_games": 5}, "played in pairs")],
)
def test_bad_settings_are_named(change, message):
    with pytest.raises(ChessevalError, match=message):
        checked(type(PAPER), PAPER.model_dump() | change, "triplets.paper")
