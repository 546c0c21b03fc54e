import math

import chess
import numpy as np
import pandas as pd
import pytest

from chesseval import load_games
from chesseval.arena.rungs import ANCHOR, Rung
from chesseval.data.batches import marks_of, mirrored, pack
from chesseval.data.encodings import encode_boards
from chesseval.data.positions import DRAW, LOSS, WIN, Sample
from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_evaluator, network_path
from chesseval.inference.network import Network
from chesseval.networks.backend import keras, tf
from chesseval.report.companions.beyond_findings import (
    read_correlations,
    read_overfitting,
    read_steps,
)
from chesseval.report.companions.champion import trial_scores
from chesseval.rules.board import BOARD
from chesseval.rules.notation import board_from_fen
from chesseval.studies import fitting
from chesseval.studies.beyond.examples import Examples, gather
from chesseval.studies.beyond.measures import cheap_measures
from chesseval.studies.beyond.model import build_model, build_optimizer, forward, mean_loss
from chesseval.studies.beyond.recipe import Recipe
from chesseval.studies.beyond.settings import Beyond
from chesseval.studies.beyond.training import batches, network_after, train_evaluator
from chesseval.study.api import study_params
from chesseval.study.companions.champion import games_by_link

EVERYTHING = Sample(part="training", held_out=0)
SMALL = {"depth": 1, "width": 16, "head": [], "body_dropout": 0, "head_dropout": 0}


def as_boards(boards):
    return np.array([board_from_fen(board.fen()) for board in boards], BOARD)


def corpus(folder, text):
    (folder / "games.pgn").write_text(text)
    return load_games(folder / "games.pgn", store=folder / "store")


def test_the_start_is_dense_64_and_a_step_changes_one_thing():
    params = study_params()
    settings = params.companion_settings("paper", "beyond")
    start, theirs = settings.resolved["start"].recipe, params.variants()["dense_64"]
    for key, value in (*theirs.architecture, *theirs.fitting):
        assert key == "loss" or getattr(start, key) == value
    assert settings.changes("quiet") == {"quiet": True}
    assert settings.changes("strong_games") == {"games": "strong"}
    assert settings.resolved["champion"].recipe.evaluation_share == 1


def test_the_shipped_champion_is_small_and_has_the_recipe_of_the_parameters():
    file, settings = network_path("champion"), study_params().companion_settings("laptop", "beyond")
    assert file.stat().st_size < 2_000_000
    assert Recipe(**Network.load(file).record["recipe"]) == settings.resolved["champion"].recipe


def test_variants_may_come_in_any_order_but_not_in_a_circle():
    given = study_params().beyond["paper"]
    backwards = dict(reversed(given["variants"].items()))
    assert Beyond(**given | {"variants": backwards}).resolved == Beyond(**given).resolved
    with pytest.raises(ValueError, match="is like itself"):
        Beyond(**given | {"variants": backwards | {"no_dropout": {"like": "quiet"}}})
    with pytest.raises(ValueError, match="adamw is like nothing, which is not among"):
        Beyond(**given | {"variants": {"adamw": {"like": "nothing"}}})


def test_a_link_of_a_quarter_of_the_nodes_plays_twice_the_games():
    below, *above = (Rung(level=None, nodes=nodes) for nodes in (100, 10_000, 5_000))
    assert games_by_link([below, ANCHOR, *above], 100) == {
        (ANCHOR, above[0]): 100,
        (above[0], above[1]): 200,
    }
    assert games_by_link([below, ANCHOR], 100) == {}


def test_mirroring_is_as_python_chess_flips_a_board(games):
    flipped = [board.transform(chess.flip_horizontal) for board in games]
    assert (mirrored(pack(as_boards(games))) == pack(as_boards(flipped))).all()


@pytest.mark.parametrize(("quiet", "labels"), [(False, [-30, 40, -50]), (True, [-30, -50])])
def test_labels_are_for_the_mover_and_a_position_needs_one(tmp_path, quiet, labels):
    text = "1. e4 {[%eval 0.3]} f5 {[%eval 0.4]} 2. exf5 {[%eval 0.5]} a6 1-0"
    examples = gather([corpus(tmp_path, text)], EVERYTHING, quiet=quiet)
    assert examples.centipawns.tolist() == labels
    assert examples.outcomes.tolist() == [LOSS if label < 0 else WIN for label in labels]


