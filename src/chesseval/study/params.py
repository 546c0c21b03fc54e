"""The schema of params.yaml. A mistake is reported with its key and its likely fix."""

import math
import re
from copy import deepcopy
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, field_validator, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from chesseval.arena.labelling import Labels
from chesseval.arena.playing_on import PlayedOn
from chesseval.arena.rungs import Rung
from chesseval.data.encodings import ENCODINGS
from chesseval.data.selection import Selection
from chesseval.errors import ChessevalError
from chesseval.inference.outline import Outline
from chesseval.networks.architecture import Settings
from chesseval.networks.recipe import Recipe
from chesseval.networks.sizes import outline_of
from chesseval.study.columns import TAKEN_NAMES
from chesseval.study.mistakes import checked, require_one_of
from chesseval.study.sections import sections
from chesseval.study.variants import BASELINE, CONTROLS, SHIPPED, Variant, expand_grid

CHAPTERS = (2, 3, 4, 5)
MAX_GRID = 1000
_LISTED = ("regression", "texel", "alphavile", "triplets", "comparison", "beyond")

_NAME = r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,119}"
_Name = Annotated[str, Field(pattern=f"^{_NAME}$")]
_Count = Annotated[int, Field(ge=1, le=2**31 - 1)]
_Chapter = dict[str, dict[str, Any] | None] | None


class Machine(Settings):
    corpus_folder: str = "corpora"
    store: str = ".store"
    workers: _Count | None = None
    scheduler: str | None = None
    stockfish: str | None = None


class Profile(Settings):
    like: str | None = None  # an earlier profile, which gives the keys that this one lacks
    corpus: str
    engine_corpus: str
    training_games: _Count | None = None
    training_positions: _Count | None = None
    validation_games: _Count | None = None
    validation_positions: _Count | None = None
    seeds: Annotated[int, Field(ge=1, le=1000)]
    one_seed: tuple[str, ...] = ()
    late_checkpoints: bool = False
    published_weights: bool = False
    only: tuple[str, ...] = ()
    games: Annotated[_Count, Field(multiple_of=2)]
    nodes: _Count
    shipped_nodes: _Count | None = None
    book: str | None = None
    ladder: str
    link_games: Annotated[int, Field(ge=0, multiple_of=2)] = 0
    host_games: Annotated[int, Field(ge=0, multiple_of=2)] = 0
    companions: str | None = None

    @property
    def corpora(self) -> dict[str, str]:
        """By what a variant calls them."""
        return {"main": self.corpus, "engine": self.engine_corpus}

    def chooses(self, *names: str) -> bool:
        """Whether `only` lets in any of them."""
        return not self.only or any(name in self.only for name in names)


class Corpus(Settings):
    like: str | None = None  # an earlier corpus, which gives the keys that this one lacks
    paths: tuple[str, ...] = ()
    urls: tuple[Annotated[str, Field(pattern="^https?://")], ...] = ()
    embedded: bool | Literal["blunders"] = False
    selection: Selection = Selection()
    played_on: PlayedOn | None = None
    labels: Labels | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.embedded) == bool(self.paths or self.urls):
            raise ValueError("give it paths or urls, or else embedded: true")
        return self


class Scoring(Settings):
    held_out: Annotated[float, Field(gt=0, lt=1)] = 0.12
    draw_window: Annotated[float, Field(ge=0, le=1)] = 0.0008
    metrics: dict[_Name, Annotated[str, Field(pattern=r"^\w+(\.\w+)*:\w+$")]] = Field(
        default_factory=dict
    )

    @field_validator("metrics")
    @classmethod
    def _have_free_names(cls, metrics: dict[str, str]) -> dict[str, str]:
        if taken := sorted(TAKEN_NAMES.intersection(metrics)):
            raise ValueError(f"{taken[0]} is already a column of the results; choose another name")
        return metrics


class Matches(Settings):
    seed: Annotated[int, Field(ge=0)] = 1
    adjudication: bool = False


class Analysis(Settings):
    alpha: Annotated[float, Field(gt=0, le=0.5)] = 0.05
    negligible_elo: Annotated[float, Field(ge=0)] = 50


