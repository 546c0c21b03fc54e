"""Exported files in ONNX Runtime and in plain Keras, on inputs made with python-chess."""

import json
import re
import sys
from pathlib import Path

import chess
import numpy as np
import onnx
import onnxruntime
import pytest
from click.testing import CliRunner

import chesseval
from chesseval.cli import main
from chesseval.data.encodings import ENCODINGS, encode_boards
from chesseval.inference import layers as ours
from chesseval.inference.loading import load_evaluator, network_path
from chesseval.inference.model import SlowNetworkWarning
from chesseval.inference.network import Network
from chesseval.networks import onnx_files
from chesseval.networks.backend import keras
from chesseval.networks.export import export_network
from chesseval.networks.models import build_model
from chesseval.networks.plugins import load_plugin
from chesseval.networks.probes import probe_boards
from chesseval.networks.recipe import Recipe
from chesseval.rules.board import BOARD
from chesseval.rules.notation import board_from_fen

layers = keras.layers
ROOT = Path(__file__).parents[2]
SHIPPED = [("baseline", "one_hot"), ("laptop_champion", "one_hot"), ("champion", "king_buckets")]
EVERY_KIND_OF_LAYER = ROOT / "tests/inference/version_1.npz"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(arguments):
    return CliRunner().invoke(main, arguments.split(), catch_exceptions=False)


def in_onnx_runtime(file, inputs):
    onnx.checker.check_model(file, full_check=True)
    return onnxruntime.InferenceSession(file).run(None, {"input": inputs})[0]


def in_plain_keras(file, inputs):
    registered = keras.saving.get_custom_objects()
    with pytest.MonkeyPatch.context() as patch:
        for name in list(registered):
            patch.delitem(registered, name)
        return np.asarray(keras.saving.load_model(file)(inputs))


RUNTIMES = {"a.onnx": in_onnx_runtime, "a.keras": in_plain_keras}


def assert_gives(net, boards, outputs):
    evaluator = load_evaluator(net)
    if outputs.shape[1] == 3:
        np.testing.assert_allclose(outputs, evaluator.probabilities(boards), atol=1e-4)
    else:
        np.testing.assert_allclose(outputs[:, 0], evaluator.scores(boards), atol=1.1)


def saved(*chain, shape=(2, 8, 8)):
    keras.utils.set_random_seed(0)
    model = keras.Sequential([keras.Input(shape), *chain])
    model.save("a.keras")
    return model


@pytest.mark.parametrize("file", RUNTIMES)
@pytest.mark.parametrize(("net", "encoding"), SHIPPED)
def test_the_manuals_input_gives_the_engines_evaluation(games, net, encoding, file):
    manual = (ROOT / "docs/training.md").read_text()
    names = {"np": np, "chess": chess}
    exec(re.search(r"(?ms)^def one_hot.*?(?=^chesseval\.export)", manual)[0], names)
    facts = json.loads(run(f"export {net} --out {file} --json").stdout)
    assert (facts["encoding"], facts["custom_layers"]) == (encoding, [])
    outputs = RUNTIMES[file](file, np.array([names[encoding](board) for board in games]))
    assert_gives(net, np.array([board_from_fen(board.fen()) for board in games], BOARD), outputs)


@pytest.mark.parametrize("file", RUNTIMES)
def test_every_kind_of_layer_is_exported(file):
    chesseval.export(EVERY_KIND_OF_LAYER, file)
    inputs = encode_boards(probe_boards(), Network.load(EVERY_KIND_OF_LAYER).encoding)
    assert_gives(EVERY_KIND_OF_LAYER, probe_boards(), RUNTIMES[file](file, inputs))


