import json
import runpy

import numpy as np
import pytest

from chesseval.data.positions import Positions, Sample
from chesseval.errors import ChessevalError
from chesseval.networks import backend
from chesseval.networks.backend import keras, standard_settings
from chesseval.networks.examples import Examples
from chesseval.networks.keras_evaluator import keras_model
from chesseval.networks.learner import Learner
from chesseval.networks.recipe import Recipe

UNUSUAL = {"floatx": "float64", "epsilon": 0.25, "image_data_format": "channels_first"}


def settings():
    config = keras.config
    return config.floatx(), config.epsilon(), config.image_data_format(), config.dtype_policy().name


@pytest.fixture
def unusual_notebook():
    with standard_settings():
        for name, value in UNUSUAL.items():
            getattr(keras.config, f"set_{name}")(value)
        keras.config.set_dtype_policy("mixed_float16")
        yield settings()


def test_a_notebook_has_its_settings_back_even_after_an_error(unusual_notebook):
    with pytest.raises(ZeroDivisionError), standard_settings():
        assert settings() == ("float32", 1e-7, "channels_last", "float32")
        raise ZeroDivisionError
    assert settings() == unusual_notebook


def test_a_users_settings_change_no_training(synthetic_games, request):
    examples = Examples.of(Positions(synthetic_games, Sample(part="training", positions=100)))

    def train():
        learner = Learner(Recipe(depth=1, width=4, head=(8,), epochs=1), seed=1)
        learner.train(examples, lambda _: {})
        return learner

    usual = train()
    theirs = request.getfixturevalue("unusual_notebook")
    trained = train()
    np.testing.assert_array_equal(trained.predict(examples), usual.predict(examples))
    restored = keras_model(trained.export({}))
    assert restored.count_params() == usual.model.count_params()
    assert settings() == theirs


def test_keras_starts_on_tensorflow_whatever_the_user_chose(start_script, tmp_path, monkeypatch):
    chosen = UNUSUAL | {"backend": "jax", "nnx_enabled": True, "x64_mode": "off"}
    (tmp_path / "keras.json").write_text(json.dumps(chosen))
    monkeypatch.setenv("KERAS_HOME", str(tmp_path))
    monkeypatch.setenv("KERAS_BACKEND", "torch")
    monkeypatch.setenv("TF_ENABLE_ONEDNN_OPTS", "0")
    for name in "KERAS_NNX_ENABLED", "KERAS_X64_MODE":
        monkeypatch.delenv(name, raising=False)
    script = start_script("""
        from chesseval.networks.backend import keras
        from tensorflow.python.util._pywrap_util_port import IsMklEnabled

        print(keras.config.backend(), IsMklEnabled(), keras.config.image_data_format())
    """)
    assert script.communicate() == ("tensorflow True channels_first\n", "")


def test_keras_already_on_another_backend_is_refused(monkeypatch):
    monkeypatch.setattr(keras.config, "backend", lambda: "jax")
    with pytest.raises(ChessevalError, match="has loaded it on jax"):
        runpy.run_path(backend.__file__)
