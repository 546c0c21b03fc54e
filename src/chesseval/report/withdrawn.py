"""Use-case accuracies that the records leave blank, since only the weights could give them."""

import numpy as np
import pandas as pd

from chesseval.report.pages.page import counted

_USE_CASE = "use_case_accuracy"
_BY_WINDOW = (_USE_CASE, "normalized_use_case_accuracy", "leading_accuracy", "losing_accuracy")


def without_withdrawn(networks: pd.DataFrame) -> pd.DataFrame:
    """If any network lacks them then all do, so that no statistic rests on the few that remain."""
    if networks[_USE_CASE].notna().all():
        return networks
    return networks.assign(**dict.fromkeys(_BY_WINDOW, np.nan))


def describe_withdrawn(table: pd.DataFrame, consequence: str = "") -> str:
    """`table` has rows of results.csv. The consequence is told only if there is a cause."""
    lacking = table[table[_USE_CASE].isna()].drop_duplicates(["variant", "seed"])
    if lacking.empty:
        return ""
    return (
        "The use-case, normalized use-case, leading and losing accuracies of "
        f"{counted(len(lacking), 'network')} are withdrawn: they were scored with a wider draw "
        "window than the dissertation's, and the weights were not kept to score them again. "
        f"{consequence}"
    ).strip()
