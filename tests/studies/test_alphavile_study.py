"""The settings, and the words that the report puts to its numbers."""

import pandas as pd
import pytest
from chesseval.report.companions import alphavile_findings as findings

from chesseval.errors import ChessevalError
from chesseval.studies.alphavile.settings import AlphaVile, Tower
from chesseval.study.mistakes import checked
from chesseval.study.params import load_params
from chesseval.study.workspace import TEMPLATE

HYBRID = {"kind": "alphavile", "blocks": 2, "channels": 96, "inner": [8, 8], "transformers": [1]}


@pytest.fixture(scope="module")
def paper():
    return load_params(TEMPLATE / "params.yaml").companion_settings("paper", "alphavile")


def test_the_sizes_are_those_of_the_published_table(paper):
    # Transformer blocks, all blocks, channels.
    table = {
        "tiny": (1, 15, 192),
        "small": (1, 22, 192),
        "normal": (2, 26, 224),
        "large": (2, 37, 224),
    }
    sizes = paper.sizes
    assert {n: (len(t.transformers), t.blocks, t.channels) for n, t in sizes.items()} == table
    assert all(tower.transformers[-1] == tower.blocks - 1 for tower in sizes.values())
    assert {tower.attended_channels for tower in sizes.values()} == {160}
    assert paper.design("alphavile").tower == sizes["normal"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"transformers": [2]}, "from 0 to 1"),
        ({"channels": 100}, "multiple of head_width"),
        ({"channels": 64}, "at least 3 x head_width"),
        ({"inner": None}, "give inner"),
        ({"kind": "vit"}, "has no transformers"),
    ],
)
def test_a_tower_that_cannot_be_built_is_refused(change, cause):
    checked(Tower, HYBRID)
    with pytest.raises(ChessevalError, match=cause):
        checked(Tower, HYBRID | change)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"entrants": ["nobody"]}, "entrants names nobody"),
        ({"entrants": ["vit", "vit"]}, "twice"),
        ({"towers": {}}, "not among towers"),
        ({"towers": {"vit": HYBRID | {"chanels": 8}}}, "Did you mean channels"),
        ({"match_games": 3}, "pairs"),
    ],
)
def test_a_mistake_in_the_section_is_named(paper, change, cause):
    with pytest.raises(ChessevalError, match=cause):
        checked(AlphaVile, paper.model_dump() | change)


def compared(seeds):
    """`new` is more accurate, no different in value loss, and scores a quarter of the points."""
    models = pd.DataFrame(
        {"variant": name, "seed": seed, "accuracy": level + seed / 10}
        | dict.fromkeys(("value_loss", "combined_loss", "latency"), seed)
        for name, level in (("new", 30), ("old", 20))
        for seed in range(seeds)
    )
    matches = pd.DataFrame(
        {"comparison": name, "first": "new", "second": "old", "seed": seed}
        | {"opening": game // 2, "score": game % 2 / 2}
        for name in ("inputs", "heads", "features", "hybrid", "transformer")
        for seed in range(seeds)
        for game in range(60)
    )
    return findings.differences(models, findings.seed_differences(models, matches))


def test_the_words_follow_the_numbers():
    found = compared(seeds=3)
    text = findings.read_comparison(found.loc["inputs"])
    assert "predicts moves better** than `old`: +10.00" in text
    assert "too small to tell which predicts results" in text
    assert "plays worse** than `old`: −191" in text  # 400 log10(1 / 3)
    verdicts = findings.verdicts(found)["verdict"].str.split().str[0].tolist()
    assert verdicts == ["too", "too", "opposite", "same", "opposite", "opposite", "same"]


def test_one_seed_decides_nothing():
    found = compared(seeds=1)
    assert "needs more seeds" in findings.read_comparison(found.loc["inputs"])
    assert set(findings.verdicts(found)["verdict"]) == {"too small to tell"}
