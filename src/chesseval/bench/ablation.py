"""What each feature of a search is worth, by games between the search with it and without.

The study's search is otherwise whole. The selective search has only the steps before that one.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path

from chesseval.arena.contract import Limit, Opening
from chesseval.arena.match import Tally
from chesseval.arena.pairs import Pair
from chesseval.arena.player import Player, features_of
from chesseval.arena.referee import Adjudication
from chesseval.engine.features import left_out_to_test
from chesseval.engine.interface import ALPHA_BETA
from chesseval.errors import ChessevalError
from chesseval.stats.elo import Estimate, elo_difference
from chesseval.stats.sprt import Sprt

_PROBES, _DEPTH = 40, 7  # how many openings are searched to count nodes, and how deeply
# Draws are played out: counting material finds most positions exactly level.
_WINS_ONLY = Adjudication(draw_centipawns=-1)


@dataclass(frozen=True, kw_only=True)
class Gain:
    """The results of the search with `feature` against the search without it.

    `node_ratio` is how many times more nodes the latter needs to reach the same depth.
    `accepted` is the hypothesis that an SPRT accepted, if any.
    """

    feature: str
    wins: int
    draws: int
    losses: int
    elo: Estimate
    node_ratio: float
    accepted: str | None


def ablate(
    executor: Executor,
    net: str | Path,
    features: Sequence[str],
    openings: Sequence[Opening],
    *,
    nodes: int,
    search: str = ALPHA_BETA,
    sprt: Sprt | None = None,
) -> Iterator[Gain]:
    """Yields each feature's gain as its match ends: after two games to each opening, or an SPRT."""
    known, probes = features_of(search), openings[:_PROBES]
    if unknown := [feature for feature in features if feature not in known]:
        raise ChessevalError(f"{search} has no feature {unknown[0]}. It has: {', '.join(known)}")
    whole = Player(net, search, Limit(nodes=nodes))
    for feature in features or known:
        more, less = (replace(whole, without=off) for off in left_out_to_test(feature))
        tally = _play(executor, more, less, openings, sprt)
        yield Gain(
            feature=feature,
            **tally.outcomes,
            elo=elo_difference(tally.scores, tally.pair_ids),
            node_ratio=_nodes_to_depth(less, probes) / _nodes_to_depth(more, probes),
            accepted=sprt.decide(tally.pair_counts) if sprt else None,
        )


def _play(
    executor: Executor, more: Player, less: Player, openings: Sequence[Opening], sprt: Sprt | None
) -> Tally:
    tally = Tally(("with", "without"))
    pairs = [Pair(more, less, opening, 0, _WINS_ONLY) for opening in openings]
    for _ in tally.play(executor, pairs, 2 * len(pairs), sprt):
        pass
    if tally.faults:
        raise RuntimeError(f"the search broke the rules: {tally.faults[0]}")
    return tally


def _nodes_to_depth(player: Player, openings: Sequence[Opening]) -> int:
    engine, nodes = player.engine(), 0
    for line in openings:
        engine.new_game()
        nodes += engine.search(line.fen, line.moves, depth=_DEPTH).nodes
    return nodes
