"""The recipes, and records of format version 1."""

import pandas as pd
import pytest

from chesseval import Study
from chesseval.study.workspace import TEMPLATE


def test_each_idea_changes_one_key_of_the_main_recipe():
    recipes = Study("laptop", root=TEMPLATE).recipes("triplets")
    changes = {name: set(each) - set(recipes["triplets"]) for name, each in recipes.items()}
    assert changes["triplets_small"] == {("width", 32)}
    assert changes["triplets_strong"] == {("corpus", "masters")}


def test_the_full_scale_trains_the_sources_width_once_and_only_on_one_corpus():
    study = Study("full", root=TEMPLATE)
    recipes = study.recipes("triplets")
    assert list(recipes) == ["triplets", "triplets_small", "Sunfish"]
    assert recipes["triplets"].width == 2048
    assert study.settings("triplets").corpora() == [("corpus", "lichess")]
    assert (study.seeds_in("triplets"), study.seeds_in("beyond")) == (1, 3)


def former_study(root, matches):
    """Each match is `(variant, opponent, nodes, wins)`, of four games for each of two seeds."""
    folder = root / "quick/triplets/records"
    folder.mkdir(parents=True)
    (folder / "records.json").write_text('{"version": 1}')
    seeds = [{"variant": v, "seed": s} for v in ("triplets", "triplets_small") for s in (1, 2)]
    unused = ("losses", "shares", "examples", "speeds", "searches", "sunfish_nodes")
    tables = dict.fromkeys(unused, seeds) | {
        "scale": [{"nodes": 120, "sunfish_nodes": 100, "sunfish": "Sunfish 1"}],
        "models": seeds,
        "ratings": [{"variant": "Sunfish", "seed": 1, "games": 4, "elo": 1300}],
        "matches": [
            {"variant": variant, "opponent": opponent, "seed": seed, "nodes": nodes}
            | {"opening": game // 2, "points": int(game < wins), "fault": None}
            for variant, opponent, nodes, wins in matches
            for seed in (1, 2)
            for game in range(4)
        ],
    }
    for name, rows in tables.items():
        pd.DataFrame(rows).to_csv(folder / f"{name}.csv", index=False)
    (root / "params.yaml").write_bytes((TEMPLATE / "params.yaml").read_bytes())
    return Study(root=root, records=folder, name="triplets")


@pytest.mark.parametrize(("in_equal_time", "wins"), [(240, 2), (120, 1)])
def test_former_records_give_each_match_to_the_player_that_played_it(tmp_path, in_equal_time, wins):
    matches = [
        ("triplets_small", "triplets", 120, 1),
        ("triplets_small, equal time", "triplets", in_equal_time, wins),
        ("triplets, MTD(f)", "triplets", 120, 3),
        ("triplets, 120 nodes", "Sunfish", 120, 0),
    ]
    study = former_study(tmp_path, matches)
    models = study.train(["triplets", "triplets_small", "Sunfish"], section="triplets")
    main, small, sunfish = (models[name] for name in models.variants)
    ideas = small + small.playing(nodes=in_equal_time) + main.playing(search="MTD(f)")
    assert study.match(ideas, main, games=4).wins.tolist() == [1, 1, wins, wins, 3, 3]
    assert study.match(main, sunfish.playing(nodes=100), games=4).losses.tolist() == [4, 4]
    assert study.rate(sunfish.playing(nodes=100), games=4).elo.tolist() == [1300]
