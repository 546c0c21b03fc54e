"""Any UCI engine as a player."""

import os
import shlex
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

from chesseval.arena.contract import EngineError, Limit, Mover, Seat
from chesseval.arena.pipe import UciPipe
from chesseval.errors import ChessevalError

_IN_FOLDER = ("/bin/sh", "-c", 'cd "$0" && exec "$@"')


@dataclass(frozen=True)
class UciPlayer:
    """`version` is the engine's name for itself. It runs in `folder`, wherever the worker is."""

    command: tuple[str, ...]
    folder: Path
    version: str
    limit: Limit
    timeout: float | None = None

    @classmethod
    def from_command(cls, command: str, limit: Limit, timeout: float | None = None) -> "UciPlayer":
        """Splits the command as a shell would, and runs it once to see that it speaks UCI."""
        try:
            words = tuple(map(os.path.expanduser, shlex.split(command)))
            if not words:
                raise ValueError("the command is empty")
            with closing(UciPipe(words)) as pipe:
                return cls(words, Path.cwd(), pipe.name, limit, timeout)
        except (EngineError, ValueError) as error:
            raise ChessevalError(f"uci:{command} is not a working UCI engine: {error}") from error

    @property
    def name(self) -> str:
        return self.version

    @property
    def identity(self) -> dict[str, Any]:
        return {"command": self.command, "version": self.version, "limit": asdict(self.limit)}

    @property
    def tags(self) -> dict[str, str]:
        return {
            "Engine": self.version,
            "Command": shlex.join(self.command),
            "Limit": str(self.limit),
        }

    def new_game(self, seat: Seat, random: Random) -> Mover:
        launch = (*_IN_FOLDER, str(self.folder), *self.command)
        pipe = seat.engine(launch, lambda: UciPipe(launch))
        pipe.new_game()
        return lambda turn: pipe.search(turn, self.limit, self.timeout).reply
