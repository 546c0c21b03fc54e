import itertools
import math
import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

from chesseval.errors import ChessevalError
from chesseval.stats.elo import ELO_PER_LOGIT, OPEN_END, Z_95, elo_from_counts, expected_score
from chesseval.stats.ratings import MAX_PLAYERS, DisconnectedWarning, fit_ratings

pytestmark = pytest.mark.filterwarnings("error")
ENDS = ["elo", "elo_low", "elo_high"]


def fit(*tables, anchor=None):
    return fit_ratings(pd.concat(tables), anchor=anchor).set_index("player")


@pytest.mark.parametrize(
    "counts",
    [
        (96, 111, 136),
        (34, 54, 63, 64, 75),
        (332, 433, 498, 333, 334),
        (0, 0, 0, 0, 50),
        (4, 0, 0),
        (0, 0, 50, 0, 0),
    ],
)
def test_two_players_rate_as_their_match_does(games_of, counts):
    ratings = fit(games_of(counts), anchor=("b", 1800))
    value, low, high = elo_from_counts(counts)
    assert ratings.loc["b", ENDS].tolist() == [1800] * 3
    assert ratings.loc["a", "elo"] == pytest.approx(1800 + value, abs=0.05)
    ends = ratings.loc["a", ENDS[1:]] - 1800 - value
    assert ends.tolist() == pytest.approx([low - value, high - value], rel=0.06)


def test_a_tournament_agrees_with_a_glm_whose_errors_are_clustered_by_pair():
    rng, rows = np.random.default_rng(0), []
    truth = dict(zip("abcd", [0, 80, -120, 200], strict=True))
    for pair, (a, b) in enumerate(list(itertools.combinations(truth, 2)) * 200):
        opening = rng.normal(0, 300)
        for white, black in [(a, b), (b, a)]:
            chance = expected_score(truth[white] - truth[black] + opening)
            rows.append((white, black, rng.binomial(2, chance) / 2, pair))
    games = pd.DataFrame(rows, columns=["white", "black", "score", "pair"])
    design = pd.get_dummies(games["white"], dtype=float) - pd.get_dummies(games["black"])
    glm = sm.GLM(games["score"], design[list("bcd")], family=sm.families.Binomial())
    oracle = glm.fit(cov_type="cluster", cov_kwds={"groups": games["pair"]})

    ratings = fit(games, anchor=("a", 0)).loc[list("bcd")]
    assert ratings["games"].tolist() == [1200] * 3
    np.testing.assert_allclose(ratings["elo"], ELO_PER_LOGIT * oracle.params, atol=0.01)
    margins = (ratings["elo_high"] - ratings["elo_low"]) / 2
    np.testing.assert_allclose(margins, Z_95 * ELO_PER_LOGIT * oracle.bse, rtol=0.02)


def test_without_an_anchor_the_mean_is_zero_and_the_strongest_comes_first(games_of):
    ratings = fit(games_of((10, 0, 30), "z", "y"))
    assert ratings["elo"].to_dict() == pytest.approx({"z": 95.42, "y": -95.42}, abs=0.01)
    assert ratings.index.tolist() == ["z", "y"]


def test_the_standard_error_leaves_out_the_link_to_the_anchor(games_of):
    ratings = fit(games_of((200, 0, 200)), games_of((5, 0, 5), "b", "far"), anchor=("far", 0))
    assert ratings.loc["a", "elo_se"] == pytest.approx(2 * ELO_PER_LOGIT / 20, rel=0.01)
    assert ratings.loc["a", "elo_high"] > 200


def test_a_sweeper_is_open_at_one_end_and_disturbs_nobody(games_of):
    rest = games_of((10, 5, 20)), games_of((10, 5, 20), "b", "c")
    sweeps = games_of((0, 0, 0, 0, 2), "top", "a"), games_of((2, 0, 0, 0, 0), "bottom", "c")
    ratings = fit(*rest, *sweeps, anchor=("b", 0))
    top, bottom = ratings.loc["top"], ratings.loc["bottom"]
    assert top.elo_high - top.elo >= OPEN_END > top.elo - top.elo_low
    assert bottom.elo - bottom.elo_low >= OPEN_END > bottom.elo_high - bottom.elo
    assert top.elo_low < ratings.loc["a", "elo"] < top.elo  # Two pairs prove nothing.
    undisturbed = fit(*rest, anchor=("b", 0))[ENDS]
    np.testing.assert_allclose(ratings.loc[list("abc"), ENDS], undisturbed, atol=3)
    np.testing.assert_allclose(ratings.loc[list("abc"), "elo"], undisturbed["elo"], atol=0.05)


