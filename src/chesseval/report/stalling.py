"""Variants whose training never got started, which a table alone shows as merely weak."""

import pandas as pd

from chesseval.report.pages.page import listed

# Whatever ignores the board has a mean recall of 1/3, however common each result is.
_BLIND_RECALL, _MARGIN = 1 / 3, 0.01


def stalled_variants(networks: pd.DataFrame) -> list[str]:
    best = networks.groupby("variant", sort=False)["normalized_accuracy"].max()
    return list(best.index[best < _BLIND_RECALL + _MARGIN])


def describe_stalled(networks: pd.DataFrame) -> str:
    """Empty unless some variant has stalled with every seed."""
    if not (stalled := stalled_variants(networks)):
        return ""
    return (
        f"**At this scale {listed(f'`{name}`' for name in stalled)} learnt next to nothing**: no "
        "seed's mean recall is a point above a blind guess's. A rating or verdict that rests on "
        "such a network says nothing of how it would play if it had learnt."
    )
