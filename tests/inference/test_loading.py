"""One `load_model` for every kind of file."""

import json
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

from chesseval import explain, studies
from chesseval.cli import main
from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_evaluator, load_model, network_path
from chesseval.studies.alphavile.settings import Design, Tower
from chesseval.studies.alphavile.weights import save_weights
from chesseval.studies.texel.layout import FEATURE_NAMES, FEATURES
from chesseval.studies.texel.weights import CENTIPAWNS_PER_LOGIT, Weights

A_KNIGHT_UP = "4k3/p7/8/8/8/8/P7/1N2K3 w - - 0 1"
DESIGN = Design(tower=Tower(kind="resnet", blocks=1, channels=8))
SIXTH_STUDY = """
from chesseval.inference.evaluator import CallbackEvaluator
from chesseval.inference.model import Model

class Constant(Model):
    def evaluator(self):
        return CallbackEvaluator(self.name, lambda board: int(self.digest))

def load(path):
    return Constant(path, path.read_text()) if path.suffix == ".constant" else None
"""


def save_texel(path):
    kernel = np.zeros((FEATURES, 2), np.float32)
    kernel[FEATURE_NAMES.index("knights")] = 321 / CENTIPAWNS_PER_LOGIT
    Weights(kernel, np.zeros(0, np.float32)).save(path)


SAVERS = {
    "network": lambda path: shutil.copy(network_path("dense_64"), path),
    "texel": save_texel,
    "alphavile": lambda path: save_weights(path, DESIGN, [np.ones(9999, np.float32)]),
}


def test_a_texel_model_is_taken_wherever_a_network_is(tmp_path):
    save_texel(path := tmp_path / "tuned.npz")
    printed = CliRunner().invoke(main, ["eval", str(path), A_KNIGHT_UP, "--json"]).stdout
    assert json.loads(printed)[0]["centipawns"] == 321
    assert explain(path, A_KNIGHT_UP, nodes=50).contributions["b1"] == 321


@pytest.mark.parametrize("kind", SAVERS)
def test_a_damaged_file_of_any_kind_is_refused(tmp_path, kind):
    SAVERS[kind](path := tmp_path / "model.npz")
    assert load_model(path).name == "model"
    whole = path.read_bytes()
    middle = len(whole) // 2
    for damaged in (whole[:middle], whole[:middle] + b"oops" + whole[middle + 4 :], b""):
        path.write_bytes(damaged)
        with pytest.raises(ChessevalError, match=r"model\.npz"):
            load_model(path)


@pytest.mark.parametrize("array", ["mine", "header", "features", "design"])
def test_a_foreign_archive_is_refused(tmp_path, array):
    np.savez(tmp_path / "other.npz", **{array: np.ones(3)})
    with pytest.raises(ChessevalError, match=r"other\.npz"):
        load_model(tmp_path / "other.npz")


def test_a_study_brings_a_kind_of_model_from_its_own_folder(tmp_path, monkeypatch):
    (tmp_path / "sixth").mkdir()
    (tmp_path / "sixth/__init__.py").touch()
    (tmp_path / "sixth/loading.py").write_text(SIXTH_STUDY)
    (tmp_path / "a.constant").write_text("17")
    monkeypatch.setattr(studies, "__path__", [*studies.__path__, str(tmp_path)])
    assert explain(load_evaluator(tmp_path / "a.constant"), A_KNIGHT_UP, nodes=1).centipawns == 17
