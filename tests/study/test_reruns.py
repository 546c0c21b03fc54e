"""What a changed study pays for, and what it can be given of the user's own."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_evaluator
from chesseval.inference.network import Network
from chesseval.rules.notation import board_from_fen
from chesseval.runs.fingerprint import imported_modules
from chesseval.study.chapters import chapter_results
from chesseval.study.controls import draw_window_of
from chesseval.study.study import Study
from chesseval.study.workspace import TEMPLATE


@pytest.fixture
def folder(tmp_path, tiny, change, monkeypatch):
    # One thread of this process does the work, which saves importing TensorFlow again and again.
    monkeypatch.setattr(Study, "executor", lambda _: ThreadPoolExecutor(1))
    tiny(tmp_path)
    change(tmp_path, {"profiles.tiny.only": ["logistic"], "profiles.tiny.seeds": 1})
    return tmp_path


def results(folder):
    return chapter_results(Study(root=folder), [2])


def stored(folder, kind):
    return {path: path.stat().st_mtime_ns for path in (folder / ".store" / kind).glob("*/*")}


def test_more_seeds_and_games_cost_only_the_added_ones(folder, change):
    results(folder)
    trainings, games = stored(folder, "training"), stored(folder, "games")
    change(folder, {"profiles.tiny.seeds": 2, "profiles.tiny.games": 6})
    assert results(folder).games.tolist() == [6, 6]
    assert trainings.items() < stored(folder, "training").items()
    assert games.items() < stored(folder, "games").items()
    assert (len(stored(folder, "training")), len(stored(folder, "games"))) == (2, 6)


def test_changing_one_variant_trains_and_plays_that_one_alone(folder, change):
    change(folder, {"profiles.tiny.only": ["logistic", "dense_64"]})
    chapter_results(Study(root=folder), [2, 4])
    trainings, games = stored(folder, "training"), stored(folder, "games")
    change(folder, {"chapter4.dense_64.width": 16})
    chapter_results(Study(root=folder), [2, 4])
    assert len(stored(folder, "training").items() - trainings.items()) == 1
    assert len(stored(folder, "games").items() - games.items()) == 2 * 2  # node limits, pairs


def test_damaged_and_missing_units_are_redone_with_the_same_results(folder):
    before = results(folder)
    (network,) = (folder / ".store/training").glob("*/*/network.npz")
    network.write_bytes(network.read_bytes()[:-1])
    shutil.rmtree(next(iter(stored(folder, "games"))))
    with pytest.warns(UserWarning, match="damaged"):
        pd.testing.assert_frame_equal(results(folder), before)


def test_ones_own_model_encoding_loss_and_metric(folder, change):
    shutil.copytree(TEMPLATE / "custom", folder / "custom")
    own = {
        "model": "custom.examples:funnel",
        "encoding": "custom.examples:signed_planes",
        "loss": "custom.examples:smoothed_crossentropy",
    }
    change(folder, {"chapter2.own": own, "profiles.tiny.only": ["own"]})
    assert results(folder).parameters.tolist() == [385 * 128 + 129 * 32 + 33 * 3]
    trainings = stored(folder, "training")
    change(folder, {"scoring.metrics": {"brier": "custom.metrics:brier_score"}})
    assert 0 < results(folder).brier.item() < 2
    assert stored(folder, "training") == trainings


def test_a_chapters_variant_learns_one_number_from_evaluations(folder, change):
    keys = {"body": "dense", "depth": 0, "head": [], "head_dropout": 0, "body_dropout": 0}
    keys |= {"outputs": 1, "evaluation_share": 1, "quiet": True, "positions": 800}
    keys |= {"optimizer": "adam", "learning_rate": 0.02, "batch_size": 32}
    change(folder, {"chapter2.taught": keys, "profiles.tiny.only": ["taught"]})
    (row,) = results(folder).itertuples()
    assert (row.parameters, row.train_positions) == (769, 800)
    (network,) = (path / "network.npz" for path in stored(folder, "training"))
    fen = "4k3/8/8/8/8/8/PPPPPPPP/RNBQKBNR {} - - 0 1"
    ahead, behind = (load_evaluator(network).score(board_from_fen(fen.format(s))) for s in "wb")
    assert ahead > 0 > behind


def test_beyond_trains_ones_own_model(folder, change):
    shutil.copytree(TEMPLATE / "custom", folder / "custom")
    own = {"model": "custom.examples:funnel", "encoding": "custom.examples:signed_planes"}
    scale = {"profiles.tiny.companions": "quick", "profiles.tiny.only": ["logistic", "beyond"]}
    change(folder, scale | {"beyond.quick.variants.own": own, "beyond.quick.games.main": ["few"]})
    study = Study(root=folder)
    models = study.train("own", section="beyond", seeds=1)
    assert models.table.parameters.item() == 385 * 128 + 129 * 32 + 33 * 3
    assert ("beyond.quick.variants.own.model", own["model"]) in study.params.plugins("tiny")
    change(folder, {"beyond.quick.variants.own.model": "custom.missing:funnel"})
    with pytest.raises(ChessevalError, match=r"beyond\.quick\.variants\.own\.model"):
        Study(root=folder)


def test_a_constant_from_another_file_is_part_of_a_model(folder, change):
    (folder / "mine").mkdir()
    (folder / "mine/sizes.py").write_text("UNITS = 4\n")
    (folder / "mine/model.py").write_text(
        "from keras import Input, Sequential, layers\n"
        "from mine.sizes import UNITS\n"
        "def build(shape):\n"
        "    hidden = [layers.Flatten(), layers.Dense(UNITS)]\n"
        "    return Sequential([Input(shape), *hidden, layers.Dense(3, 'softmax')])\n"
    )
    own = {"model": "mine.model:build", "epochs": 1}
    change(folder, {"chapter2.own": own, "profiles.tiny.only": ["own"]})
    assert results(folder).parameters.item() == 769 * 4 + 5 * 3
    (folder / "mine/sizes.py").write_text("UNITS = 8\n")
    assert results(folder).parameters.item() == 769 * 8 + 9 * 3


def test_a_lone_opponent_shrinks_with_node_shares_alone(folder):
    study = Study(root=folder)
    material = study.load("material")
    results = study.rate(material.playing(nodes=8) + material.playing(share=0.1), games=2)
    met = study.games(results).drop_duplicates("nodes").set_index("nodes").rung.to_dict()
    assert met == {8: "stockfish:1350 at 100 nodes", 10: "stockfish:1350 at 10 nodes"}


@pytest.mark.parametrize(("release", "window"), [("11 64", 8), ("15", 8), ("15.1", 4.72)])
def test_stockfish_predicts_a_draw_within_eight_of_the_dissertations_centipawns(
    stockfish, release, window
):
    other = replace(stockfish, version=f"Stockfish {release}")
    assert draw_window_of(other) == pytest.approx(window, abs=0.01)


def test_a_transfer_starts_from_its_parents_weights(folder, change):
    frozen = {"start_from": "logistic", "learning_rate": 1e-20, "corpus": "engine"}
    study = Study(root=folder)
    change(folder, {"chapter2.frozen": study.params.chapter2["logistic"] | frozen})
    change(folder, {"profiles.tiny.only": ["frozen", "logistic"]})
    study = Study(root=folder)
    parent, child = study.network("logistic"), study.network("frozen")
    assert parent.file != child.file
    kernels = (Network.load(each.file).layers[-2].kernel for each in (parent, child))
    np.testing.assert_allclose(*kernels, atol=1e-9)


def test_the_controls_order_as_they_must(folder, change):
    change(folder, {"profiles.tiny.validation_positions": 1500})
    networks = Study(root=folder).train(["majority", "material", "stockfish"]).table
    controls = networks[networks.kind == "control"].set_index("variant")
    assert controls.normalized_accuracy["majority"] == pytest.approx(1 / 3)
    assert controls.validation_accuracy.idxmin() == "majority"
    assert controls.validation_log_loss["material"] < controls.validation_log_loss["majority"]


def test_trainings_depend_on_no_code_that_searches_plays_or_reports():
    modules = imported_modules("chesseval.study.training_task")
    assert "chesseval.networks.learner" in modules
    assert not {name.split(".")[1] for name in modules} & {"engine", "arena", "stats", "report"}
    assert not modules & {"chesseval.inference.interpreter", "chesseval.networks.metrics"}
