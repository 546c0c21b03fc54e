"""One joint fit that rates every player in a table of games.

The expected score is logistic in the difference of ratings. Its variance is measured from the
opening pairs rather than assumed, so draws and one-sided openings narrow the intervals as they
should. Inside this module, ratings are in logits.
"""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve, lapack
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.special import expit

from chesseval.errors import ChessevalError
from chesseval.stats.elo import ELO_PER_LOGIT, OPEN_END, Z_95, Floats

Integers = NDArray[np.intp]
Booleans = NDArray[np.bool_]

MAX_PLAYERS = 2000
_MAX_ITERATIONS = 500
# Imagined draws are refined for at most so many rounds, each of which costs the players cubed.
_MOST_ROUNDS, _MOST_WORK = 450, 12 * MAX_PLAYERS**3
_TOLERANCE = 1e-4
_IMMOVABLE = 1e15
_BISECTIONS = 30
_NAMES_IN_A_MESSAGE = 8


class DisconnectedWarning(UserWarning):
    """Some players have no chain of games between them, so their ratings cannot be compared."""


def fit_ratings(
    games: pd.DataFrame, *, anchor: tuple[str, float] | Mapping[str, float] | None = None
) -> pd.DataFrame:
    """Rates the players of a table with `white`, `black`, `score` and, if paired, `pair`.

    The result has `player, games, elo, elo_low, elo_high, elo_se, group, wins, draws, losses,
    bound`, strongest first. The 95% interval is relative to `anchor` (a player and its rating, or a
    mapping of several), or else to the mean, which is 0. `elo_se` is the standard error from the
    player's own games, without what it shares with others through its opponents and the anchor.
    Ratings compare only within a `group`; the anchor's, or else the largest, is 0.

    `bound` is empty unless the rating rests on a clean sweep. Then it is "upper" if only `elo_high`
    is known, "lower" if only `elo_low` is, and otherwise "open". An end that is not known lies at
    least `OPEN_END` away.
    """
    players, units = _units(games)
    anchors = dict(anchor if isinstance(anchor, Mapping) else [anchor] if anchor else [])
    for name, rating in anchors.items():
        _check_anchor(name, rating, players)
    field = _Field.of(units, len(players), [players.index(name) for name in anchors])
    origin, level = (field.fixed[0], next(iter(anchors.values()))) if anchors else (None, 0)
    groups = _groups(field, origin)
    _warn_if_disconnected(players, groups)

    ratings = np.zeros(field.size)
    ratings[field.fixed] = [(rating - level) / ELO_PER_LOGIT for rating in anchors.values()]
    ratings, played = _maximise_likelihood(field, groups, ratings)
    information = played * _variance(field.gaps(ratings))
    inverse = _invert(_factorise(field, information, groups))
    noise = information * _dispersion(field, units, ratings, inverse)
    influence = _relative(inverse, groups, origin)
    total_variance = np.sum(influence @ field.laplacian(noise) * influence, axis=1).clip(min=0)
    own_information = field.totals(information).clip(min=1e-12)
    dispersion = np.where(field.totals(noise) > 0, field.totals(noise) / own_information, 1)
    own_variance = dispersion / own_information

    elo = ELO_PER_LOGIT * _relative(ratings, groups, origin) + level
    table = pd.DataFrame({"player": players, "games": field.totals(field.games).astype(int)})
    table["elo"] = elo
    for end, direction in (("elo_low", -1), ("elo_high", 1)):
        # The player's own games give a lopsided margin; the rest of the error is near to normal.
        own = _own_margin(field, ratings, dispersion, direction)
        own *= np.sqrt(np.minimum(total_variance / own_variance, 1))
        shared = Z_95 * np.sqrt((total_variance - own_variance).clip(min=0))
        margin = ELO_PER_LOGIT * np.hypot(own, shared)
        bounded = _is_bounded(field, groups, origin, direction)
        table[end] = elo + direction * np.where(bounded, margin, margin.clip(min=OPEN_END))
    table["elo_se"] = np.minimum(ELO_PER_LOGIT * np.sqrt(own_variance), OPEN_END)
    table["group"] = groups
    table[["wins", "draws", "losses"]] = _tally(games, players)
    table["bound"] = _bounds(field, groups, origin)
    return table.sort_values(["group", "elo"], ascending=[True, False], ignore_index=True)