def test_players_who_together_swept_the_anchor_have_no_ceiling(games_of):
    ratings = fit(games_of((20, 0, 20)), games_of((0, 0, 30), "b", "c"), anchor=("c", 0))
    assert (ratings["elo_high"] - ratings["elo"]).round().to_dict() == {
        "a": OPEN_END,
        "b": OPEN_END,
        "c": 0,
    }


def test_disconnected_players_are_named_and_not_put_on_the_anchors_scale(games_of):
    tables = games_of((5, 0, 5)), games_of((5, 0, 5), "x", "y"), games_of((5, 0, 5), "y", "z")
    with pytest.warns(DisconnectedWarning, match="2 disconnected groups.* x, y, z"):
        ratings = fit(*tables, anchor=("a", 1800))
    assert ratings["group"].to_dict() == {"a": 0, "b": 0, "x": 1, "y": 1, "z": 1}
    assert ((ratings["elo_high"] - ratings["elo_low"])[list("xyz")] >= 2 * OPEN_END).all()


def test_order_games_against_oneself_and_the_pair_column_of_unpaired_games_change_nothing(games_of):
    games = pd.concat([games_of((3, 2, 6)), games_of((1, 4, 2), "b", "c")])
    shuffled = games.sample(frac=1, random_state=0).drop(columns="pair")
    pd.testing.assert_frame_equal(fit(games), fit(shuffled, games_of((0, 0, 3), "a", "a")))


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.sampled_from("abcdef"),
            st.sampled_from("abcdef"),
            st.sampled_from([0, 0.5, 1, 1, 1]),
            st.sampled_from([None, 1, 2]),
        ),
        max_size=14,
    ),
    st.sampled_from([None, ("a", 1800)]),
)
def test_any_handful_of_games_has_finite_ratings(rows, anchor):
    games = pd.DataFrame([("a", "b", 1, None), *rows], columns=["white", "black", "score", "pair"])
    with warnings.catch_warnings(action="ignore", category=DisconnectedWarning):
        ratings = fit(games, anchor=anchor).drop(index=anchor[0] if anchor else [])
    assert np.isfinite(ratings.drop(columns="bound").to_numpy(float)).all()
    assert ((ratings.elo_low < ratings.elo) & (ratings.elo < ratings.elo_high)).all()


@pytest.mark.parametrize(
    ("anchor", "bounds"),
    [
        (None, ["lower", "open", "upper"]),
        (("b", 0), ["lower", "", "upper"]),
        (("c", 0), ["lower", "lower", ""]),
    ],
)
def test_a_rating_that_rests_on_a_sweep_is_named_a_bound(games_of, anchor, bounds):
    ratings = fit(games_of((0, 0, 9)), games_of((0, 0, 4), "b", "c"), anchor=anchor)
    assert ratings["bound"].tolist() == bounds
    assert ratings.loc["b", ["wins", "draws", "losses"]].tolist() == [4, 0, 9]


def test_stopping_early_as_a_large_field_does_moves_no_rating_much(monkeypatch):
    rng = np.random.default_rng(0)
    white = np.tile(np.arange(100), 2)
    black = (white + rng.integers(1, 100, 200)) % 100
    games = pd.DataFrame({"white": white, "black": black, "score": 1.0 * (white > black)})
    settled = fit(games)
    monkeypatch.setattr("chesseval.stats.ratings._MOST_WORK", 12 * 100**3)
    assert 0 < ((fit(games)["elo"] - settled["elo"]) / settled["elo_se"]).abs().max() < 1 / 3


def test_a_long_chain_of_sweeps_keeps_its_order(games_of):
    ratings = fit(*(games_of((0, 0, 200), f"{n:03}", f"{n + 1:03}") for n in range(149)))
    assert ratings.index.is_monotonic_increasing
    np.testing.assert_allclose(-ratings["elo"].diff()[1:], 400 * math.log10(401), atol=0.1)


@pytest.mark.parametrize(
    ("change", "anchor", "message"),
    [
        (lambda games: games[:0], None, "no games"),
        (lambda games: games.drop(columns="score"), None, "'score'"),
        (lambda games: games.assign(white=None), None, "'white'"),
        (lambda games: games.assign(score="1-0"), None, "not '1-0'"),
        (lambda games: games.assign(white="b"), None, "same name"),
        (lambda games: games.assign(white=games.index.astype(str)), None, f"most {MAX_PLAYERS}"),
        (lambda games: games, ("c", 0), "'c' is not among the players: a, b"),
        (lambda games: games, ("a", math.nan), "must be a number"),
    ],
)
def test_bad_input_is_named(games_of, change, anchor, message):
    with pytest.raises(ChessevalError, match=message):
        fit_ratings(change(games_of((MAX_PLAYERS, 0, 0))), anchor=anchor)
