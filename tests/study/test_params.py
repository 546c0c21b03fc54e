import re
import subprocess
import sys

import pytest

from chesseval.errors import ChessevalError
from chesseval.study.corpora import open_corpus
from chesseval.study.params import Scoring, load_params
from chesseval.study.study import Study
from chesseval.study.variants import SHIPPED, Variant
from chesseval.study.workspace import TEMPLATE


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("profile", "quik", "profile: 'quik' is unknown. Did you mean quick?"),
        ("chapter4.dense_64.widht", 8, "chapter4.dense_64.widht: no such key. Did you mean width?"),
        ("chapter4.dense_64.width", 0, "chapter4.dense_64.width: should be greater than or equal"),
        (
            "chapter4.dense_64.body",
            "dence",
            "'conv3d', 'dense' or 'residual' (it is 'dence')",
        ),
        ("chapter4.dense_64.head", 64, "chapter4.dense_64.head: should be a list, as in [64]"),
        ("chapter4.dense_64.loss", "hinge", "chapter4.dense_64.loss: should be one of"),
        ("chapter4.dense_64.grid", {"width": 8}, "chapter4.dense_64.grid.width: should be a list"),
        ("chapter4.dense_64.grid", {"widht": [8]}, "Did you mean width?"),
        ("chapter4.huge", {"grid": dict.fromkeys("abcd", [1] * 99)}, "at most 1,000 points"),
        ("chapter4.sigmoid", {}, "chapter5.sigmoid: the name sigmoid is taken"),
        ("chapter4.<b>", {}, "a name takes up to 120 letters"),
        ("chapter4.flat", {"encoding": "signed_ranks"}, "cannot be pooled: set pooling: false"),
        ("chapter4.own", {"start_from": "tcec"}, "chapter4.own.start_from: 'tcec' is unknown"),
        ("chapter2.transfer.width", 8, "chapter2.transfer.width: must be as in baseline"),
        ("chapter4.dense_64.node_shares", [0.1], "node_shares: should include 1"),
        ("chapter4.dense_64.model", "own:tower", "chapter4.dense_64.body: has no effect"),
        ("scoring.metrics", {"wins": "own:metric"}, "wins is already a column"),
        ("baseline.head_dropout", 50, "baseline.head_dropout: should be less than 1 (it is 50)"),
        ("corpora.tcec_labelled.like", "tcek", "tcec_labelled is like tcek, which is not listed"),
        ("corpora.tcec_labelled.labels.deep", 2, "labels.deep: no such key. Did you mean depth?"),
        ("beyond.quick.variants.quiet.qiet", True, "quiet.qiet: no such key. Did you mean quiet?"),
        (
            "beyond.quick.variants.quiet.like",
            "mirrored",
            "quiet is like itself, by way of mirrored",
        ),
        ("beyond.quick.variants.quiet.outputs", 2, "variants.quiet.outputs: should be 1 or 3"),
        ("beyond.quick.champion.games", "best", "champion learns from best, which is not a key"),
        ("beyond.quick.forerunners", {"quiet": {}}, "forerunners: the name quiet is taken"),
        ("beyond.quick.games.weak", ["lichess_week"], "Did you mean lichess_weak?"),
        ("beyond.quick.start.loss", "hinge", "start.loss: should be one of"),
        ("beyond.quick.cheap", "tiny", "cheap: tiny is not among the variants"),
        ("profiles.quick.sedes", 3, "profiles.quick.sedes: no such key. Did you mean seeds?"),
        ("profiles.quick.games", 7, "profiles.quick.games: games are played in pairs"),
        ("profiles.quick.only", ["dense64"], "Did you mean dense_64?"),
        ("corpora.lichess.selection.min_elo", 1, "corpora.lichess.selection.min_elo: no such key"),
        ("ladders.own", [{"level": 1500, "node": 9}], "ladders.own.0.node: no such key"),
        ("baseline.width", 3000, "baseline: the network is too large: it needs 288,000 values"),
        ("chapter4.big", {"depth": 90, "batch_norm": True}, "277 layers, and the limit is 256"),
        ("chapter4.big", {"embedding": [65, 65, 1]}, "cells in one grid, and the limit is 4,096"),
        ("chapter4.dense_64.width", 16384, "parameters, and the limit is 66,846,720"),
        ("chapter4.big", {"width": 1800, "head": []}, "values, and the limit is 67,108,864"),
        ("chapter4.big", {"grid": {"width": [8, 9000]}}, "chapter4.big, as big_width_9000: the"),
        ("chapter4.big", {"encoding": "a:b", "width": 9000}, "chapter4.big, with any encoding:"),
        ("beyond.quick.variants.quiet.width", 9000, "beyond.quick.variants.quiet: the network is"),
        ("beyond.quick.champion.head", [9000] * 2, "beyond.quick.champion: the network is too"),
        ("regression.quick.networks.wide.head", [4096] * 6, "regression.quick.networks.wide: the"),
        ("triplets.quick", {"width": 4096, "depth": 5}, "triplets.quick.width: the network is too"),
        ("chapters4", {}, "chapters4: no such key. Did you mean chapter4?"),
    ],
)
def test_a_mistake_is_named_with_its_likely_fix(change, tmp_path, key, value, message):
    with pytest.raises(ChessevalError, match=re.escape(message)):
        load_params(change(tmp_path, {key: value}))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "should hold keys"),
        ("a: [1", "not valid YAML"),
        ("a: 1\na: 2", 'duplicate key "a"'),
        ("a: 1\nb:\xa02\nc: 3", "Line 2 has a no-break space"),
    ],
)
def test_a_broken_file_is_explained(tmp_path, text, message):
    (tmp_path / "params.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(ChessevalError, match=message):
        load_params(tmp_path / "params.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    original = TEMPLATE / "params.yaml"
    (tmp_path / "params.yaml").write_text(original.read_text(), encoding, newline="\r\n")
    assert load_params(tmp_path / "params.yaml").model_dump() == load_params(original).model_dump()


def test_sizes_are_checked_without_tensorflow(change, tmp_path):
    change(tmp_path, {"chapter4.dense_64.width": 16384})
    script = "import sys; sys.modules['tensorflow'] = None; from chesseval.cli import main; main()"
    command = [sys.executable, "-c", script, "train", "dense_64", "--games", "x", "--out", "y"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "chapter4.dense_64: the network is too large" in said


def test_a_grid_becomes_a_variant_for_each_point(change, tmp_path):
    grid = {"body": "dense", "grid": {"width": [16, 32], "learning_rate": [0.5, 1.0]}}
    params = load_params(change(tmp_path, {"chapter4": {"small": grid}}))
    found = {
        n: (v.body, v.width, v.learning_rate) for n, v in params.variants().items() if "small" in n
    }
    assert found == {
        "small_width_16_learning_rate_0.5": ("dense", 16, 0.5),
        "small_width_16_learning_rate_1": ("dense", 16, 1),
        "small_width_32_learning_rate_0.5": ("dense", 32, 0.5),
        "small_width_32_learning_rate_1": ("dense", 32, 1),
    }
    change(tmp_path, {"profiles.quick.only": ["small"]})
    assert list(Study(root=tmp_path).variants()) == list(found)


@pytest.mark.parametrize(
    ("only", "nodes", "expected"),
    [
        ([], None, []),
        ([], 50, list(SHIPPED)),
        (["baseline (shipped)"], None, ["baseline (shipped)"]),
        (["baseline (shipped)"], 50, ["baseline (shipped)"]),
    ],
)
def test_only_may_name_shipped_networks(tmp_path, change, only, nodes, expected):
    keys = {"profiles.quick.only": ["dense_64", *only], "profiles.quick.shipped_nodes": nodes}
    change(tmp_path, keys)
    assert Study(root=tmp_path).selected() == ["dense_64", *expected]


def test_paper_holds_the_dissertations_numbers():
    study = Study("paper", root=TEMPLATE)
    scale, variants = study.scale, study.variants()
    assert (scale.training_games, scale.validation_games, scale.seeds) == (429_000, 58_500, 3)
    assert (scale.games, variants["dense_192"].node_limits(scale.nodes)) == (500, [50_000, 5000])
    smaller = ("less_chess", "even_less_chess", "almost_no_chess")
    games = [round(variants[name].game_share * scale.training_games) for name in smaller]
    assert games == [214_500, 117_000, 58_500]
    assert study.params.baseline == Variant()
    assert Scoring().draw_window == 0.0008


@pytest.mark.parametrize(
    ("path", "message"),
    [("nowhere.towers:tall", "no file nowhere/towers.py"), ("my_towers:tal", "Did you mean tall?")],
)
def test_a_missing_plugin_is_found_before_any_work(change, tmp_path, path, message):
    (tmp_path / "my_towers.py").write_text("raise SystemExit\ndef tall(shape): ...")
    change(tmp_path, {"chapter4.own": {"model": path}})
    with pytest.raises(ChessevalError, match=f"chapter4.own.model: .*{re.escape(message)}"):
        Study(root=tmp_path)


def test_a_missing_corpus_says_how_to_get_it(change, tmp_path):
    change(tmp_path, {"corpora.lichess.urls": []})
    with pytest.raises(ChessevalError, match=r"lichess is missing.*machine\.corpus_folder"):
        open_corpus(Study("laptop", root=tmp_path), "lichess")


def test_a_local_file_wins_over_an_address(change, tmp_path, monkeypatch):
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("it began to download"))
    change(tmp_path, {"corpora.lichess.urls": ["http://127.0.0.1:9/games.pgn"]})
    (tmp_path / "corpora").mkdir()
    for part, move in enumerate(("e4", "d4", "c4", "Nf3"), 1):
        (tmp_path / "corpora" / f"lichess_{part}.pgn").write_text(f"1. {move} e6 1-0")
    assert len(open_corpus(Study("laptop", root=tmp_path), "lichess")) == 4
