"""How a study plugs in: a folder in `chesseval.studies`, named as its section of params.yaml.

settings.py         `SECTION`, its subclass of `Section`
recipes.py          `recipes(study)`: its models' recipes by name
                    `train(study, recipe, seed)`: the steps that give a `Trained`
meanings.py         `meanings(study)`, if it has words for what its variants' names stand for
inputs.py           `describe(study)`, if it reads files beside its corpora: their checksums
former_records.py   `upgrade(study, folder)`, if it had records in format version 1
"""

import pkgutil
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Annotated, ClassVar

from pydantic import Field

from chesseval.data.encodings import ENCODINGS
from chesseval.inference.outline import Outline
from chesseval.networks.architecture import Settings
from chesseval.networks.recipe import Recipe
from chesseval.networks.sizes import outline_of

_STUDIES = "chesseval.studies"


class Section(Settings):
    """A study's settings at one scale."""

    other_pages: ClassVar[tuple[str, ...]] = ()  # beside the notebook of its own name

    seeds: Annotated[int, Field(ge=1, le=1000)] | None = None  # None: the profile's

    def corpora(self) -> list[tuple[str, str]]:
        """Each key that names a corpus, with that name."""
        return [(key, name) for key, name in self if key.endswith("corpus") and name]

    def outlines(self) -> dict[str, Outline]:
        """By key, the networks that will be compiled. One that is too large is refused at once."""
        return {
            key: outline_of(recipe)
            for key, recipe in self.scorers().items()
            if not recipe.model and recipe.encoding in ENCODINGS
        }

    def scorers(self) -> dict[str, Recipe]:
        """By key, its recipes of the usual kind, which may name the user's own code."""
        return {}


class Fixed(Settings):
    """The recipe of a player that is not trained, and so has one seed."""


@cache
def sections() -> dict[str, type[Section]]:
    folders = pkgutil.iter_modules(import_module(_STUDIES).__path__)
    found = {each.name: part_of(each.name, "settings") for each in folders if each.ispkg}
    return {name: module.SECTION for name, module in found.items() if module}


def section_of_page(page: str | None) -> str | None:
    """None for a page of the dissertation."""
    return next((n for n, each in sections().items() if page in (n, *each.other_pages)), None)


def part_of(section: str, part: str) -> ModuleType | None:
    module = f"{_STUDIES}.{section}.{part}"
    return import_module(module) if find_spec(module) else None
