"""Finds Stockfish, and learns which one it is."""

import os
import re
import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from chesseval.arena.contract import EngineError
from chesseval.arena.pipe import UciPipe
from chesseval.errors import ChessevalError

VARIABLE = "CHESSEVAL_STOCKFISH"
UNPACKED = Path("stockfish/usr/games/stockfish")
_SYSTEM_FOLDER = "/usr/games"
_CHECKOUT_TOOLS = Path(__file__).parents[3] / ".tools"  # where `make setup` unpacks it
# One thread makes a search repeatable. The classical evaluation is the dissertation's.
_OPTIONS: dict[str, int | bool] = {"Threads": 1, "Hash": 16, "Use NNUE": False}


class StockfishNotFoundError(ChessevalError):
    """None was named, and none is in the usual places."""


@dataclass(frozen=True, kw_only=True)
class Stockfish:
    """One program, its name for itself, the options that we set, and the levels that it has."""

    path: Path
    version: str
    options: tuple[tuple[str, int | bool], ...]
    levels: tuple[int, int]

    @property
    def identity(self) -> str:
        return self.version

    @property
    def release(self) -> tuple[int, int]:
        """Major and minor number. A development build, named by its date, counts as newest."""
        numbered = re.match(r"Stockfish (\d\d?)(?:\.(\d+))?\b", self.version)
        return (int(numbered[1]), int(numbered[2] or 0)) if numbered else (99, 0)

    def start(self) -> UciPipe:
        """On a cluster the path may lead to nothing or to another version, and that is no game."""
        pipe = _open(self.path)
        if pipe.name != self.version:
            pipe.close()
            raise ChessevalError(f"{self.path} is {pipe.name} here, and not {self.version}")
        pipe.set_options(dict(self.options))
        return pipe


def find_stockfish(named: str | None = None, tools: Path = Path(".tools")) -> Stockfish:
    """The one `named`, or by CHESSEVAL_STOCKFISH; else on PATH, in /usr/games or in `tools`."""
    if named := named or os.environ.get(VARIABLE):
        # As a Path, ./stockfish would lose its ./ and be looked for on PATH.
        found = shutil.which(os.path.expanduser(named))  # noqa: PTH111
        if not found:
            raise ChessevalError(f"Stockfish is named as {named}, which is not a program")
    else:
        found = (
            shutil.which("stockfish")
            or shutil.which("stockfish", path=_SYSTEM_FOLDER)
            or shutil.which(tools.absolute() / UNPACKED)
            or shutil.which(_CHECKOUT_TOOLS / UNPACKED)
        )
        if not found:
            raise StockfishNotFoundError(
                f"Stockfish is not on PATH, in {_SYSTEM_FOLDER} or in {tools}. "
                f"Run `chesseval stockfish` to get it, or set {VARIABLE} to its path."
            )
    return _identify(Path(found).absolute())


def _open(path: Path) -> UciPipe:
    try:
        return UciPipe([str(path)])
    except EngineError as error:
        raise ChessevalError(f"{path} does not answer as Stockfish does: {error}") from error


def _identify(path: Path) -> Stockfish:
    with closing(_open(path)) as pipe:
        levels = re.search(r"min (\d+) max (\d+)", pipe.options.get("UCI_Elo", ""))
    if not pipe.name.startswith("Stockfish") or not levels:
        raise ChessevalError(f"{path} is {pipe.name}, not Stockfish 11 or later")
    return Stockfish(
        path=path,
        version=pipe.name,
        options=tuple(option for option in _OPTIONS.items() if option[0] in pipe.options),
        levels=(int(levels[1]), int(levels[2])),
    )