class ExperimentKeys(Settings):
    variants: Annotated[dict[_Name, dict[str, Any] | None], Field(min_length=1)]
    profiles: tuple[str, ...] | None = None  # that run it; None for all
    seeds: Annotated[int, Field(ge=1, le=1000)] | None = None
    games: Annotated[_Count, Field(multiple_of=2)] | None = None


class _Grid(Settings):
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)


class _Listed(NamedTuple):
    chapter: int
    entry: str  # its own name, or its grid's
    variant: Variant


class Params(Settings):
    profile: str
    machine: Machine = Machine()
    profiles: dict[_Name, Profile]
    corpora: dict[str, Corpus]
    ladders: dict[str, Annotated[tuple[Rung, ...], Field(min_length=1)]]
    scoring: Scoring = Scoring()
    matches: Matches = Matches()
    analysis: Analysis = Analysis()
    baseline: Variant = Variant()
    chapter2: _Chapter = None
    chapter3: _Chapter = None
    chapter4: _Chapter = None
    chapter5: _Chapter = None
    regression: _Chapter = None
    texel: _Chapter = None
    alphavile: _Chapter = None
    triplets: _Chapter = None
    comparison: _Chapter = None
    beyond: _Chapter = None
    studies: dict[str, _Chapter] = Field(default_factory=dict)  # any further ones
    experiments: dict[str, ExperimentKeys] = Field(default_factory=dict)

    @field_validator("profiles", "corpora", mode="before")
    @classmethod
    def _fill_in_from_like(cls, entries: Any) -> Any:
        if not isinstance(entries, dict):
            return entries
        filled: dict[str, Any] = {}
        for name, given in entries.items():
            filled[name] = given
            if isinstance(given, dict) and isinstance(like := given.get("like"), str):
                if like == name or not isinstance(filled.get(like), dict):
                    raise ValueError(f"{name} is like {like}, which is not listed before it")
                filled[name] = filled[like] | given
        return filled

    @field_validator("experiments", mode="before")
    @classmethod
    def _may_be_blank(cls, experiments: Any) -> Any:
        return {} if experiments is None else experiments

    def scales_of(self, section: str) -> dict[str, dict[str, Any] | None]:
        return (getattr(self, section) if section in _LISTED else self.studies.get(section)) or {}

    def runs_companion(self, profile: str, name: str) -> bool:
        scale = self.profiles[profile]
        is_chosen = scale.chooses(name, *sections()[name].other_pages)
        return bool(scale.companions and self.scales_of(name) and is_chosen)

    def runs_experiment(self, profile: str, name: str) -> bool:
        profiles = self.experiments[name].profiles
        return profile in (profiles or [profile]) and self.profiles[profile].chooses(name)

    def companion_settings(self, profile: str, name: str) -> Any:
        """The study's `paper` settings, changed as the profile's scale says."""
        scales, scale = self.scales_of(name), self.profiles[profile].companions or "paper"
        require_one_of(f"profiles.{profile}.companions, in {name}", scale, scales)
        given = (scales.get("paper") or {}) | (scales[scale] or {})
        place = f"{place_of_section(name)}.{scale}"
        settings = checked(sections()[name], given, place)
        for key, corpus in settings.corpora():
            require_one_of(f"{place}.{key}", corpus, self.corpora)
        for key, outline in settings.outlines().items():
            _check_outline(f"{place}.{key}", outline)
        return settings

    def variants(self) -> dict[str, Variant]:
        """Every variant by name, with grids expanded and the baseline first."""
        return {name: listed.variant for name, listed in self._listed.items()}

    def chapter_of(self, variant: str) -> int:
        return self._listed[variant].chapter

    def key_of(self, variant: str) -> str:
        """Where params.yaml defines it."""
        listed = self._listed[variant]
        return BASELINE if variant == BASELINE else f"chapter{listed.chapter}.{listed.entry}"

    def place_of(self, variant: str) -> str:
        """Its key, and its own name too if it is a point of a grid."""
        is_a_point = self._listed[variant].entry != variant
        return self.key_of(variant) + (f", as {variant}" if is_a_point else "")

    def selected(self, profile: str) -> list[str]:
        """The variants and controls that a profile runs. A grid's name selects all its points."""
        only = set(self.profiles[profile].only)
        entries = {name: listed.entry for name, listed in self._listed.items()}
        return [
            name for name in (*entries, *CONTROLS) if not only or only & {name, entries.get(name)}
        ]

    def plugins(self, profile: str) -> list[tuple[str, str]]:
        """Each import path of the user's that a profile needs, after the key that names it."""
        chosen = filter(self._listed.__contains__, self.selected(profile))
        recipes: list[tuple[str, Recipe]] = [
            (self.key_of(n), self._listed[n].variant) for n in chosen
        ]
        for name in (name for name in sections() if self.runs_companion(profile, name)):
            place = f"{place_of_section(name)}.{self.profiles[profile].companions}"
            own = self.companion_settings(profile, name).scorers()
            recipes += [(f"{place}.{key}", recipe) for key, recipe in own.items()]
        return [
            *((f"{at}.{key}", path) for at, each in recipes for key, path in each.plugins.items()),
            *((f"scoring.metrics.{name}", path) for name, path in self.scoring.metrics.items()),
        ]

    @cached_property
    def _listed(self) -> dict[str, _Listed]:
        found = {BASELINE: _Listed(2, BASELINE, self.baseline)}
        for chapter in CHAPTERS:
            for entry, given in (getattr(self, f"chapter{chapter}") or {}).items():
                place = f"chapter{chapter}.{entry}"
                for name, changes in expand(place, entry, given or {}):
                    if name in (*found, *CONTROLS, *sections()):
                        raise ChessevalError(f"{place}: the name {name} is taken; choose another")
                    variant = checked(Variant, self.baseline.model_dump() | changes, place)
                    if variant.start_from is not None:
                        _check_parent(place, variant, chapter, found)
                    found[name] = _Listed(chapter, entry, variant)
        return found

    def check_corpus(self, place: str, variant: Variant) -> None:
        require_one_of(f"{place}.corpus", variant.corpus, ["main", "engine", *self.corpora])

    def check_references(self, name: str) -> None:
        """For one profile only: another may name a variant that the user has since removed."""
        require_one_of("profile", name, self.profiles)
        profile, place = self.profiles[name], f"profiles.{name}"
        if name in ("published", "rebuilt"):
            raise ChessevalError(f"{place}: reports/{name} is taken; choose another name")
        if name == "scale":
            raise ChessevalError(f"{place}: reports/published/scale is taken; choose another name")
        if self.baseline.start_from is not None:
            raise ChessevalError("baseline.start_from: the baseline must start from nothing")
        require_one_of(f"{place}.corpus", profile.corpus, self.corpora)
        require_one_of(f"{place}.engine_corpus", profile.engine_corpus, self.corpora)
        require_one_of(f"{place}.ladder", profile.ladder, self.ladders)
        _check_ladder(f"ladders.{profile.ladder}", self.ladders[profile.ladder])
        entries = (each.entry for each in self._listed.values())
        pages = (page for each in sections().values() for page in each.other_pages)
        fixed = [*CONTROLS, *SHIPPED]
        selectable = [*self._listed, *fixed, *sections(), *pages, *self.experiments, *entries]
        for variant in profile.only:
            require_one_of(f"{place}.only", variant, dict.fromkeys(selectable))
        if profile.only and set(profile.only) <= set(fixed):
            raise ChessevalError(f"{place}.only: name a variant too, not only controls")
        for experiment, keys in self.experiments.items():
            for each in keys.profiles or ():
                require_one_of(f"experiments.{experiment}.profiles", each, self.profiles)
        for companion in self.studies:
            require_one_of("studies", companion, sorted(sections().keys() - set(_LISTED)))
        for companion in sections():
            if self.runs_companion(name, companion):
                self.companion_settings(name, companion)
        for variant in filter(self._listed.__contains__, self.selected(name)):
            self.check_corpus(self.key_of(variant), self._listed[variant].variant)
            check_own_model(self.key_of(variant), self._listed[variant].variant, self.baseline)
            check_size(self.place_of(variant), self._listed[variant].variant)


