"""Unpacks the system's Stockfish package into a folder, which takes no root."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from chesseval.arena.stockfish import (
    UNPACKED,
    VARIABLE,
    Stockfish,
    StockfishNotFoundError,
    find_stockfish,
)
from chesseval.errors import ChessevalError

_STEP_SECONDS = 600
_INSTALLERS = {
    "apt-get": "sudo apt-get update && sudo apt-get install stockfish",
    "brew": "brew install stockfish",
    "port": "sudo port install stockfish",
    "dnf": "sudo dnf install stockfish",
    "zypper": "sudo zypper install stockfish",
    "pkg": "sudo pkg install stockfish",
    "nix-env": "nix-env -iA nixpkgs.stockfish",
}


def ready_stockfish(named: str | None, tools: Path) -> Stockfish:
    """Unpacks one into `tools` if none is named or found."""
    try:
        return find_stockfish(named, tools)
    except StockfishNotFoundError:
        print(f"Getting Stockfish, to keep in {tools.name}.", file=sys.stderr)
        return find_stockfish(str(_unpack(tools)))


def _unpack(tools: Path) -> Path:
    """Fetches the package that apt offers, checked by apt, and returns the program's path."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-deb")):
        raise ChessevalError(f"Stockfish was not found. {installation_advice()}")
    program, folder = tools.absolute() / UNPACKED, tools / "stockfish"
    if folder.exists() and not program.exists():
        raise ChessevalError(f"{folder} holds something else than Debian's Stockfish: move it")
    tools.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=tools.absolute()) as name:
        scratch = Path(name)
        try:
            _download(scratch)
            _run(scratch, "dpkg-deb", "--extract", *map(str, scratch.glob("*.deb")), "stockfish")
        except subprocess.SubprocessError as error:
            said = getattr(error, "stderr", None) or error
            raise ChessevalError(
                f"Stockfish was not found, and its package could not be fetched:\n{said}\n"
                + installation_advice()
            ) from error
        shutil.rmtree(folder, ignore_errors=True)
        (scratch / "stockfish").rename(folder)
    return program


def installation_advice() -> str:
    commands = [command for tool, command in _INSTALLERS.items() if shutil.which(tool)]
    if sys.platform == "darwin" and not commands:
        commands = [_INSTALLERS["brew"]]
    download = f"one from https://stockfishchess.org/download/ and set {VARIABLE} to its path."
    return f"Run `{commands[0]}`, or get {download}" if commands else f"Get {download}"


def _download(scratch: Path) -> None:
    try:
        _run(scratch, "apt-get", "download", "stockfish")
    except subprocess.CalledProcessError:
        # The system's lists are absent or stale, and only root may renew them: fetch our own.
        for folder in "lists/partial", "cache/archives/partial":
            (scratch / folder).mkdir(parents=True)
        own = ["-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}/cache"]
        try:
            _run(scratch, "apt-get", *own, "update")
        except subprocess.CalledProcessError as error:
            # One broken source fails the update, though the others may have the package.
            print(error.stderr, file=sys.stderr)
        _run(scratch, "apt-get", *own, "download", "stockfish")


def _run(folder: Path, *command: str) -> None:
    subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        timeout=_STEP_SECONDS,
        check=True,
    )