def test_a_blend_of_labels():
    examples = Examples(None, np.array([DRAW, LOSS], np.int8), np.array([650, 0], np.int16))
    expected = [[0.25 * 10 / 11, 0.75, 0.25 / 11], [0.125, 0, 0.875]]
    assert examples.targets(np.arange(2), 0.25) == pytest.approx(np.array(expected))
    sharper = examples.targets(np.arange(1), 1, ten_to_one=325)
    assert sharper == pytest.approx(np.array([[100 / 101, 0, 1 / 101]]), abs=1e-6)


def test_an_epoch_has_each_example_once_in_game_order_or_shuffled(synthetic_games):
    examples = gather([synthetic_games], Sample(part="training", positions=500), quiet=False)
    in_order = marks_of(examples.squares, Recipe().load_encoding())[0].tolist()

    def cells(**changes):
        epoch = batches(examples, Recipe(**changes), np.random.default_rng(0))
        return np.concatenate([batch[0] for batch in epoch]).tolist()

    assert len(in_order) == 500
    assert cells(shuffle=False) == in_order != cells()
    assert sorted(cells()) == sorted(in_order)
    turned = sum(a != b for a, b in zip(cells(shuffle=False, mirror=True), in_order, strict=True))
    assert 200 < turned < 300


@pytest.mark.parametrize(
    "changes",
    [{}, {"outputs": 1, "encoding": "ranks"}, {"body": "conv2d", "width": 4}, {"depth": 0}],
)
def test_adding_rows_gives_what_keras_gives(games, changes):
    recipe, boards = Recipe(**SMALL | changes), as_boards(games)
    model, encoding = build_model(recipe), recipe.load_encoding()
    ours = forward(model, *map(tf.constant, marks_of(pack(boards), encoding)), training=False)
    assert ours.numpy() == pytest.approx(model(encode_boards(boards, encoding)).numpy(), abs=1e-5)


def test_the_steps_are_those_of_keras_with_its_own_adamw(games):
    settings = {"learning_rate": 0.01, "weight_decay": 0.1}
    recipe = Recipe(outputs=1, encoding="ranks", optimizer="adamw", **SMALL, **settings)
    ours, theirs, boards = build_model(recipe), build_model(recipe), as_boards(games)
    theirs.set_weights(ours.get_weights())
    theirs.compile(keras.optimizers.AdamW(**settings), keras.losses.BinaryCrossentropy(True))
    targets = np.eye(3, dtype=np.float32)[np.arange(len(boards)) % 3]
    marked = marks_of(pack(boards), recipe.load_encoding())
    fitting.fit(
        ours,
        build_optimizer(recipe, 3),
        loss=lambda *batch: mean_loss(recipe, forward(ours, *batch[:2], training=True), batch[2]),
        batches=lambda _: [(*marked, targets)],
        measure=dict,
        epochs=3,
        seed=0,
    )
    for _ in range(3):
        theirs.train_on_batch(encode_boards(boards, recipe.load_encoding()), targets @ [1, 0.5, 0])
    for mine, expected in zip(ours.get_weights(), theirs.get_weights(), strict=True):
        assert mine == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("changes", "outputs", "expected"),
    [
        ({}, [0.5, 0.25, 0.25], 1.5 * math.log(2)),
        ({"loss": "squared_error"}, [0.5, 0.25, 0.25], 0.125 / 3),
        ({"outputs": 1}, [math.log(4)], -0.75 * math.log(0.8) - 0.25 * math.log(0.2)),
        ({"outputs": 1, "loss": "squared_error"}, [math.log(4)], 0.05**2),
    ],
)
def test_losses_by_hand(changes, outputs, expected):
    loss = mean_loss(Recipe(**changes), tf.constant([outputs]), tf.constant([[0.5, 0.5, 0]]))
    assert float(loss) == pytest.approx(expected, rel=1e-4)


def test_the_rate_rises_and_then_falls_to_a_hundredth():
    optimizer = build_optimizer(Recipe(optimizer="adamw", schedule="cosine"), 1000)
    rates = []
    for step in (10, 20, 510, 1000):
        optimizer.iterations.assign(step)
        rates.append(float(optimizer.learning_rate))
    assert rates == pytest.approx([0.5, 1, 0.505, 0.01], abs=1e-5)


