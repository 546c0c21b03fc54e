"""`chesseval train` with any recipe, and from a network's weights, outside any study."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import chesseval
from chesseval.cli import main
from chesseval.data.positions import Positions, Sample
from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_evaluator, network_path
from chesseval.inference.network import Network
from chesseval.networks.export import export_network
from chesseval.networks.fitting import seeded_model
from chesseval.networks.models import build_model
from chesseval.networks.probes import probe_boards
from chesseval.rules.notation import to_fen
from chesseval.study.api import study_params
from chesseval.study.named_recipes import named_variant
from chesseval.study.params import Params

BARELY = "--epochs 1 --positions 300 --set optimizer=sgd --set learning_rate=1e-6"


@pytest.fixture
def train(synthetic_games, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("games").symlink_to(synthetic_games.path)

    def run(arguments):
        words = f"train --games games --out mine.npz --json {arguments}".split()
        return CliRunner().invoke(main, words, catch_exceptions=False)

    return run


def gap(first, second):
    scores = (load_evaluator(each).scores(probe_boards()) for each in (first, second))
    return np.abs(np.subtract(*scores)).max()


def test_the_champions_recipe_is_the_one_that_made_the_shipped_network():
    made, params = Network.load(network_path("champion")).record["recipe"], study_params()
    assert named_variant(params, "champion", {}).model_dump(mode="json").items() >= made.items()
    assert named_variant(params, "no_dropout", {}).body == "conv2d"
    with pytest.raises(ChessevalError, match=r"^baseline: the two views of halfkp"):
        named_variant(params, "baseline", {"encoding": "halfkp"})
    assert named_variant(params, "beyond.no_dropout", {}).body == "dense"


def test_an_experiments_variant_is_found_by_either_name():
    variants = {"quiet": {"grid": {"width": [5, 6]}}, "mirrored": {"like": "dense_64", "width": 7}}
    params = Params(**study_params().model_dump() | {"experiments": {"q": {"variants": variants}}})
    names = ("quiet_width_6", "mirrored", "q.mirrored", "beyond.mirrored")
    assert [named_variant(params, name, {}).width for name in names] == [6, 7, 7, 64]


def test_a_blend_goes_on_from_a_shipped_network_in_its_centipawns(train):
    done = train(
        f"champion --from champion {BARELY} --set evaluation_share=0.5 --set ten_to_one=500"
    )
    metrics, record = json.loads(done.stdout), Network.load("mine.npz").record
    assert gap("mine.npz", "champion") <= 1
    assert metrics["evaluation_error"] == pytest.approx(metrics["evaluation_error_before"], 0.01)
    assert metrics["validation_accuracy"] > 0.5
    assert record["fitting"]["evaluation_share"] == 0.5
    assert record["parent"]["network"] == Network.load(network_path("champion")).digest


def test_any_network_goes_on_in_its_own_layers_and_from_evaluations_alone(train, synthetic_games):
    boards, _ = Positions(synthetic_games, Sample(part="training", positions=200)).load()
    Path("a.epd").write_text("".join(f"{to_fen(board)} ce 300;\n" for board in boards))
    chesseval.load_games("a.epd", store="positions")
    shutil.copy(network_path("dense_64"), "old.npz")
    done = train("champion --from old.npz --keep-layers --games positions --set quiet=false")
    metrics = json.loads(done.stdout)
    assert metrics["parameters"] == Network.load("old.npz").record["parameters"]
    assert metrics["evaluation_error"] < metrics["evaluation_error_before"]
    assert "validation_accuracy" not in metrics
    assert "no results" in train("dense_64 --games positions").stderr


@pytest.mark.parametrize(
    "layers", ["--set activation=clipped_relu --set output_buckets=2", "--keep-layers"]
)
def test_a_network_by_king_with_output_buckets_goes_on(train, layers):
    keys = {"activation": "clipped_relu", "output_buckets": 2, "width": 4, "ten_to_one": 5000}
    recipe = named_variant(study_params(), "champion", keys)
    model = seeded_model(lambda: build_model(recipe), 1)
    export_network(model, recipe.load_encoding(), {}, scale=recipe.scale).save("old.npz")
    narrow = "" if layers == "--keep-layers" else "--set width=4"
    done = train(f"champion --from old.npz {BARELY} {layers} {narrow}")
    # A file's own layers have no common kernel.
    common = model.layers[1].common.numpy().size if layers == "--keep-layers" else 0
    assert json.loads(done.stdout)["parameters"] == model.count_params() - common
    assert (
        gap("mine.npz", "old.npz") <= 1 < np.ptp(load_evaluator("old.npz").scores(probe_boards()))
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("dense_192 --from dense_64", "Give --set width=64, or --keep-layers"),
        ("dense_64 --from dense_64 --set encoding=one_hot_squares", "--set encoding=one_hot,"),
        ("dense_64 --from mine.npz --force", "would overwrite"),
        ("dense_64 --from nothing", "'nothing' is neither"),
        ("dense_64 --set width", "not KEY=VALUE"),
        ("dense_64 --set head=[32,", "as in params.yaml"),
        ("dense_64 --set head=32", "should be a list"),
        ("dense_64 --set widht=8", "Did you mean width"),
        ("dense_64 --set width=8 --set width=9", "set twice"),
        ("dense_64 --set seed=2", "see --seed"),
        ("dense_64 --set epochs=2 --epochs 3", "disagree"),
        ("champion --games bare", "`chesseval label`"),
    ],
)
def test_a_mistake_is_named_and_the_old_network_stays(train, arguments, cause):
    Path("bare.pgn").write_text("1. e4 1-0")
    chesseval.load_games("bare.pgn", store="bare")
    before = Path(shutil.copy(network_path("dense_64"), "mine.npz")).read_bytes()
    assert cause in train(arguments).stderr
    assert Path("mine.npz").read_bytes() == before
