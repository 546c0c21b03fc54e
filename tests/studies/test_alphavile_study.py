"""The settings, the recipes, and records of format version 1."""

import pandas as pd
import pytest

from chesseval import Study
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


def test_a_variants_recipe_names_the_training_that_its_settings_do(paper):
    recipes = Study("paper", root=TEMPLATE).recipes("alphavile")
    assert {name: each.design for name, each in recipes.items()} == {
        name: paper.design(name) for name in paper.variants
    }
    assert {each.schedule for each in recipes.values()} == {paper.schedule}


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"blocks": 1}, "from 0 to 0"), ({"corpus": "master"}, "Did you mean masters")],
)
def test_a_mistake_in_a_readers_recipe_is_named(change, cause):
    with pytest.raises(ChessevalError, match=cause):
        Study("quick", root=TEMPLATE).train(
            {"mine": {"like": "alphavile", **change}}, section="alphavile"
        )


def test_former_records_give_each_seeds_match_once(tmp_path):
    folder = tmp_path / "quick/alphavile/records"
    folder.mkdir(parents=True)
    (folder / "records.json").write_text('{"version": 1}')
    rating = {"points": 2, "games": 4, "elo": 90, "elo_low": 0, "elo_high": 180, "elo_se": 45}
    tables = dict.fromkeys(("checks", "planes", "sizes", "endgames"), ()) | {
        "scale": [
            {"nodes": 5, "training_games": 7, "training_positions": 70}
            | {"validation_positions": 9, "decisive_share": 0.5}
        ],
        "models": [{"variant": v, "seed": s} | rating for v in ("vit", "resnet") for s in (1, 2)],
        "matches": [
            {"comparison": question, "first": "vit", "second": "resnet", "seed": seed}
            | {"opening": 2 * seed + game // 2, "score": score}
            for question in ("hybrid", "transformer")
            for seed, scores in ((1, (1, 1, 1, 0)), (2, (0, 0.5, 0.5, 0)))
            for game, score in enumerate(scores)
        ],
    }
    for name, rows in tables.items():
        pd.DataFrame(rows).to_csv(folder / f"{name}.csv", index=False)
    (tmp_path / "params.yaml").write_bytes((TEMPLATE / "params.yaml").read_bytes())
    study = Study(root=tmp_path, records=folder, name="alphavile")
    players = study.train(["vit", "resnet"], section="alphavile").playing(nodes=5)
    matches = study.match(players["vit"], players["resnet"], games=4)
    assert matches[["wins", "draws", "losses"]].to_numpy().tolist() == [[3, 0, 1], [0, 2, 2]]
    assert matches.elo.round().tolist() == [191, -191]  # 400 log10(3)
    assert study.rate(players, games=4)[["elo", "train_games"]].to_numpy().tolist() == [[90, 7]] * 4