def load_params(path: str | Path, profile: str | None = None) -> Params:
    """Checked for `profile`, or else for the one that the file names."""
    path = Path(path)
    try:
        params = checked(Params, read_yaml(path))
        params.check_references(profile or params.profile)
    except YAMLError as error:
        cause = str(error).replace('in "<byte string>", ', "at ").partition("\nTo suppress")[0]
        before, pasted, _ = path.read_bytes().partition("\N{NO-BREAK SPACE}".encode())
        if pasted:
            cause += (
                f"\nLine {len((before + pasted).splitlines())} has a no-break space: retype it."
            )
        raise ChessevalError(f"{path.name} is not valid YAML: {cause}") from error
    except ChessevalError as error:
        raise ChessevalError(f"{path.name}: {error}") from error
    return params


def read_yaml(path: Path) -> Any:
    return deepcopy(_parsed(path.read_bytes()))


@lru_cache
def _parsed(text: bytes) -> Any:
    """Parsing is most of the time that a `Study` takes to open."""
    return YAML(typ="safe").load(text)


def place_of_section(name: str) -> str:
    return name if name in _LISTED else f"studies.{name}"


def check_size(place: str, variant: Variant) -> None:
    """Runs none of the user's code, so their `model` or `encoding` is judged as training begins."""
    if variant.model:
        return
    if variant.encoding in ENCODINGS:
        _check_outline(place, outline_of(variant))
    else:
        smallest = (2, 2, 1) if variant.pools else (1, 1, 1)
        _check_outline(f"{place}, with any encoding", outline_of(variant, smallest))


