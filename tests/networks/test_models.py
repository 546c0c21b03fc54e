import numpy as np
import pytest

from chesseval.networks.architecture import Architecture
from chesseval.networks.layers import FlatConv3D, ThinConv2D
from chesseval.networks.models import build_model, describe_layers
from chesseval.studies.dissertation import printed
from chesseval.study.params import load_params
from chesseval.study.workspace import TEMPLATE


def test_the_34_variants_have_the_dissertations_names_chapters_and_parameters():
    params = load_params(TEMPLATE / "params.yaml")
    theirs = printed.variants()[["variant", "chapter", "parameters"]].to_numpy().tolist()
    assert len(theirs) == 34
    assert theirs == [
        [name, params.chapter_of(name), build_model(params.variants()[name]).count_params()]
        for name, _, _ in theirs
    ]


@pytest.mark.parametrize(("kind", "shape"), [(FlatConv3D, (1, 12, 8, 8)), (ThinConv2D, (2, 8, 8))])
def test_a_quick_convolution_is_the_real_one(kind, shape):
    inputs = np.random.default_rng(0).normal(size=(3, *shape)).astype(np.float32)
    quick, real = kind(5, 3, padding="same"), kind.__base__(5, 3, padding="same")
    expected = real(inputs)
    quick.build(inputs.shape)
    quick.set_weights(real.get_weights())
    np.testing.assert_allclose(quick(inputs), expected, atol=1e-5)


@pytest.mark.parametrize("body", ["conv2d", "conv3d", "dense"])
def test_settings_combine(body):
    combined = Architecture(body=body, embedding=(2, 4, 3), activation="crelu", batch_norm=True)
    assert build_model(combined)(np.ones((2, 12, 8, 8))).shape == (2, 3)


def test_layers_are_described_as_table_4_10_has_them():
    layers = describe_layers(build_model(Architecture(body="conv3d", pooling=False)))
    rows = [tuple(layer.values()) for layer in layers]
    assert ("Conv3D", "1 × 12 × 8 × 32", 6944) in rows
    assert ("Flatten", "3072", 0) in rows