@dataclass(frozen=True)
class _Field:
    """Who met whom, with one entry to a match. `points` are the first player's."""

    first: Integers
    second: Integers
    games: Floats
    points: Floats
    size: int
    fixed: list[int]  # the anchors
    # [i, j]: i took points from j, or from somebody who did, and so on.
    reaches: Booleans

    @classmethod
    def of(cls, units: pd.DataFrame, size: int, fixed: list[int]) -> "_Field":
        matches = units.groupby(["first", "second"], as_index=False)[["games", "points"]].sum()
        first, second = matches[["first", "second"]].to_numpy(np.intp).T
        games, points = matches[["games", "points"]].to_numpy(float).T
        scored = np.zeros((size, size))
        scored[first, second], scored[second, first] = points, games - points
        scored[np.ix_(fixed, fixed)] = 1  # Their gaps are known, as if they had shared points.
        reaches = np.isfinite(shortest_path(scored, method="D", unweighted=True))
        return cls(first, second, games, points, size, fixed, reaches)

    @property
    def swept(self) -> Booleans:
        """The matches across a divide, where one set of players took every point from another."""
        return ~(self.reaches[self.first, self.second] & self.reaches[self.second, self.first])

    def gaps(self, ratings: Floats) -> Floats:
        return ratings[self.first] - ratings[self.second]

    def totals(self, for_first: Floats, for_second: Floats | None = None) -> Floats:
        """Sums a figure of the matches by player. Unless told, it counts for both alike."""
        figures = np.concatenate([for_first, for_first if for_second is None else for_second])
        players = np.concatenate([self.first, self.second])
        return np.bincount(players, figures, self.size).astype(float)

    def laplacian(self, weights: Floats) -> sparse.csr_array:
        links = sparse.csr_array((weights, (self.first, self.second)), (self.size, self.size))
        return sparse.diags_array(self.totals(weights)) - links - links.T

    def gap_variances(self, covariance: Floats) -> Floats:
        own = covariance.diagonal()
        return own[self.first] + own[self.second] - 2 * covariance[self.first, self.second]


def _units(games: pd.DataFrame) -> tuple[list[str], pd.DataFrame]:
    """The players, and a row for each opening pair or unpaired game between two of them."""
    check_games(games)
    numbers, players = pd.factorize(pd.concat([games["white"], games["black"]]), sort=True)
    if len(players) > MAX_PLAYERS:
        raise ChessevalError(f"These games have {len(players)} players; at most {MAX_PLAYERS} fit.")
    white, black = numbers.reshape(2, -1)
    score = games["score"].to_numpy(float)
    pair = pd.factorize(games["pair"])[0] if "pair" in games else np.full(len(games), -1)
    rows = pd.DataFrame(
        {
            "first": np.minimum(white, black),
            "second": np.maximum(white, black),
            "unit": np.where(pair < 0, -1 - np.arange(len(games)), pair),
            "games": 1.0,
            "points": np.where(white < black, score, 1 - score),
        }
    )[white != black]
    if rows.empty:
        raise ChessevalError("Every game has the same name on both sides, so nobody can be rated.")
    return list(players), rows.groupby(["first", "second", "unit"], as_index=False).sum()


def _tally(games: pd.DataFrame, players: list[str]) -> Integers:
    """Each player's wins, draws and losses."""
    games = games[games["white"] != games["black"]]
    numbers = pd.Index(players).get_indexer(pd.concat([games["white"], games["black"]]))
    score = games["score"].to_numpy(float)
    halves_lost = (2 * np.concatenate([1 - score, score])).astype(np.intp)
    return np.bincount(3 * numbers + halves_lost, minlength=3 * len(players)).reshape(-1, 3)


