"""The options that the UCI engine declares, and the values that each takes."""

from dataclasses import dataclass
from typing import TypeAlias

from chesseval.engine.clock import USUAL_OVERHEAD_MS
from chesseval.engine.go import number_in
from chesseval.engine.interface import SEARCH_NAMES
from chesseval.errors import ChessevalError

AUTO = "auto"
_EMPTY = "<empty>"  # UCI's spelling of a string with nothing in it


@dataclass(frozen=True)
class Spin:
    name: str
    default: int
    least: int
    most: int

    def __str__(self) -> str:
        return f"{self.name} type spin default {self.default} min {self.least} max {self.most}"

    def parse(self, text: str) -> int:
        if not self.least <= number_in(text) <= self.most:
            bounds = f"from {self.least} to {self.most}"
            raise ChessevalError(f"{self.name} must be a number {bounds}, not {text[:20]!r}")
        return int(number_in(text))


@dataclass(frozen=True)
class Check:
    name: str
    default = False

    def __str__(self) -> str:
        return f"{self.name} type check default false"

    def parse(self, text: str) -> bool:
        if text.lower() not in ("true", "false"):
            raise ChessevalError(f"{self.name} must be true or false, not {text[:20]!r}")
        return text.lower() == "true"


@dataclass(frozen=True)
class Text:
    name: str
    default = ""

    def __str__(self) -> str:
        return f"{self.name} type string default {_EMPTY}"

    def parse(self, text: str) -> str:
        return "" if text == _EMPTY else text


@dataclass(frozen=True)
class Combo:
    name: str
    default: str
    choices: tuple[str, ...]

    def __str__(self) -> str:
        choices = "".join(f" var {choice}" for choice in self.choices)
        return f"{self.name} type combo default {self.default}{choices}"

    def parse(self, text: str) -> str:
        for choice in self.choices:
            if choice.lower() == text.lower():
                return choice
        choices = ", ".join(self.choices)
        raise ChessevalError(f"{self.name} must be one of {choices}, not {text[:20]!r}")


Option: TypeAlias = Spin | Check | Text | Combo

# lichess-bot's default configuration sets these, and will not start an engine that lacks one.
WITHOUT_EFFECT: tuple[Option, ...] = (
    Spin("Threads", 1, 1, 1024),
    Text("SyzygyPath"),
)


def declared_options(hash_mb: int) -> tuple[Option, ...]:
    return (
        Text("EvalFile"),
        Spin("Hash", hash_mb, 1, 4096),
        Combo("Search", AUTO, (AUTO, *SEARCH_NAMES)),
        Spin("MultiPV", 1, 1, 256),
        Spin("Move Overhead", USUAL_OVERHEAD_MS, 0, 5000),
        Check("Ponder"),
        Check("UCI_ShowWDL"),
        *WITHOUT_EFFECT,
    )


def read_setoption(arguments: str, options: tuple[Option, ...]) -> tuple[Option, str]:
    """The option that `name NAME value TEXT` sets, and the text, which keeps its inner spaces."""
    words = arguments.split()
    end = words.index("value") if "value" in words else len(words)
    name = " ".join(words[:end]).removeprefix("name ")
    text = "".join(arguments.split(maxsplit=end + 1)[end + 1 :]).strip()
    for option in options:
        if option.name.lower() == name.lower():
            return option, text
    raise ChessevalError(f"unknown option {name[:40]!r}")