def _check_outline(place: str, outline: Outline) -> None:
    try:
        outline.require_playable()
    except ChessevalError as error:
        raise ChessevalError(f"{place}: {error}") from error


def expand(place: str, entry: str, given: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    changes = dict(given)
    grid = checked(_Grid, {"grid": changes.pop("grid", {})}, place).grid
    if math.prod(map(len, grid.values())) > MAX_GRID:
        raise ChessevalError(f"{place}.grid: a grid may have at most {MAX_GRID:,} points")
    points = list(expand_grid(entry, changes, grid))
    for name, _ in points:
        if not re.fullmatch(_NAME, name):
            raise ChessevalError(f"{place}: a name takes up to 120 letters, digits and _ . + -")
    return points


def _check_parent(place: str, variant: Variant, chapter: int, earlier: dict[str, _Listed]) -> None:
    # A stage is rerun when the baseline or its own chapter changes, and for no other chapter.
    within_reach = [
        name for name, listed in earlier.items() if listed.chapter == chapter or name == BASELINE
    ]
    parent = str(variant.start_from)
    require_one_of(f"{place}.start_from", parent, within_reach)
    check_start(place, variant, earlier[parent].variant)


def check_start(place: str, variant: Variant, parent: Variant) -> None:
    without_weights = {"body_dropout", "head_dropout"}
    ours, theirs = (
        each.architecture.model_dump(exclude=without_weights) for each in (variant, parent)
    )
    if differing := [key for key in ours if ours[key] != theirs[key]]:
        raise ChessevalError(
            f"{place}.{differing[0]}: must be as in {variant.start_from}, to start from it"
        )


def check_own_model(place: str, variant: Variant, baseline: Variant) -> None:
    ours = variant.architecture.model_dump(exclude={"encoding", "model", "outputs"})
    theirs = dict(baseline)
    if variant.model and (ignored := [key for key in ours if ours[key] != theirs[key]]):
        raise ChessevalError(f"{place}.{ignored[0]}: has no effect beside model: {variant.model}")


def _check_ladder(place: str, rungs: tuple[Rung, ...]) -> None:
    if len(set(rungs)) < len(rungs):
        raise ChessevalError(f"{place}: a rung is listed twice")
    if len(rungs) == 1 and (rungs[0].level is None or rungs[0].random_share):
        raise ChessevalError(f"{place}: a lone rung is rated at its level, so give it just that")
