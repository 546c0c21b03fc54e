"""One params.yaml is published for a whole run, so it must hold for the stages that stay."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chesseval.errors import ChessevalError
from chesseval.report.stages import Stages
from chesseval.study.params import Params, load_params, place_of_section
from chesseval.study.sections import sections
from chesseval.study.variants import BASELINE
from chesseval.study.workspace import Workspace

_SHARED = {"corpora", "ladders", "scoring", "matches", "analysis"}


def require_same_settings(study: Workspace, kept: Stages, published: Path) -> None:
    """Variants and corpora may be added, and `only` may change: a long run grows that way."""
    if not kept:
        return
    before = load_params(published / "params.yaml", study.profile)
    for key, read_with in _changes(before, study.params, study.profile):
        if users := [name for name, stage in kept.items() if stage.uses(read_with)]:
            raise ChessevalError(
                f"the published {', '.join(users)} had another {key}: publish that too, or set "
                f"it as in {published.relative_to(study.root) / 'params.yaml'}"
            )


def _changes(before: Params, now: Params, profile: str) -> Iterator[tuple[str, str]]:
    """Each key that differs, with the key that a stage must read for that to matter."""
    ours = dict(_settings(now, profile))
    yield from ((key, key) for key, old in _settings(before, profile) if ours.get(key, ...) != old)
    reseeded = {*before.profiles[profile].one_seed} ^ {*now.profiles[profile].one_seed}
    for name in sorted(reseeded & {*before.selected(profile)} & {*before.variants()}):
        yield f"profiles.{profile}.one_seed", before.key_of(name)


def _settings(params: Params, profile: str) -> Iterator[tuple[str, Any]]:
    """By dotted key, with the defaults and all that a variant inherits filled in."""
    own = params.profiles[profile].model_dump(exclude={"only", "one_seed"})
    yield from _flat(f"profiles.{profile}", own)
    for section, values in params.model_dump(include=_SHARED).items():
        yield from _flat(section, values)
    for name, variant in params.variants().items():
        place = name if name == BASELINE else f"chapter{params.chapter_of(name)}.{name}"
        yield from _flat(place, variant.model_dump())
    for name, keys in params.experiments.items():
        yield from _flat(f"experiments.{name}", keys.model_dump())
    scale = params.profiles[profile].companions
    for name in sections():
        if scale in params.scales_of(name):
            yield from _flat(
                place_of_section(name), params.companion_settings(profile, name).model_dump()
            )


def _flat(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _flat(f"{key}.{name}", each)
    else:
        yield key, value