def test_windows_of_any_stride_reach_onnx():
    chance, encoding = np.random.default_rng(0), ENCODINGS["one_hot"]
    for _ in range(12):
        window, strides = (tuple(chance.integers(1, 5, 2).tolist()) for _ in range(2))
        weights = {"kernel": chance.normal(size=(*window, 8, 2)), "bias": np.ones(2)}
        first = ours.Convolution(**weights, strides=strides, padding="same")
        reduction = str(chance.choice(["max", "average"]))
        second = ours.Pooling(reduction=reduction, window=strides, strides=window, padding="same")
        size = int(np.prod(second.output_shape(first.output_shape(encoding.shape))))
        last = ours.Dense(kernel=chance.normal(size=(size, 1)), bias=np.zeros(1))
        chain = (first, second, ours.Reshape(shape=(size,)), last)
        Network(encoding=encoding, output="score", layers=chain, scale=50).save("a.npz")
        chesseval.export("a.npz", "a.onnx")
        outputs = in_onnx_runtime("a.onnx", encode_boards(probe_boards(), encoding))
        assert_gives("a.npz", probe_boards(), outputs)


@pytest.mark.parametrize(("net", "encoding"), SHIPPED)
def test_a_network_comes_back_from_keras_as_it_was(net, encoding):
    chesseval.export(net, "a.keras")
    done = run(f"import a.keras --encoding {encoding} --out a.npz --json")
    assert (json.loads(done.stdout)["compiles"], done.stderr) == (True, "")
    assert Network.load("a.npz").digest == Network.load(network_path(net)).digest


@pytest.mark.parametrize(
    "keys",
    [
        {"body": "residual", "encoding": "full_planes", "output_buckets": 3},
        {"encoding": "king_buckets", "activation": "squared_clipped_relu", "output_buckets": 4},
        {"encoding": "halfkp", "activation": "crelu", "outputs": 1},
    ],
    ids=lambda keys: keys["encoding"],
)
def test_any_recipes_network_goes_to_both_and_comes_back_as_it_was(keys):
    recipe = Recipe(**{"body": "dense", "depth": 1, "width": 4, "head": [4]} | keys)
    model, chance = build_model(recipe), np.random.default_rng(0)
    model.set_weights([chance.normal(0, 0.3, each.shape) for each in model.weights])
    network = export_network(model, recipe.load_encoding(), {}, scale=recipe.scale)
    network.save("a.npz")
    inputs = encode_boards(probe_boards(), network.encoding)
    for file, runtime in RUNTIMES.items():
        assert chesseval.export("a.npz", file)["encoding"] == recipe.encoding
        assert_gives("a.npz", probe_boards(), runtime(file, inputs))
    assert chesseval.import_keras("a.keras", "b.npz", encoding=recipe.encoding)["compiles"]
    assert Network.load("b.npz").digest == network.digest


def test_a_module_is_imported_only_if_the_user_names_it(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(Path.cwd())])
    Path("halving.py").write_text(
        "import keras\n@keras.saving.register_keras_serializable('halving')\n"
        "class Half(keras.layers.Layer):\n    def call(self, x):\n        return x / 2\n"
    )
    saved(layers.Flatten(), load_plugin("halving:Half")(), layers.Dense(3, "softmax"))
    del sys.modules["halving"], keras.saving.get_custom_objects()["halving>Half"]
    assert "a Half, which Keras lacks" in run("import a.keras --encoding ranks --out a.npz").stderr
    assert "halving" not in sys.modules
    assert not run("import a.keras --encoding ranks --out a.npz --plugin halving").exit_code
    assert chesseval.export("a.npz", "b.keras")["custom_layers"] == ["Half"]


def test_a_flat_model_in_pawns_is_imported_with_its_scale():
    model = saved(layers.Dense(4, "relu"), layers.Dense(1, "tanh"), shape=(128,))
    assert "--scale" in run("import a.keras --encoding ranks --out a.npz").stderr
    chesseval.import_keras("a.keras", "a.npz", encoding="ranks", scale=100)
    inputs = encode_boards(probe_boards(), ENCODINGS["ranks"]).reshape(-1, 128)
    assert_gives("a.npz", probe_boards(), 100 * np.asarray(model(inputs)))


