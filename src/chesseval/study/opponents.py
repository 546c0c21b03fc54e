"""Whom a network meets, and what fixes the scale of its rating.

A ladder of one rung is the dissertation's protocol, in which that opponent counts as its level.
"""

from chesseval.arena.rungs import ANCHOR, ANCHOR_ELO, Rung
from chesseval.study.study import Study


def ladder_of(study: Study) -> tuple[Rung, ...]:
    return study.params.ladders[study.scale.ladder]


def has_one_opponent(study: Study) -> bool:
    return len(ladder_of(study)) == 1


def opponents_of(study: Study) -> tuple[Rung, ...]:
    """Those on offer to any player, whatever its own node limit."""
    rungs = ladder_of(study)
    # The anchor's games cost ten times any other rung's, so it only plays its neighbours.
    return rungs if has_one_opponent(study) else tuple(rung for rung in rungs if rung != ANCHOR)


def opponents_at_share(study: Study, nodes: int) -> tuple[Rung, ...]:
    """For a variant at one of its `node_shares`.

    As in Table 4.15, a lone opponent gets the same share, which gives that row a scale of its own.
    """
    if not has_one_opponent(study):
        return opponents_of(study)
    (lone,) = ladder_of(study)
    scaled = max(round(lone.nodes * nodes / study.scale.nodes), 1)
    return (lone.model_copy(update={"nodes": scaled}),)


def anchor_rating(study: Study) -> float:
    return float(ladder_of(study)[0].level or 0) if has_one_opponent(study) else ANCHOR_ELO
