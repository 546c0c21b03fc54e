import numpy as np
import pandas as pd
import pytest

from chesseval.stats.bounds import is_bound, open_ends
from chesseval.stats.performance import performance_ratings
from chesseval.stats.ratings import fit_ratings

RATING = ["elo", "elo_low", "elo_high", "elo_se"]


def pairs_of(points, elo=1800.0, margin=0.0, player="a"):
    table = pd.DataFrame({"player": player, "games": 2, "points": points, "elo": elo})
    return table.assign(elo_low=table["elo"] - margin, elo_high=table["elo"] + margin)


@pytest.mark.parametrize("counts", [(34, 54, 63, 64, 75), (0, 0, 5, 0, 0), (3, 1, 0, 0, 0)])
def test_against_one_opponent_it_is_the_joint_fit(games_of, counts):
    joint = fit_ratings(games_of(counts), anchor=("b", 1800)).set_index("player").loc["a"]
    rating = performance_ratings(pairs_of(np.repeat(np.arange(5) / 2, counts))).iloc[0]
    assert rating[RATING].tolist() == pytest.approx(joint[RATING].tolist(), abs=0.01)


def test_against_several_it_is_the_joint_fit_with_them_held_fixed(games_of):
    low, high = (1, 0, 2, 3, 4), (5, 1, 3, 0, 1)
    games = pd.concat([games_of(low, "a", "low"), games_of(high, "a", "high")])
    joint = fit_ratings(games, anchor={"low": 1000, "high": 1700}).set_index("player")["elo"]
    points = [np.repeat(np.arange(5) / 2, counts) for counts in (low, high)]
    pairs = pd.concat([pairs_of(points[0], 1000.0), pairs_of(points[1], 1700.0)])
    assert joint[["low", "high"]].tolist() == pytest.approx([1000, 1700])
    assert performance_ratings(pairs)["elo"].item() == pytest.approx(joint["a"], abs=0.01)


def test_no_other_player_moves_a_rating():
    mine, other = pairs_of([2, 1, 0.5]), pairs_of([0, 2] * 50, player="b")
    together = performance_ratings(pd.concat([mine, other]))
    pd.testing.assert_frame_equal(together[:1], performance_ratings(mine), check_exact=True)


def test_the_opponents_error_widens_the_interval_alone():
    exact, rough = (performance_ratings(pairs_of([2, 1, 0] * 9, margin=m)).iloc[0] for m in (0, 40))
    assert rough[["elo", "elo_se"]].tolist() == exact[["elo", "elo_se"]].tolist()
    assert rough["elo_high"] - 1800 == pytest.approx(np.hypot(exact["elo_high"] - 1800, 40))


@pytest.mark.parametrize(("points", "open_end"), [(0, "elo_low"), (2, "elo_high")])
def test_a_sweep_is_a_bound(points, open_end):
    rating = open_ends(performance_ratings(pairs_of([points] * 3, [900.0, 1300.0, 1700.0], 30)))
    assert [end for end in RATING if np.isinf(rating[end].item())] == [open_end]
    assert not is_bound(open_ends(performance_ratings(pairs_of([2, 0], [900.0, 1700.0])))).any()


@pytest.mark.parametrize("alike", [False, True], ids=["independent", "both games end alike"])
@pytest.mark.parametrize("count", [1, 2, 4, 50])
def test_intervals_hold_the_truth_however_few_the_games(count, alike):
    random, players = np.random.default_rng(count), 2000
    opponents = random.uniform(-400, 400, players * count)
    chance = 1 / (1 + 10 ** (opponents / 400))
    points = 2 * random.binomial(1, chance) if alike else random.binomial(2, chance)
    pairs = pairs_of(points, opponents, player=np.repeat(range(players), count))
    ratings = performance_ratings(pairs)
    assert ((ratings["elo_low"] < 0) & (ratings["elo_high"] > 0)).mean() > 0.935
