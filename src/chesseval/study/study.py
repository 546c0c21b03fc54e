"""All that a notebook calls to train, play and measure. docs/python.md describes it."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from chesseval.errors import ChessevalError
from chesseval.networks.architecture import Settings
from chesseval.stats.comparison import Comparison, compare, compare_pairs
from chesseval.stats.units import is_elo
from chesseval.study import choosing, contests, measuring, training
from chesseval.study.mistakes import require_name, whole_number
from chesseval.study.models import Models, require_models
from chesseval.study.opponents import stockfish_version
from chesseval.study.params import CHAPTERS
from chesseval.study.recording import Recording
from chesseval.study.trained import TrainedModel
from chesseval.study.workspace import Workspace


class Study(Workspace):
    """Work that the run store holds is never done again.

    Args:
        profile: by default the one that params.yaml names, or that of `records`.
        records: a run's folder of reports, such as "reports/published/laptop", to read in place
            of doing any work. From the profile's own folder only `builds_on` is read.
        name: the page, whose tables are kept as its records. Without one, nothing is written.
        builds_on: other pages whose records may be read; without a name, the chapters' matches.
        root: the study's folder, by default the nearest with a params.yaml.
    """

    def __init__(
        self,
        profile: str | None = None,
        *,
        records: str | Path | None = None,
        name: str | None = None,
        builds_on: Sequence[str] | None = None,
        root: str | Path | None = None,
    ) -> None:
        super().__init__(profile, records=records, root=root)
        if name is not None and not re.fullmatch(r"\w[\w-]*", name):
            raise ChessevalError(f"{name!r} cannot name a page: use letters, digits, _ and -")
        self.name = name
        if builds_on is None:
            played = (f"play{chapter}" for chapter in CHAPTERS)
            builds_on = [] if name else [page for page in played if (self.run / page).is_dir()]
        self._recording = Recording(self, name, builds_on)
        self._chosen: dict[str, choosing.Choice] = {}

    def recipes(self, section: str | None = None) -> dict[str, Settings]:
        """What `train` knows by name, in chapters 2 to 5 or in a section of params.yaml."""
        return choosing.recipes(self, section)

    def selected(self, *names: str, section: str | None = None) -> list[str]:
        """Those of the names, or of all, that this run has."""
        chosen = choosing.selected(self, names, section)
        if self.only_reads:
            return [
                name for name in chosen if self._recording.holder("networks", {"variant": name})
            ]
        return chosen

    def train(
        self,
        variants: str | Iterable[str] | Mapping[str, choosing.Changes],
        *,
        section: str | None = None,
        seeds: int | None = None,
        weights: bool = False,
    ) -> Models:
        """Trains each variant with each seed.

        Args:
            variants: names, or new names with their changes to the variant that they are `like`.
            section: of params.yaml, if they are not the dissertation's.
            seeds: how many, if not the section's or the profile's.
            weights: never take the saved metrics of a restored network in place of training it.
        """
        chosen = choosing.choose(self, variants, section)
        if seeds is not None and whole_number("seeds", seeds) < 1:
            raise ChessevalError(f"seeds must be at least 1, not {seeds}")
        self._chosen |= {each.variant: each for each in chosen}

        def seeds_of(variant: str) -> range:
            usual = self.seeds_in(section) if section else self.seeds_of(variant)
            return range(1, (seeds or usual) + 1)

        return training.train(self, self._recording, chosen, seeds_of, weights=weights)

    def load(self, player: str | Path, *, name: str | None = None) -> Models:
        """A player as `chesseval match` names it: a file, "material" or "stockfish:1800", say."""
        return training.load(self, str(player), name or str(player))

    def network(self, variant: str, seed: int = 1, *, section: str | None = None) -> TrainedModel:
        """With its weights. It may be one that `train` has been given, under that name."""
        require_name("variant", variant)
        if not 1 <= (seed := whole_number("seed", seed)) < 2**32:
            raise ChessevalError(f"seeds count from 1, so there is no seed {seed}")
        choice = None if section else self._chosen.get(variant)
        chosen = [choice] if choice else choosing.choose(self, variant, section)
        models = training.train(self, self._recording, chosen, lambda _: [seed], weights=True)
        return training.with_weights(self, self._recording, models.members)[0]

    def rate(self, models: Models, *, games: int | None = None) -> pd.DataFrame:
        """Plays each on the ladder. One row per player: its result, its Elo, and its `table`."""
        require_models(models)
        count = self.scale.games if games is None else whole_number("games", games)
        return contests.rate(self, self._recording, models, count)

    def match(self, models: Models, opponent: Models, *, games: int | None = None) -> pd.DataFrame:
        """Each meets the opponent of its own seed, or the only one. `elo` is their difference."""
        require_models(models, opponent)
        count = self.scale.games if games is None else whole_number("games", games)
        return contests.match(self, self._recording, models, opponent, count)

    def games(self, results: pd.DataFrame) -> pd.DataFrame:
        """Those behind rows of `rate` or `match`, one per row, with its `pgn`."""
        return contests.games_behind(self._recording, results)

    def measure(
        self, function: Callable[..., Any], models: Models, /, *, name: str = "", **arguments: Any
    ) -> pd.DataFrame:
        """`function(network, **arguments)` of each model, computed by a worker and cached.

        It may return a number, a dict, a list of dicts or a table. A generator is run here as
        `function(study, network, **arguments)`, and yields tasks of its own.
        """
        require_models(models)
        return measuring.measure(self, self._recording, function, models, name, arguments)

    def compute(
        self, function: Callable[..., Any], /, *, name: str = "", **arguments: Any
    ) -> pd.DataFrame:
        """The table `function(study, **arguments)`, for whatever else needs data or weights.

        It is computed here and kept in the records. `Models` arrive as a list of networks.
        """
        return measuring.compute(self, self._recording, function, name, arguments)

    def compare(
        self, results: pd.DataFrame, first: str, second: str | None = None, **options: Any
    ) -> Comparison:
        """`chesseval.compare`, at the level and the negligible size that params.yaml states."""
        return compare(results, first, second, **self._rule(options))

    def compare_pairs(self, results: pd.DataFrame, pairs: Any, **options: Any) -> pd.DataFrame:
        """The same for each pair of names, as a table."""
        return compare_pairs(results, pairs, **self._rule(options))

    @property
    def chosen(self) -> list[choosing.Choice]:
        """Each variant that `train` has been given so far."""
        return list(self._chosen.values())

    @property
    def stockfish_version(self) -> str:
        """That of the records, or else the installed one."""
        tables = [table for each in self._recording.given for table in each.tables.values()]
        named = [table[["stockfish"]].dropna() for table in tables if "stockfish" in table]
        if any(map(len, named)):
            return stockfish_version(pd.concat(named))
        if not self.only_reads:
            return self.stockfish.version
        provenance = self.run / "provenance.json"
        return (
            json.loads(provenance.read_bytes())["stockfish"] if provenance.exists() else "Stockfish"
        )

    def _rule(self, options: dict[str, Any]) -> dict[str, Any]:
        analysis = self.params.analysis
        negligible = analysis.negligible_elo if is_elo(options.get("metric", "elo")) else None
        return {"alpha": analysis.alpha, "negligible": negligible} | options
