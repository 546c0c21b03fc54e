"""Reading PGN, beside python-chess."""

import io
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import chess.pgn
import psutil
import pyzstd

from chesseval.bench.comparison import Comparison
from chesseval.data.compression import unpack
from chesseval.data.ingest import ingest
from chesseval.data.store import GameStore
from chesseval.data.text import open_text
from chesseval.errors import ChessevalError
from chesseval.runs.pool import available_cores

_EMBEDDED = Path(__file__).parents[1] / "data" / "synthetic.pgn.xz"
_CHARACTERS_A_GAME = 100_000  # at most, with a comment on every move


def measure(
    *,
    pgn: Path = _EMBEDDED,
    games: int = 200_000,
    peer_games: int = 1_000,
    memory_games: tuple[int, int] = (50_000, 500_000),
) -> list[Comparison]:
    """Games a second on one core and on all, and peak memory at two sizes of input.

    Both readers check every move of the first `peer_games` games of `pgn`. Ours reads them over
    and over, about `games` in all, and its time includes decompressing and writing the store.
    """
    sample, count, peer_rate = _read_with_python_chess(pgn, peer_games)
    frame = pyzstd.compress(sample)

    def row(what: str, rate: float) -> Comparison:
        peer = "python-chess, one core"
        return Comparison(what=what, unit="games/s", ours=rate, peer=peer, theirs=peer_rate)

    with tempfile.TemporaryDirectory() as scratch:
        source, out = Path(scratch, "games.pgn.zst"), Path(scratch, "store")
        source.write_bytes(frame)
        ingest([source], out)  # Compiles the reader, or loads it.
        source.write_bytes(frame * -(-games // count))
        rows = [row("Reading PGN, one core", _rate_on_one_core(source, out))]
        if (cores := available_cores()) > 1:
            began = time.perf_counter()
            read = len(ingest([source], out))
            rows.append(row(f"Reading PGN, {cores} cores", read / (time.perf_counter() - began)))
        (few, small), (many, large) = (
            _peak_memory(frame, -(-n // count), out) for n in memory_games
        )
    what, peer = f"Peak memory reading {many:,} games", f"the same, {few:,} games"
    return [*rows, Comparison(what=what, unit="MB", ours=large, peer=peer, theirs=small)]


def _read_with_python_chess(pgn: Path, wanted: int) -> tuple[bytes, int, float]:
    """The text of the first games, their number, and how many it reads in a second of CPU."""
    with pgn.open("rb") as file, closing(unpack(pgn.name, file)) as files:
        text = open_text(*next(files)).read(wanted * _CHARACTERS_A_GAME)
    stream, ends, began = io.StringIO(text), [0], time.process_time()
    while len(ends) <= wanted and chess.pgn.read_game(stream) is not None:
        ends.append(stream.tell())
    count = len(ends) - 1
    if not count:
        raise ChessevalError(f"{pgn} holds no game")
    rate = count / (time.process_time() - began)
    return text[: ends[-1]].encode(errors="surrogateescape") + b"\n\n", count, rate


def _rate_on_one_core(source: Path, out: Path) -> float:
    began = time.process_time()
    return len(ingest([source], out, workers=1)) / (time.process_time() - began)


def _peak_memory(frame: bytes, repeats: int, out: Path) -> tuple[int, float]:
    """The games that a new process reads from a pipe, and its greatest resident size in MB."""
    command = [sys.executable, "-m", "chesseval", "ingest", "-", "--out", str(out)]
    quiet, peak = subprocess.DEVNULL, 0
    with psutil.Popen(command, stdin=subprocess.PIPE, stdout=quiet) as child:
        for _ in range(repeats):
            child.stdin.write(frame)
            peak = max(peak, child.memory_info().rss)
        child.stdin.close()
        while child.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, child.memory_info().rss)
            time.sleep(0.01)
    if child.returncode:
        raise ChessevalError(f"`chesseval ingest` failed with status {child.returncode}")
    return len(GameStore.open(out)), peak / 1e6