def check_games(games: pd.DataFrame) -> None:
    if games.empty:
        raise ChessevalError("There are no games to rate.")
    for column in ("white", "black", "score"):
        if column not in games or games[column].isna().any():
            raise ChessevalError(f"Every game to be rated needs a value in the column {column!r}.")
    if wrong := games["score"][~games["score"].isin([0, 0.5, 1])].tolist():
        raise ChessevalError(f"A game's score is 1, 0.5 or 0, not {wrong[0]!r}.")


def _check_anchor(name: str, rating: float, players: list[str]) -> None:
    if name not in players:
        raise ChessevalError(f"The anchor {name!r} is not among the players: {_listed(players)}.")
    if not math.isfinite(rating):
        raise ChessevalError(f"The anchor's rating must be a number, not {rating}.")


def _groups(field: _Field, origin: int | None) -> Integers:
    count, labels = connected_components(field.reaches, directed=False)
    sizes = np.bincount(labels)
    if origin is not None:
        sizes[labels[origin]] = field.size
    ranks = np.empty(count, np.intp)
    ranks[np.argsort(-sizes, kind="stable")] = np.arange(count)
    groups: Integers = ranks[labels]
    return groups


def _warn_if_disconnected(players: list[str], groups: Integers) -> None:
    if apart := [player for player, group in zip(players, groups, strict=True) if group]:
        warnings.warn(
            f"The players form {groups.max() + 1} disconnected groups, and ratings compare only "
            f"within a group. No games link the main one to {_listed(apart)}.",
            DisconnectedWarning,
            stacklevel=3,
        )


def _listed(names: list[str]) -> str:
    rest = len(names) - _NAMES_IN_A_MESSAGE
    return ", ".join(map(str, names[:_NAMES_IN_A_MESSAGE])) + f" and {rest} more" * (rest > 0)


def _variance(gaps: Floats) -> Floats:
    """Of one game's score, were there no draws. The floor keeps distant players linked."""
    return np.asarray(expit(gaps) * expit(-gaps) + 1e-9)


