"""What the reports say about a table of games."""

import io

import chess.pgn
import pandas as pd

from chesseval.arena.scale import points_of
from chesseval.report.pages.board import stepping_board
from chesseval.report.pages.page import Page, counted, listed, say
from chesseval.stats.bounds import open_ends
from chesseval.stats.elo import elo_difference
from chesseval.study.matches import tally


def scores(games: pd.DataFrame) -> pd.DataFrame:
    """Each player's result against each rung that it met."""
    rows = []
    for (player, rung), some in games.groupby(["player", "rung"], sort=False):
        points = points_of(some)
        counts = map(tally(some).get, ("wins", "draws", "losses"))
        rows.append((player, rung, *counts, *elo_difference(points, some["pair"])))
    columns = ["wins", "draws", "losses", "difference", "difference_low", "difference_high"]
    return open_ends(pd.DataFrame(rows, columns=["player", "opponent", *columns]), "difference")


def show_endings(page: Page, games: pd.DataFrame) -> None:
    """How the games ended, and every fault of an engine."""
    if games.empty:
        say("*This run has no games to play here.*")
        return
    endings = games["termination"].value_counts()
    say(
        f"{counted(len(games), 'game')} were played with {listed(games['stockfish'].unique())}, "
        f"from {counted(games['opening'].nunique(), 'opening')}, and lasted "
        f"{games['plies'].mean():.0f} plies on average. They ended by "
        f"{listed(f'{ending} ({count:,})' for ending, count in endings.items())}."
    )
    faults = games.loc[games["fault"].fillna("") != "", ["white", "black", "score", "fault"]]
    page.table(faults, "faults", caption="Games in which an engine hung, died or moved illegally.")
    if faults.empty:
        say("No engine hung, died or played an illegal move.")


def show_some_games(page: Page, games: pd.DataFrame) -> None:
    """The first win, the first draw and the first loss among them."""
    firsts = games.assign(points=points_of(games)).drop_duplicates("points")
    for number, text in enumerate(firsts.sort_values("points", ascending=False)["pgn"], 1):
        game = chess.pgn.read_game(io.StringIO(text))
        assert game is not None
        tags = game.headers
        caption = f"{tags['White']} v {tags['Black']}: {tags['Result']}."
        page.html(stepping_board(game, f"game{number}"), caption=caption)
