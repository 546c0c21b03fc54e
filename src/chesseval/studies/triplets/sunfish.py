"""Thomas Ahle's Sunfish: getting its release, and playing against it."""

import re
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

from chesseval.arena.contract import EngineError, Limit, Mover, Opening, Seat
from chesseval.arena.pipe import UciPipe
from chesseval.errors import ChessevalError
from chesseval.runs.behaviours import behaviour_of

RELEASE = "2026.1"
VERSION = f"Sunfish {RELEASE}"

_WHEEL_SHA256 = "2623bacbe265c78183765aa1c67e847bd912134a25cc3f56396fee54d08948a0"
_SCRIPT = "sunfish.py"
_INSTALL_SECONDS = 300


def ready_sunfish(tools: Path) -> Path:
    """Its folder in `tools`, where it is installed first if need be."""
    folder = tools.absolute() / f"sunfish-{RELEASE}"
    if not folder.exists():
        _install(folder)
    _start(folder).close()
    return folder


@dataclass(frozen=True)
class SunfishPlayer:
    """It looks at a node limit only between passes of its search, and so goes somewhat beyond."""

    folder: Path
    limit: Limit

    @property
    def name(self) -> str:
        return VERSION

    @property
    def identity(self) -> dict[str, Any]:
        return {
            "sunfish": _WHEEL_SHA256,
            "limit": asdict(self.limit),
            "code": behaviour_of(__name__),
        }

    @property
    def tags(self) -> dict[str, str]:
        return {"Engine": VERSION, "Limit": str(self.limit)}

    def new_game(self, seat: Seat, random: Random) -> Mover:
        # `ucinewgame` leaves it the king's table of the last game's ending, so it starts afresh.
        seat.vacate()
        pipe = seat.engine(self.folder, lambda: _start(self.folder))
        return lambda turn: pipe.search(turn, self.limit).reply

    def nodes_searched(self, fen: str) -> int:
        """By its own count."""
        with closing(_start(self.folder)) as pipe:
            info = pipe.analyse(Opening(fen), self.limit.nodes or 1).info
        return int(re.findall(rb" nodes (\d+)", info)[-1])


def _start(folder: Path) -> UciPipe:
    # The engine needs only the standard library, so it is shown none of our packages.
    try:
        return UciPipe([sys.executable, "-E", "-S", str(folder / _SCRIPT)])
    except EngineError as error:
        raise ChessevalError(
            f"Sunfish in {folder} does not start ({error}). Delete that folder, if it exists, and "
            "run `chesseval sunfish`."
        ) from error


def _install(folder: Path) -> None:
    """Without its dependencies: only its terminal game needs the old `chess` that it pins."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        wanted, target = Path(scratch, "requirements.txt"), Path(scratch, "sunfish")
        wanted.write_text(f"sunfish=={RELEASE} --hash=sha256:{_WHEEL_SHA256}\n")
        options = ["--no-deps", "--only-binary=:all:", "--no-user", "--no-input", "--quiet"]
        try:
            subprocess.run(
                [sys.executable, "-m", "pip", "install", *options, "-r", wanted, "-t", target],
                capture_output=True,
                errors="replace",
                timeout=_INSTALL_SECONDS,
                check=True,
            )
        except subprocess.SubprocessError as error:
            said = error.stderr if isinstance(error, subprocess.CalledProcessError) else error
            raise ChessevalError(
                f"{VERSION} could not be installed:\n{str(said).strip()}\nIt takes pip and a "
                "package index, once. Run `chesseval sunfish` when you have both, or unzip the "
                f"wheel of sunfish=={RELEASE} into {folder}."
            ) from error
        with suppress(OSError):  # Another process may have been quicker.
            target.rename(folder)
