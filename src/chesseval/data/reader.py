"""Reading one file of games, block by block, on several threads."""

import re
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import IO

import numpy as np

from chesseval.data.parsing import Batch, read_batch
from chesseval.data.position_files import Layout, find_layout
from chesseval.data.records import MAX_TEXT_BYTES
from chesseval.data.text import read_blocks
from chesseval.errors import ChessevalError

BLOCK_SIZE = 1 << 20

_HEAD_BYTES = 8192
_TOO_LONG = f"a game, or a comment never closed, runs on for over {MAX_TEXT_BYTES >> 20} MB"


def read_games(
    name: str, stream: IO[bytes], *, workers: int = 1, block_size: int = BLOCK_SIZE
) -> Generator[tuple[Batch, int]]:
    """Yields the games or positions in order, in batches, each with the line on which it begins.

    Threads run ahead on a guess of where each block's first game begins. A wrong guess is read
    again, so the games are those of one pass from start to end, whatever the blocks and workers.
    """
    blocks = read_blocks(name, stream, block_size)
    head = b""
    while len(head) < _HEAD_BYTES and (block := next(blocks, b"")):
        head += block
    layout = find_layout(head[:_HEAD_BYTES])
    line, rest, games, is_blank = 1, b"", 0, True
    with ThreadPoolExecutor(workers) as pool:
        for block, guess, ahead in _run_ahead(chain([head], blocks), pool, workers, layout):
            batch = ahead.result()
            if guess != len(rest):
                batch = read_batch(rest + block, layout, is_last=False)
            _check_lengths(name, batch, line)
            yield batch, line
            line += batch.text.count(b"\n", 0, batch.rest)
            rest = batch.text[batch.rest :]
            games += len(batch.games)
            is_blank = is_blank and not re.search(rb"\S", block)
    last = read_batch(rest, layout, is_last=True)
    if not (games or len(last.games) or is_blank):
        raise ChessevalError(f"{name} is not PGN or EPD: it holds no game and no position")
    yield last, line


def _run_ahead(
    blocks: Iterator[bytes], pool: ThreadPoolExecutor, workers: int, layout: Layout | None
) -> Iterator[tuple[bytes, int, Future[Batch]]]:
    """Yields each block, how much earlier text it was read with, and what came of that."""
    pending: deque[tuple[bytes, int, Future[Batch]]] = deque()
    tail = b""
    try:
        for block in blocks:
            ahead = pool.submit(read_batch, tail + block, layout, is_last=False)
            pending.append((block, len(tail), ahead))
            tail = b"" if layout else _last_game(block)
            if len(pending) > (workers if workers > 1 else 0):
                yield pending.popleft()
    except ChessevalError:
        # One who stops early must not meet an error that only reading ahead has reached.
        yield from pending
        raise
    yield from pending


def _last_game(block: bytes) -> bytes:
    for opening in (b"\n[Event ", b"\n\n[", b"\n1."):
        if (at := block.rfind(opening)) >= 0:
            return block[at:].lstrip()
    return b""


def _check_lengths(name: str, batch: Batch, first_line: int) -> None:
    begins = np.append(batch.games["begin"], batch.rest)
    too_long = np.append(batch.games["end"], len(batch.text)) - begins > MAX_TEXT_BYTES
    if too_long.any():
        line = first_line + batch.text.count(b"\n", 0, begins[too_long.argmax()])
        raise ChessevalError(f"{name}, line {line}: {_TOO_LONG}")
