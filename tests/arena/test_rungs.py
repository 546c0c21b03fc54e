from random import Random

import pytest
from pydantic import ValidationError

from chesseval.arena.rungs import ANCHOR, Rung, next_rung
from chesseval.study.params import load_params
from chesseval.study.workspace import TEMPLATE

RUNGS = load_params(TEMPLATE / "params.yaml").ladders["standard"]
RATINGS = {rung: 300 * step for step, rung in enumerate(RUNGS)}


def test_names_tell_rungs_apart():
    assert ANCHOR.name == "stockfish:1800 at 50000 nodes"
    assert len({rung.name for rung in RUNGS}) == len(RUNGS)


@pytest.mark.parametrize("wrong", [{"nodes": 0}, {"random_share": 2}, {"levle": 1}])
def test_a_wrong_rung_is_refused(wrong):
    with pytest.raises(ValidationError):
        Rung(**{"level": 1800, "nodes": 1} | wrong)


def test_a_player_with_few_nodes_starts_low():
    assert RATINGS[next_rung(RATINGS, [], 0, 100)] <= 300 < RATINGS[next_rung(RATINGS, [], 0, None)]


@pytest.mark.parametrize("nodes", [None, 100])
@pytest.mark.parametrize("strength", [-900, 100, 750, 1500, 3500])
def test_a_player_soon_meets_the_rungs_near_it(strength, nodes):
    random, results = Random(strength), []
    for turn in range(30):
        rung = next_rung(RATINGS, results, turn, nodes)
        expected = 1 / (1 + 10 ** ((RATINGS[rung] - strength) / 400))
        results.append((rung, sum(random.random() < expected for _ in range(2))))
    nearest = min(max(strength, 0), max(RATINGS.values()))
    assert all(abs(RATINGS[rung] - nearest) <= 450 for rung, _ in results[8:])
