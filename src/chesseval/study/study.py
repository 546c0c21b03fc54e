"""One profile of the study, and where its files are."""

import os
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import Any

from chesseval.arena.debian import ready_stockfish
from chesseval.arena.stockfish import Stockfish
from chesseval.data.positions import Sample
from chesseval.errors import ChessevalError
from chesseval.networks.plugins import find_plugins_in
from chesseval.runs.executors import open_executor
from chesseval.runs.store import RunStore
from chesseval.study.mistakes import require_one_of, require_plugin
from chesseval.study.params import CHAPTERS, load_params
from chesseval.study.variants import BASELINE, CONTROLS, Variant

JOURNAL = "CHESSEVAL_JOURNAL"  # A stage names a file here, to learn which units it uses.

# A checkout keeps the study at its root, and a wheel carries a copy.
_PACKAGE = Path(__file__).parents[1]
TEMPLATE = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parents[1]


def find_root() -> Path | None:
    """The nearest folder, from the working one upwards, that has a params.yaml."""
    here = Path.cwd()
    return next((each for each in (here, *here.parents) if (each / "params.yaml").is_file()), None)


class Study:
    """The study in `root`, at the profile that its params.yaml names unless another is given.

    A `published` one has the settings and reports of that profile's published run.
    """

    def __init__(
        self, profile: str | None = None, *, root: str | Path | None = None, published: bool = False
    ) -> None:
        root = root or find_root()
        if root is None:
            raise ChessevalError("there is no params.yaml here or above: go to the study's folder")
        self.root = Path(root).absolute()
        self.params = load_params(self.root / "params.yaml", None if published else profile)
        self.profile = profile or self.params.profile
        self.reports = self.root / "reports" / self.profile
        if published:
            runs = self.root / "reports" / "published"
            known = sorted(file.parent.name for file in runs.glob("*/params.yaml"))
            if not known:
                raise ChessevalError(f"nothing is published in {runs}: see `chesseval publish`")
            require_one_of("published profile", self.profile, known)
            self.reports = runs / self.profile
            theirs = load_params(self.reports / "params.yaml", self.profile)
            self.params = theirs.model_copy(update={"machine": self.params.machine})
        self.scale = self.params.profiles[self.profile]

        # A queued DVC experiment runs in a temporary copy, which lacks what git ignores.
        self._home = Path(os.environ.get("DVC_ROOT", self.root))
        self.store = RunStore(self._at_home(self.params.machine.store), os.environ.get(JOURNAL))
        self.corpus_folder = self._at_home(self.params.machine.corpus_folder)
        self.tools = self._home / ".tools"
        find_plugins_in(self.root)
        self._selected = self.params.selected(self.profile)
        for place, path in self.params.plugins(self.profile):
            require_plugin(place, path)

    def __repr__(self) -> str:
        return f"Study({self.profile!r})"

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

    def controls(self, chapter: int) -> list[str]:
        return [name for name in CONTROLS if chapter == 2 and name in self._selected]

    def settings(self, companion: str) -> Any:
        """A companion study's section of params.yaml, at this profile's scale."""
        if not self.params.runs_companion(self.profile, companion):
            raise ChessevalError(
                f"the profile {self.profile} leaves out {companion}: see its `companions` and "
                "`only` in params.yaml"
            )
        return self.params.companion_settings(self.profile, companion)

    def corpus_name(self, variant: Variant) -> str:
        return self.scale.engine_corpus if variant.corpus == "engine" else self.scale.corpus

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
        return self.params.corpora[self.scale.corpus].embedded

    @property
    def book(self) -> Path | None:
        return self.corpus_folder / Path(self.scale.book).expanduser() if self.scale.book else None

    @cached_property
    def stockfish(self) -> Stockfish:
        named = self.params.machine.stockfish
        if named and os.sep in named:
            named = str(self._at_home(named))
        return ready_stockfish(named, self.tools)

    def executor(self) -> AbstractContextManager[Executor]:
        machine = self.params.machine
        return open_executor(workers=machine.workers, scheduler=machine.scheduler)

    def _at_home(self, path: str) -> Path:
        return self._home / Path(path).expanduser()
