"""How many nodes a player searches in a given time, found from outside by timing its moves."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from chesseval.arena.contract import AnyPlayer, Limit, Opening, Turn, moves_to_mate
from chesseval.arena.openings import final_position
from chesseval.arena.pairs import seats
from chesseval.data.store import NO_EVAL, GameStore
from chesseval.errors import ChessevalError
from chesseval.studies.comparison.games import whole_games

_PLIES = (20, 31, 40, 51, 60, 71)
_PLIES_LEFT = 30
_BALANCED_CENTIPAWNS = 150
_FIRST_NODES = 16
_MOST_ROUNDS = 10
_NEAR_ENOUGH = 0.1
_LARGEST_STEP = 30


def timing_positions(games: GameStore, count: int) -> list[Opening]:
    """Middlegames far from any mate, which would end a search before its limit."""
    found: list[Opening] = []
    plies = cycle(_PLIES)
    ply = next(plies)
    for moves, evals in whole_games(games):
        if len(moves) >= ply + _PLIES_LEFT:
            centipawns = int(evals[ply - 1])
            if centipawns == NO_EVAL or abs(centipawns) <= _BALANCED_CENTIPAWNS:
                # In a game an engine has just two new moves to replay, so no more are timed.
                before = final_position(Opening(moves=tuple(moves[: ply - 2])))
                found.append(Opening(before.fen(), tuple(moves[ply - 2 : ply])))
                ply = next(plies)
        if len(found) == count:
            return found
    raise ChessevalError(
        f"comparison.corpus has long, level games for only {len(found)} of the {count} "
        "timed_positions"
    )


def time_player(
    _folder: Path, *, player: AnyPlayer, positions: Sequence[Opening], seconds: float
) -> dict[str, Any]:
    """The node limit at which a move takes `seconds`, and each position's time near that limit.

    A move has a fixed cost too, so a rate measured at some other limit would mislead. The
    player's own limit is ignored: give it one node, so that each player is timed only once.
    """
    _move_times(player, _FIRST_NODES, positions[:1])  # Loads and compiles.
    nodes = _FIRST_NODES
    for _ in range(_MOST_ROUNDS):
        timed, times = nodes, _move_times(player, nodes, positions)
        if not times:
            raise ChessevalError("a player sees a mate in every position, so it cannot be timed")
        ratio = seconds / max(fmean(times), seconds / _LARGEST_STEP)
        nodes = max(round(timed * ratio), 1)
        if nodes == timed or abs(ratio - 1) < _NEAR_ENOUGH:
            break
    return {"nodes": nodes, "timed_nodes": timed, "times": times}


def _move_times(player: AnyPlayer, nodes: int, positions: Sequence[Opening]) -> list[float]:
    """In CPU seconds, which other work on the machine disturbs less than it does the clock."""
    limited, times = replace(player, limit=Limit(nodes=nodes)), []  # type: ignore[type-var]
    for position in positions:
        mover = limited.new_game(seats.first, Random(0))
        turn = Turn(final_position(position), position.fen, list(position.moves), {})
        began = time.process_time()
        reply = mover(turn)
        took = time.process_time() - began
        if moves_to_mate(reply.score or 0) is None:
            times.append(took)
    return times