def test_a_model_in_half_precision_is_imported():
    half = {"dtype": "mixed_bfloat16"}
    model = saved(layers.Flatten(), layers.Dense(8, "relu", **half), layers.Dense(3, "softmax"))
    chesseval.import_keras("a.keras", "a.npz", encoding="ranks")
    expected = model(encode_boards(probe_boards(), ENCODINGS["ranks"]))
    found = load_evaluator("a.npz").probabilities(probe_boards())
    np.testing.assert_allclose(found, expected, atol=0.02)


def test_an_export_that_disagrees_with_the_engine_is_not_written(monkeypatch):
    monkeypatch.setattr(onnx_files, "run", lambda _, inputs: np.zeros((len(inputs), 1)))
    assert "apart, so nothing was written" in run("export champion --out a.onnx").stderr
    assert not list(Path().iterdir())


def test_a_model_that_does_not_compile_goes_in_and_out_through_keras_alone():
    model = saved(layers.Flatten(), layers.LayerNormalization(), layers.Dense(3, "softmax"))
    with pytest.warns(SlowNetworkWarning):
        assert not chesseval.import_keras("a.keras", "a.npz", encoding="ranks")["compiles"]
    chesseval.export("a.npz", "b.keras")
    inputs = encode_boards(probe_boards(), ENCODINGS["ranks"])
    np.testing.assert_allclose(in_plain_keras("b.keras", inputs), model(inputs), atol=1e-6)
    assert "only Keras runs" in run("export a.npz --out a.onnx").stderr


def test_code_in_a_file_is_not_run_even_where_keras_would():
    mark = lambda x: __import__("pathlib").Path("ran").touch() or x  # noqa: E731
    saved(layers.Lambda(mark), layers.Flatten(), layers.Dense(1))
    Path("ran").unlink()
    with keras.src.saving.serialization_lib.SafeModeScope(False):
        assert "Lambda layer" in run("import a.keras --encoding ranks --out a.npz").stderr
    assert [path.name for path in Path().iterdir()] == ["a.keras"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("import a.keras --encoding one_hot --out new.npz", "Did you mean ranks?"),
        ("import a.keras --encoding rank --out new.npz", "one of one_hot"),
        ("import a.keras --encoding ranks --out new.npz", "three probabilities from a softmax"),
        ("import a.keras --encoding ranks --out new.npz --scale 2", "has three"),
        ("import a.keras --encoding ranks --out new.npz --scale nan", "scale must be"),
        ("import a.keras --encoding ranks --out a.keras --force", "would overwrite"),
        ("import a.keras --encoding ranks --out mine.onnx", "--force"),
        ("import mine.onnx --encoding ranks --out new.npz", "not a file that Keras 3 wrote"),
        ("import b.keras --encoding ranks --out new.npz", "cannot read b.keras"),
        ("export champion --out a.keras", "--force"),
        ("export champion --out mine.onnx", "--force"),
        ("export champion --out new.h5", "must end in .keras or .onnx"),
        ("export material --out new.onnx", "no network of layers"),
        ("export a.keras --out new.onnx", "not a network"),
    ],
)
def test_a_mistake_is_named_and_no_file_changes(arguments, cause):
    saved(layers.Flatten(), layers.Dense(3))
    Path("mine.onnx").write_text("mine")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in run(arguments).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_export_replaces_its_own_file_until_the_user_has_changed_it():
    for file in RUNTIMES:
        for net in ("champion", "dense_64"):
            chesseval.export(net, file)
    keras.saving.load_model("a.keras").save("a.keras")
    model = onnx.load("a.onnx")
    model.graph.node[0].name = "mine"
    onnx.save(model, "a.onnx")
    for file in RUNTIMES:
        assert "--force" in run(f"export champion --out {file}").stderr


def test_a_missing_extra_is_named_with_the_cure(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.delitem(sys.modules, "chesseval.networks.onnx_files", raising=False)
    assert "pip install onnx onnxruntime" in run("export champion --out a.onnx").stderr
