"""From the names and changes that a notebook gives to recipes."""

from collections.abc import Iterable, Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

from chesseval.errors import ChessevalError
from chesseval.networks.architecture import Settings
from chesseval.study import classifiers
from chesseval.study.mistakes import checked, require_name, require_one_of
from chesseval.study.sections import part_of, sections
from chesseval.study.variants import SHIPPED, written
from chesseval.study.workspace import Workspace

Changes: TypeAlias = Mapping[str, Any] | str  # A name alone stands for {"like": name}.


class Choice(NamedTuple):
    variant: str
    section: str | None
    recipe: Settings
    text: str  # that names it in the records


def recipes(study: Workspace, section: str | None) -> dict[str, Settings]:
    return dict(trainer(section).recipes(study))


def trainer(section: str | None) -> ModuleType:
    if section is None:
        return classifiers
    require_one_of("section", section, sections())
    if module := part_of(section, "recipes"):
        return module
    raise ChessevalError(f"{section} trains no models of its own")


def selected(study: Workspace, names: Sequence[str], section: str | None) -> list[str]:
    for name in names:
        require_name("each argument of `selected`", name)
    if section:
        run = list(recipes(study, section)) if study.runs(section) else []
    else:
        named = [name for name in study.scale.only if name in SHIPPED]
        shipped = named or (SHIPPED if study.scale.shipped_nodes else ())
        chosen = {*study.params.selected(study.profile), *shipped}
        run = [name for name in recipes(study, None) if name in chosen]
    return [name for name in names or run if name in run]


def choose(
    study: Workspace, variants: str | Iterable[str] | Mapping[str, Changes], section: str | None
) -> list[Choice]:
    known = recipes(study, section)
    names = [variants] if isinstance(variants, str) else list(variants)
    for name in names:
        require_name("a variant", name)
    chosen: dict[str, Choice] = {}
    for name in names:
        given = variants[name] if isinstance(variants, Mapping) else name
        if not isinstance(given, str | Mapping):
            raise ChessevalError(
                f"{name}: should be a name or a dict of changes, not {given!r:.60}"
            )
        changes = {"like": given} if isinstance(given, str) else dict(given)
        like = changes.pop("like", name if name in known else next(iter(known)))
        require_one_of(f"{name}.like" if like != name else "variant", like, [*known, *chosen])
        if name in known and (changes or like != name):
            raise ChessevalError(f"{name} is a variant already: give your own another name")
        if like in chosen:
            base, text = chosen[like].recipe, chosen[like].text
        else:
            base, text = known[like], ".".join(filter(None, (section, like)))
        recipe = checked(type(base), base.model_dump() | changes, name) if changes else base
        text = ", ".join(filter(None, (text, written(changes))))
        chosen[name] = Choice(name, section, recipe, text)
    return list(chosen.values())
