"""Cached results are keyed by what the code does, not by how it is spelled.

Each kind of work has a version, which golden tests hold. behaviours.json says which source is
known to give that version, and `make goldens` renews it.
"""

import json
from functools import cache
from pathlib import Path
from typing import TypedDict

from chesseval.runs.fingerprint import code_fingerprint

FILE = Path(__file__).with_suffix(".json")


class Behaviour(TypedDict):
    version: int
    modules: list[str]  # that do the work, with all that they import
    source: str  # their fingerprint when the golden last passed


def declared_behaviours() -> dict[str, Behaviour]:
    declared: dict[str, Behaviour] = json.loads(FILE.read_bytes())
    return declared


@cache
def behaviour_of(*modules: str) -> str:
    """The one that lists all these modules, such as "search 1".

    Source that the file does not vouch for is named by its own hash.
    """
    for name, declared in declared_behaviours().items():
        if set(modules) <= set(declared["modules"]):
            source = code_fingerprint(*declared["modules"])
            return f"{name} {declared['version'] if source == declared['source'] else source}"
    return code_fingerprint(*modules)
