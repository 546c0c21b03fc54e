"""The dissertation's figures as it prints them, slips included. Accuracies are fractions here.

`table` is the number of the table that prints a figure, and `seed` is its letter.
"""

from pathlib import Path

import pandas as pd

TRAINING_GAMES = 429_000
GAMES = 500
NODES = 50_000
ALPHA = 0.1
OPPONENT_ELO = 1800
ACCURACIES = (
    "validation_accuracy",
    "normalized_accuracy",
    "use_case_accuracy",
    "normalized_use_case_accuracy",
    "training_accuracy",
    "win_accuracy",
    "draw_accuracy",
    "loss_accuracy",
    "leading_accuracy",
    "losing_accuracy",
)


def variants() -> pd.DataFrame:
    """`variant, chapter, parameters, elo` for the 34 variants; two have no rating at `NODES`.

    `parameters` are the true counts, where a table has slipped.
    """
    return _read("variants")


def seeds() -> pd.DataFrame:
    """`table, variant, seed`, five accuracies, `elo` and `nodes` for the 102 networks."""
    return _read("seeds")


def tests() -> pd.DataFrame:
    """`table, first, second, t, p` for the 38 t-tests."""
    return _read("tests")


def claims() -> pd.DataFrame:
    """`section, claim, first, second, metric`: that `first` beats `second`, in our words."""
    return _read("claims")


def settings() -> dict[str, str]:
    """By variant, how it differs from the baseline, in the notation of params.yaml."""
    return dict(_read("settings").fillna("").to_numpy())


def matches() -> pd.DataFrame:
    """`table, variant, seed, wins, draws, losses, elo`: the only raw scores, all from chapter 2."""
    return _read("matches")


def chapter_tables() -> pd.DataFrame:
    """`table, variant`, five accuracies and `elo`: every row of the chapters' tables of means.

    Some disagree with the seeds that they summarise. `summary` goes by the seeds.
    """
    return _read("chapter_tables")


def calibration() -> pd.DataFrame:
    """`table, variant, seed`, all ten accuracies and `elo`, from Tables 2.2 to 2.5.

    The last row is Stockfish as a classifier (Table 2.6), whose rating is quoted from a list.
    """
    stockfish = chapter_tables().query("variant == 'stockfish'")
    return pd.concat([_read("calibration"), stockfish], ignore_index=True)


def class_shares() -> pd.DataFrame:
    """`result, share`: how often the side to move, its "White", won, drew and lost (Table 3.12)."""
    return _read("class_shares")


def limited_nodes() -> pd.DataFrame:
    """`variant, nodes, elo` for the dense networks at two node limits (Table 4.15)."""
    return _read("limited_nodes")


def correlations() -> pd.DataFrame:
    """`metric, r`: each accuracy's correlation with Elo (Table 6.2)."""
    return _read("correlations")


def best_networks() -> pd.DataFrame:
    """`variant, seed, validation_accuracy, elo` for the best of each chapter (Table 6.1)."""
    return _read("best_networks")


def summary() -> pd.DataFrame:
    """`variant, nodes`, the ten accuracies as means over seeds, and the variant's printed `elo`.

    There is a row for each variant of any table at each node limit that rates it. What is not
    printed is missing, and so is Stockfish's node limit.
    """
    chapter_two = calibration()
    networks = pd.concat([chapter_two, seeds().query("variant != 'baseline'")])
    accuracies = networks.groupby("variant", sort=False)[list(ACCURACIES)].mean()
    single_runs = chapter_two.drop_duplicates("variant", keep=False)
    usual = pd.concat([chapter_tables(), single_runs]).dropna(subset="elo").assign(nodes=NODES)
    ratings = pd.concat([usual, limited_nodes()]).drop_duplicates(["variant", "nodes"])
    table = accuracies.reset_index().merge(ratings[["variant", "nodes", "elo"]], on="variant")
    table["nodes"] = table["nodes"].astype("Int64").mask(table["variant"] == "stockfish")
    return table[["variant", "nodes", *ACCURACIES, "elo"]]


def _read(name: str) -> pd.DataFrame:
    # As a number, Table 3.10 would be Table 3.1.
    file = Path(__file__).parent / "printed" / f"{name}.csv"
    table = pd.read_csv(file, dtype={"table": str, "section": str})
    percentages = table.columns.intersection([*ACCURACIES, "share"])
    table[percentages] = (table[percentages] / 100).round(5)
    return table
