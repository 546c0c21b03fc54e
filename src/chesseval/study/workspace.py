"""One profile of the study, and where its files are."""

import os
import weakref
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from chesseval.arena.contract import Opening
from chesseval.arena.debian import ready_stockfish
from chesseval.arena.stockfish import Stockfish
from chesseval.data.positions import Sample
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.networks.plugins import find_plugins_in
from chesseval.runs.executors import open_executor
from chesseval.runs.store import RunStore
from chesseval.study.experiments import Experiment, experiment_of
from chesseval.study.mistakes import require_one_of, require_plugin
from chesseval.study.params import CHAPTERS, Params, load_params
from chesseval.study.records import MANIFEST
from chesseval.study.variants import BASELINE, Variant

JOURNAL = "CHESSEVAL_JOURNAL"  # A stage names a file here, to learn which units it uses.

# A checkout keeps the study at its root, and a wheel carries a copy.
_PACKAGE = Path(__file__).parents[1]
TEMPLATE = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parents[1]


def find_root() -> Path | None:
    """The nearest folder, from the working one upwards, that has a params.yaml."""
    here = Path.cwd()
    return next((each for each in (here, *here.parents) if (each / "params.yaml").is_file()), None)


class Workspace:
    """The settings, folders and workers of one profile. `Study` describes the arguments.

    Attributes:
        source: the folder that `records` names. `saved` is the same, if it is one page's records.
        run: the folder of reports that is read.
        reports: where pages are written. Those that are only read again go to reports/rebuilt.
        only_reads: whether work is refused.
    """

    def __init__(
        self,
        profile: str | None = None,
        *,
        records: str | Path | None = None,
        root: str | Path | None = None,
    ) -> None:
        self.root = root_of_study(root)
        self.source = None if records is None else self.root / Path(records).expanduser()
        if self.source and not self.source.is_dir():
            raise ChessevalError(f"there are no records at {self.source}")
        self.saved = self.source if self.source and (self.source / MANIFEST).exists() else None
        run = self.saved.resolve().parents[self.saved.name == "records"] if self.saved else None
        self.params, self.profile = _settings(self.root, profile, run := run or self.source)
        self.scale = self.params.profiles[self.profile]
        own = self.root / "reports" / self.profile
        self.run = run or own
        self.only_reads = bool(self.saved) or self.run.resolve() != own.resolve()
        self.reports = self.root / "reports" / "rebuilt" / self.profile if self.only_reads else own

        # A queued DVC experiment runs in a temporary copy, which lacks what git ignores.
        self._home = Path(os.environ.get("DVC_ROOT", self.root))
        self.store = RunStore(self._at_home(self.params.machine.store), os.environ.get(JOURNAL))
        self.corpus_folder = self._at_home(self.params.machine.corpus_folder)
        self.tools = self._home / ".tools"
        find_plugins_in(self.root)
        self._selected = self.params.selected(self.profile)
        for place, path in self.params.plugins(self.profile):
            require_plugin(place, path)
        # Finding these takes a while, and every model asks.
        self.opened_corpora: dict[str, GameStore] = {}
        self.drawn_openings: dict[int, list[Opening]] = {}
        self._workers: Executor | None = None
        self._open = ExitStack()
        weakref.finalize(self, self._open.close)

    @classmethod
    def published(cls, profile: str, root: str | Path | None = None) -> Self:
        runs = root_of_study(root) / "reports" / "published"
        known = sorted(file.parent.name for file in runs.glob("*/params.yaml"))
        if not known:
            raise ChessevalError(f"nothing is published in {runs}: see `chesseval publish`")
        require_one_of("published profile", profile, known)
        return cls(profile, records=runs / profile, root=root)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.profile!r})"

    def variants(self, chapter: int | None = None) -> dict[str, Variant]:
        """Those that the profile selects. Every chapter includes the baseline."""
        if chapter is not None:
            require_one_of("chapter", str(chapter), list(map(str, CHAPTERS)))
        return {
            name: variant
            for name, variant in self.params.variants().items()
            if name in self._selected
            and (name == BASELINE or chapter in (None, self.params.chapter_of(name)))
        }

    def runs(self, section: str) -> bool:
        """Whether the profile runs that companion study or experiment."""
        if section in self.params.experiments:
            return self.params.runs_experiment(self.profile, section)
        return self.params.runs_companion(self.profile, section)

    def settings(self, companion: str) -> Any:
        """A companion study's section of params.yaml, at this profile's scale."""
        if not self.runs(companion):
            raise ChessevalError(
                f"the profile {self.profile} leaves out {companion}: see its `companions` and "
                "`only` in params.yaml"
            )
        return self.params.companion_settings(self.profile, companion)

    def experiment(self, name: str) -> Experiment:
        return experiment_of(self.params, self.profile, name)

    def experiments(self) -> list[Experiment]:
        """Those that the profile runs."""
        return list(map(self.experiment, filter(self.runs, self.params.experiments)))

    def corpus_name(self, variant: Variant) -> str:
        return self.scale.corpora.get(variant.corpus, variant.corpus)

    def seeds_of(self, variant: str) -> int:
        return 1 if variant in self.scale.one_seed else self.scale.seeds

    def seeds_in(self, companion: str) -> int:
        return self.settings(companion).seeds or self.scale.seeds

    def training_sample(self, variant: Variant) -> Sample:
        return Sample(
            part="training",
            held_out=self.params.scoring.held_out,
            games=self.scale.training_games,
            positions=self.scale.training_positions,
            game_share=variant.game_share,
            draws=variant.draws,
        )

    @property
    def validation_sample(self) -> Sample:
        return Sample(
            part="validation",
            held_out=self.params.scoring.held_out,
            games=self.scale.validation_games,
            positions=self.scale.validation_positions,
        )

    @property
    def is_synthetic(self) -> bool:
        return bool(self.params.corpora[self.scale.corpus].embedded)

    @property
    def book(self) -> Path | None:
        return self.corpus_folder / Path(self.scale.book).expanduser() if self.scale.book else None

    @cached_property
    def stockfish(self) -> Stockfish:
        named = self.params.machine.stockfish
        if named and os.sep in named:
            named = str(self._at_home(named))
        return ready_stockfish(named, self.tools)

    @contextmanager
    def executor(self) -> Iterator[Executor]:
        """Workers take seconds to start, so they stay for the next call unless this one fails."""
        if self._workers is None:
            machine = self.params.machine
            opening = open_executor(workers=machine.workers, scheduler=machine.scheduler)
            self._workers = self._open.enter_context(opening)
        try:
            yield self._workers
        except BaseException as error:
            self._workers = None
            self._open.__exit__(type(error), error, error.__traceback__)
            raise

    def _at_home(self, path: str) -> Path:
        return self._home / Path(path).expanduser()


def root_of_study(given: str | Path | None) -> Path:
    if root := given or find_root():
        return Path(root).absolute()
    raise ChessevalError("there is no params.yaml here or above: go to the study's folder")


def _settings(root: Path, profile: str | None, run: Path | None) -> tuple[Params, str]:
    """A run is named after its profile. If it keeps a params.yaml, only `machine` is the user's."""
    if run is None:
        params = load_params(root / "params.yaml", profile)
        return params, profile or params.profile
    ours = load_params(root / "params.yaml")
    file = run / "params.yaml" if (run / "params.yaml").is_file() else root / "params.yaml"
    theirs = ours if file.parent == root else load_params(file, profile)
    named = run.name if run.name in theirs.profiles else None
    if profile and named and profile != named:
        raise ChessevalError(f"the records in {run} are those of profile {named}, not {profile}")
    profile = profile or named or theirs.profile
    return load_params(file, profile).model_copy(update={"machine": ours.machine}), profile
