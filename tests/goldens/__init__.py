"""Small fixed runs, one for each kind of cached work, whose output moves when its behaviour does.

A golden that stays lets old results be reused, so each covers the options and branches of its
work. Strings and integers must be the same on every CPU; floats may differ by rounding.
"""

from collections.abc import Callable

from goldens import classifiers, companions, games, measures, reading, searches
from goldens.bench import Bench, UnavailableError
from goldens.recording import JSON, as_json, as_text, differences

__all__ = ["GOLDENS", "Bench", "UnavailableError", "as_text", "differences"]


def _giving_json(golden):
    return lambda bench: as_json(golden(bench))


GOLDENS: dict[str, Callable[[Bench], JSON]] = {
    golden.__name__: _giving_json(golden)
    for golden in (
        reading.reading,
        reading.labelling,
        classifiers.training,
        classifiers.scoring,
        classifiers.controls,
        games.referee,
        games.playing_on,
        games.opponent,
        games.sunfish,
        searches.search,
        searches.selective,
        searches.mcts,
        searches.mtdf,
        searches.texel_player,
        searches.alphavile_player,
        companions.texel,
        companions.regression,
        companions.triplets,
        companions.alphavile,
        companions.beyond,
        measures.triplet_measures,
        measures.alphavile_measures,
        measures.beyond_measures,
        measures.puzzles,
        measures.timing,
    )
}