def test_a_killed_training_ends_as_an_unbroken_one(synthetic_games, tmp_path, monkeypatch):
    fitted = {"optimizer": "adamw", "learning_rate": 0.02, "schedule": "cosine", "epochs": 3}
    recipe = Recipe(outputs=1, evaluation_share=1, mirror=True, quiet=True, **SMALL, **fitted)

    def train(name):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        given = {"corpora": [synthetic_games], "held_out": 0.1, "recipe": recipe, "seed": 1}
        train_evaluator(folder, checkpoint=folder / "checkpoint/epoch.npz", **given)
        return [Network.load(network_after(folder, epoch)).digest for epoch in (1, 2, 3)]

    def die_in_the_second_epoch(path, history, state, save=fitting.save_checkpoint):
        if len(history) == 2:
            raise KeyboardInterrupt
        save(path, history, state)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fitting, "save_checkpoint", die_in_the_second_epoch)
        train("killed")
    digests = train("killed")
    assert digests == train("unbroken")
    assert len(set(digests)) == 3
    evaluator = load_evaluator(network_after(tmp_path / "killed", 3))
    queen_up = "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR {} KQkq - 0 1"
    assert evaluator.score(board_from_fen(queen_up.format("w"))) > 0
    assert evaluator.score(board_from_fen(queen_up.format("b"))) < 0


def test_engine_labels_need_evaluations(tmp_path):
    given = {"held_out": 0.1, "recipe": Recipe(evaluation_share=0.5), "seed": 1}
    games = corpus(tmp_path, "1. e4 1-0")
    with pytest.raises(ChessevalError, match="give their corpus `labels`"):
        train_evaluator(tmp_path, corpora=[games], checkpoint=tmp_path / "epoch.npz", **given)


def test_cheap_measures_by_hand():
    ours, theirs = np.array([650, 0, -650, 650]), np.array([9, 5, 1, 9])
    measures = cheap_measures(ours, theirs, np.array([WIN, LOSS, WIN, DRAW]))
    chances = [10 / 11, 1 / 2, 1 / 11, math.sqrt(10) / 11]
    assert measures == pytest.approx(
        {"positions": 4, "accuracy": 0.5, "log_loss": -np.log(chances).mean(), "agreement": 1}
    )


@pytest.mark.parametrize(("r", "named"), [(-0.9, "log loss"), (0.9, "accuracy")])
def test_a_loss_must_fall_to_predict_strength(r, named):
    table = pd.DataFrame({"metric": ["accuracy", "log_loss"], "r": [0.5, r], "bounds": 0})
    text = read_correlations(table.assign(r_low=table.r - 0.05, r_high=table.r + 0.05))
    assert text.startswith(f"Here *{named}")
    assert "overlaps" not in text


def test_a_clean_sweep_lies_within_its_interval():
    gap = {"difference": 400, "difference_low": 0, "difference_high": 1400}
    trials = pd.DataFrame([{"trial": "protocol", "wins": 4, "draws": 0, "losses": 0, **gap}])
    scores = trial_scores(trials).iloc[0]
    assert scores[["share_low", "share", "share_high"]].tolist() == [0.5, 1, 1]


def test_a_step_is_read_in_its_direction_and_only_if_its_test_passes():
    steps = pd.DataFrame({"like": "a", "difference": [-90, 80, 70], "p": 0.01}, index=list("bcd"))
    steps = steps.assign(difference_low=-100, difference_high=100, p_bh=[0.01, 0.01, 0.2])
    text = read_steps(steps, alpha=0.1)
    assert "`b` is **weaker** than `a`" in text
    assert "`c` is **stronger** than `a`" in text
    assert text.endswith("too small to tell** whether `d` changes anything.")


def test_overfitting_needs_a_higher_loss_in_every_seed():
    losses = {("all", 1): [2, 1, 3], ("all", 2): [1, 3, 2], ("one", 1): [1, 2], ("one", 2): [2, 1]}
    curves = pd.DataFrame(
        [(*key, *epoch) for key, curve in losses.items() for epoch in enumerate(curve, 1)],
        columns=["variant", "seed", "epoch", "tuning_loss"],
    )
    assert "overfitting** in `all`:" in read_overfitting(curves)
    assert read_overfitting(curves[curves["variant"] == "one"]).startswith("No variant")
