"""A piece of work, named by a hash of all that determines its result."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Self

from chesseval.errors import ChessevalError


@dataclass(frozen=True)
class Unit:
    """One training, say, or one pair of games. `spec` holds all that determines it.

    That is JSON, in which another unit or a user's own code stands for its `key`.
    """

    kind: str
    spec: dict[str, Any] = field(compare=False)
    key: str = field(init=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w-]*", self.kind):
            raise ValueError(f"A unit's kind names a folder, which {self.kind!r} cannot.")
        object.__setattr__(self, "key", key_of(self.kind, self.spec))

    @classmethod
    def named(cls, kind: str, key: str) -> Self:
        """A unit of which a record has kept only the key."""
        if not re.fullmatch(r"[0-9a-f]{32}", key):
            raise ChessevalError(f"{key!r} is not the key of a unit")
        unit = cls(kind, {})
        object.__setattr__(unit, "key", key)
        return unit

    @property
    def plain_spec(self) -> dict[str, Any]:
        spec: dict[str, Any] = json.loads(json.dumps(self.spec, default=attrgetter("key")))
        return spec


def key_of(kind: str, spec: dict[str, Any]) -> str:
    text = json.dumps(
        [kind, spec], default=attrgetter("key"), sort_keys=True, separators=(",", ":")
    )
    return hashlib.sha256(text.encode()).hexdigest()[:32]
