"""Compressed files and zip archives, told by their content."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import PurePath
from typing import IO, Any

import pyzstd

from chesseval.errors import ChessevalError

_CHUNK_BYTES = 1 << 18
_MAX_LAYERS = 4
_ZIP = re.compile(rb"PK(\x03\x04|\x05\x06)")
_GAME_FILE = re.compile(r"\.((pgn|epd)(\.(zst|gz|bz2|xz))?|zip)$", re.IGNORECASE)
_DAMAGE = (OSError, zlib.error, lzma.LZMAError, pyzstd.ZstdError, zipfile.BadZipFile)


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._unread = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._unread = self._unread or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._unread))
        buffer[:size], self._unread = self._unread[:size], self._unread[size:]
        return size


def as_stream(chunks: Iterable[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Chunks(chunks))


def chunks_of(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, _CHUNK_BYTES), b"")


def peek(stream: IO[bytes], size: int) -> tuple[bytes, IO[bytes]]:
    """The first bytes of any stream, and a stream that still holds them."""
    head = stream.read(size)
    return head, as_stream(chain([head], chunks_of(stream)))


def is_game_file(path: str) -> bool:
    """Whether a file in a folder or an archive is one to read, going by its name."""
    return bool(_GAME_FILE.search(path)) and not _is_hidden(path)


def unpack(name: str, stream: IO[bytes], layer: int = 0) -> Generator[tuple[str, IO[bytes]]]:
    """Yields the name and the plain bytes of the file, or of each file of games in an archive."""
    if layer > _MAX_LAYERS:
        raise ChessevalError(f"{name} is compressed more than {_MAX_LAYERS} times over")
    head, stream = peek(stream, 10)
    decompress = next((way for magic, way in _FORMATS.items() if re.match(magic, head)), None)
    if _ZIP.match(head):
        yield from _unzip(name, stream, layer)
    elif decompress:
        yield from unpack(name, as_stream(_checked(name, decompress(stream))), layer + 1)
    else:
        yield name, stream


def _file_chunks(open_file: Callable[[IO[bytes]], Any], stream: IO[bytes]) -> Iterator[bytes]:
    with open_file(stream) as file:
        yield from chunks_of(file)


def _joined_chunks(new_decompressor: Callable[[], Any], stream: IO[bytes]) -> Iterator[bytes]:
    # bz2.open and lzma.open stop in silence at a damaged part, if it is not the file's first.
    part = new_decompressor()
    for packed in chunks_of(stream):
        while packed := (packed.lstrip(b"\0") if part.eof else packed):  # Parts may be padded.
            if part.eof:
                part = new_decompressor()
            yield part.decompress(packed, _CHUNK_BYTES)
            while not (part.eof or part.needs_input):
                yield part.decompress(b"", _CHUNK_BYTES)
            packed = part.unused_data
    if not part.eof:
        raise EOFError


_open_zstd = partial(pyzstd.open, level_or_option={pyzstd.DParameter.windowLogMax: 31})
_FORMATS: dict[bytes, Callable[[IO[bytes]], Iterator[bytes]]] = {
    rb"\x1f\x8b": partial(_file_chunks, gzip.open),
    rb"BZh[1-9](1AY&SY|\x17rE8P\x90)": partial(_joined_chunks, bz2.BZ2Decompressor),
    rb"\xfd7zXZ\0": partial(_joined_chunks, lzma.LZMADecompressor),
    # A frame, or a skippable one, with which Lichess's dumps begin.
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": partial(_file_chunks, _open_zstd),
}


def _unzip(name: str, stream: IO[bytes], layer: int) -> Iterator[tuple[str, IO[bytes]]]:
    # An archive lists its files at its end, and a pipe or a download cannot go back.
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        with _naming_damage(name):
            archive = zipfile.ZipFile(copy)
        members = game_members(archive, layer)
        if layer == 0 and not members:
            raise ChessevalError(f"the archive {name} holds no .pgn or .epd file")
        for member in members:
            yield from unpack_member(name, archive, member, layer)


def game_members(archive: zipfile.ZipFile, layer: int = 0) -> list[zipfile.ZipInfo]:
    files = [m for m in archive.infolist() if not m.is_dir() and not _is_hidden(m.filename)]
    if layer == 0 and len(files) == 1:
        return files
    return sorted(
        (m for m in files if is_game_file(m.filename)), key=lambda member: member.filename
    )


def unpack_member(
    name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo, layer: int = 0
) -> Generator[tuple[str, IO[bytes]]]:
    member_name = f"{name}/{member.filename}"
    try:
        with _naming_damage(member_name):
            file = archive.open(member)
    except RuntimeError as error:  # a password, or a method that Python lacks
        raise ChessevalError(f"{member_name} cannot be unpacked: {error}") from error
    yield from unpack(member_name, as_stream(_checked(member_name, chunks_of(file))), layer + 1)


def _is_hidden(path: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in PurePath(path).parts)


def _checked(name: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
    with _naming_damage(name):
        yield from chunks


@contextmanager
def _naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except EOFError as error:
        raise ChessevalError(f"{name} is truncated: its compressed data ends early") from error
    except (*_DAMAGE, ValueError, NotImplementedError) as error:
        raise ChessevalError(f"{name} is truncated or damaged: {error}") from error