def _maximise_likelihood(field: _Field, groups: Integers, start: Floats) -> tuple[Floats, Floats]:
    """The ratings, by Newton's method, and each match's games with its imagined draws.

    Across a divide the maximum lies at infinity, so those matches alone get Firth's correction:
    imagined draws, about one in all for each divide. How they are shared among the matches settles
    slowly and matters little, so a large field stops refining it early.
    """
    ratings, draws = start.copy(), field.swept.astype(float)
    rounds = min(_MOST_WORK // field.size**3, _MOST_ROUNDS) if draws.any() else 0
    for iteration in range(_MAX_ITERATIONS):
        gaps, played = field.gaps(ratings), field.games + draws
        information = played * _variance(gaps)
        factor = _factorise(field, information, groups)
        surplus = field.points + draws / 2 - played * expit(gaps)
        step = cho_solve((factor, False), field.totals(surplus, -surplus), check_finite=False)
        ratings += step / max(1, np.abs(field.gaps(step)).max())
        previous = draws
        if iteration < rounds:
            draws = field.swept * information * field.gap_variances(_invert(factor))
        moved = np.abs(_relative(step, groups, None)).max()
        if max(moved, np.abs(draws - previous).max()) < _TOLERANCE:
            break
    else:
        warnings.warn("The ratings have not quite converged.", stacklevel=3)
    return ratings, played


def _factorise(field: _Field, information: Floats, groups: Integers) -> Floats:
    """The upper Cholesky factor of the information about the ratings.

    Games say nothing of a group's level, so one player of each is tied down. Which one cancels out
    of every difference within the group. In the first group the anchors do that, and cannot move.
    """
    matrix = field.laplacian(information).toarray(order="F")
    tied = np.unique(groups, return_index=True)[1]
    if field.fixed:
        tied = tied[1:]
        matrix[field.fixed, field.fixed] += _IMMOVABLE
    matrix[tied, tied] += 1
    factor: Floats = cho_factor(matrix, overwrite_a=True, check_finite=False)[0]
    return factor


def _invert(factor: Floats) -> Floats:
    """The inverse of the matrix with this factor, which is overwritten."""
    upper = lapack.dpotri(factor, overwrite_c=True)[0]
    return np.asarray(np.where(np.tri(len(upper), dtype=bool), upper.T, upper))


def _relative(rows: Floats, groups: Integers, origin: int | None) -> Floats:
    """Each player's row minus the anchor's in its group, and minus the mean in the others."""
    shares = 1 / np.bincount(groups)[groups]
    zeros = sparse.csr_array((shares, (groups, np.arange(len(groups))))) @ rows
    if origin is not None:
        zeros[0] = rows[origin]
    return np.asarray(rows - zeros[groups])


def _dispersion(field: _Field, units: pd.DataFrame, ratings: Floats, inverse: Floats) -> Floats:
    """Each match's variance as a multiple of what independent games without draws would have.

    A short match says little about its own, so it leans on that of the others, and that leans on
    the worst case: the games of a pair always won or lost together. A sweep says nothing at all.
    """
    match = units.groupby(["first", "second"]).ngroup().to_numpy()
    games, points = units[["games", "points"]].to_numpy(float).T
    gaps = field.gaps(ratings)[match]
    information = games * _variance(gaps)
    leverage = (information * field.gap_variances(inverse)[match]).clip(max=1)
    seen = ~field.swept * np.bincount(match, (points - games * expit(gaps)) ** 2)
    expected = ~field.swept * np.bincount(match, information * (1 - leverage))
    worst = games @ games / games.sum()
    # As much as Z² even units, which gives all draws the margin that `elo_difference` does.
    weight = Z_95**2 * worst / 4
    others = (seen.sum() - seen + weight * worst) / (expected.sum() - expected + weight)
    dispersion: Floats = (seen + weight * others) / (expected + weight)
    dispersion[field.swept] = worst
    return dispersion


def _own_margin(field: _Field, ratings: Floats, dispersion: Floats, direction: int) -> Floats:
    """How far each rating can move, with the others held still, before its score would surprise."""
    gaps, scored = field.gaps(ratings), field.totals(field.points, field.games - field.points)
    # The two differ by the imagined draws, which must not bound one who won or lost everything.
    fitted = field.totals(field.games * expit(gaps), field.games * expit(-gaps))
    points = np.where((scored == 0) | (scored == field.totals(field.games)), scored, fitted)
    near, far = np.zeros(field.size), np.full(field.size, OPEN_END / ELO_PER_LOGIT)
    for _ in range(_BISECTIONS):
        middle = (near + far) / 2
        leads = gaps + direction * middle[field.first], direction * middle[field.second] - gaps
        expected = field.totals(*(field.games * expit(lead) for lead in leads))
        variance = dispersion * field.totals(*(field.games * _variance(lead) for lead in leads))
        surprising = direction * (expected - points) > Z_95 * np.sqrt(variance)
        near, far = np.where(surprising, near, middle), np.where(surprising, middle, far)
    return far


def _bounds(field: _Field, groups: Integers, origin: int | None) -> NDArray[np.str_]:
    """Outside the anchor's group, a rating is judged against its own group."""
    anchored = (groups == 0) & (origin is not None)
    floor, ceiling = (
        np.where(anchored, *(_is_bounded(field, groups, to, direction) for to in (origin, None)))
        for direction in (-1, 1)
    )
    # One who swept half its group and was swept by the rest may lie anywhere between them.
    measured = anchored | (field.totals(field.games * ~field.swept) > 0)
    both = floor & ceiling
    return np.select([both & measured, floor == ceiling, ceiling], ["", "open", "upper"], "lower")


def _is_bounded(field: _Field, groups: Integers, origin: int | None, direction: int) -> Booleans:
    """A rating has a ceiling if it lost points, by some chain, to the anchor or half its group."""
    holds_back = field.reaches if direction > 0 else field.reaches.T
    if origin is not None:
        return np.asarray(holds_back[origin])
    others = np.bincount(groups)[groups] - 1
    return np.asarray((others > 0) & (holds_back.sum(axis=0) - 1 >= others / 2))
