"""Files, folders, globs, compression and archives."""

import bz2
import gzip
import hashlib
import io
import lzma
import os
import zipfile

import pytest
import zstandard

from chesseval.data import copies
from chesseval.data.ingest import ingest
from chesseval.data.selection import Selection
from chesseval.data.sources import find_sources
from chesseval.errors import ChessevalError


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def like_a_lichess_dump(data):
    """Frames that end in the middle of a game, each after a skippable one."""
    skippable = b"\x50\x2a\x4d\x18\4\0\0\0abcd"
    parts = (data[at : at + 5000] for at in range(0, len(data), 5000))
    return b"".join(skippable + zstandard.compress(part) for part in parts)


def with_a_long_window(data):
    parameters = zstandard.ZstdCompressionParameters(window_log=28)
    packer = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    return packer.compress(data) + packer.flush()


PACKERS = [
    gzip.compress,
    bz2.compress,
    lzma.compress,
    zstandard.compress,
    like_a_lichess_dump,
    with_a_long_window,
    lambda data: bz2.compress(data[:999]) + bz2.compress(data[999:]),
    lambda data: lzma.compress(data[:999]) + bytes(4) + lzma.compress(data[999:]),
    lambda data: zipped({"games.txt": data}),
    lambda data: zipped({"games.pgn.gz": gzip.compress(data), "notes": "x"}),
]


@pytest.fixture
def pgn(distinct_games):
    return "".join(distinct_games).encode()


@pytest.mark.parametrize("pack", PACKERS)
def test_compression_is_told_by_content(tmp_path, pgn, pack, read, games_in):
    source = tmp_path / "games.pgn"
    source.write_bytes(packed := pack(pgn))
    store = ingest([source], tmp_path / "out")
    assert games_in(store) == read(pgn).games
    sha256 = hashlib.sha256(packed).hexdigest()
    assert store.summary["sources"] == [{"name": "games.pgn", "sha256": sha256}]


@pytest.mark.parametrize("pack", PACKERS)
def test_a_truncated_archive_is_an_error(tmp_path, pgn, pack):
    source, packed = tmp_path / "games", pack(pgn)
    for kept in (20, len(packed) * 3 // 4, len(packed) - 1):
        source.write_bytes(packed[:kept])
        with pytest.raises(ChessevalError, match="games is truncated"):
            ingest([source], tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstandard.compress])
def test_a_damaged_later_part_is_an_error(tmp_path, pgn, pack):
    (tmp_path / "games").write_bytes(pack(pgn) + b"x" + pack(pgn)[1:])
    with pytest.raises(ChessevalError, match="damaged"):
        ingest([tmp_path / "games"], tmp_path / "out")


def test_a_dump_whose_end_was_never_filled_in_is_an_error(tmp_path, pgn):
    (tmp_path / "games").write_bytes(like_a_lichess_dump(pgn) + bytes(4096))
    with pytest.raises(ChessevalError, match="damaged"):
        ingest([tmp_path / "games"], tmp_path / "out")


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress, zstandard.compress])
def test_parts_that_unpack_to_many_chunks(tmp_path, pack):
    (tmp_path / "games").write_bytes(pack(b"1. e4" + b" " * 600_000 + b"1-0\n") * 3)
    assert len(ingest([tmp_path / "games"], tmp_path / "out")) == 3


def test_an_archive_gives_its_game_files_in_order(tmp_path, games_in):
    files = {
        "b/2.PGN": "1. d4 1-0\n1. d5 1-0",
        "a/1.pgn": "1. e4 1-0",
        "a/empty.pgn": "",
        "a/logs.zip": zipped({"log.txt": "1. h4 1-0"}),
        "README.md": "1. a4 1-0",
        "__MACOSX/a/._1.pgn": b"\0\5\0\0x",
    }
    (tmp_path / "all.zip").write_bytes(zipped(files))
    store = ingest([tmp_path / "all.zip"], tmp_path / "out")
    assert games_in(store) == [("e2e4", 1), ("d2d4", 1)]
    assert "all.zip/b/2.PGN\t2\tillegal move" in store.skipped_log.read_text()


def test_folders_and_globs(tmp_path, games_in):
    folder = tmp_path / "my [games]"
    (folder / "deeper").mkdir(parents=True)
    (folder / "a.pgn").write_text("1. e4 1-0")
    (folder / "deeper/b.pgn.gz").write_bytes(gzip.compress(b"1. d4 0-1"))
    (folder / "notes.txt").write_text("1. a4 1-0")
    (folder / "._a.pgn").write_bytes(b"\0\5\0\0x")
    for source in (folder, f"{tmp_path}/**/*.pgn*"):
        assert games_in(ingest([source], tmp_path / "out")) == [("e2e4", 1), ("d2d4", -1)]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing.pgn", "no such file"),
        ("*.zst", "no such file"),
        ("folder", "holds no .pgn"),
        ("photos.zip", "holds no .pgn"),
        ("empty.pgn", "input is empty"),
        ("unfinished.pgn", r"no usable game; skipped 1 \(no result\).*unfinished.pgn, line 1"),
    ],
)
def test_sources_without_games(tmp_path, name, message):
    (tmp_path / "folder").mkdir()
    (tmp_path / "photos.zip").write_bytes(zipped({"a.jpg": "", "b.jpg": ""}))
    (tmp_path / "empty.pgn").touch()
    (tmp_path / "unfinished.pgn").write_text("1. e4 *")
    with pytest.raises(ChessevalError, match=message):
        ingest([tmp_path / name], tmp_path / "out")


@pytest.mark.parametrize("workers", [1, 8])
def test_damage_beyond_the_games_wanted_is_not_reached(tmp_path, pgn, workers):
    (tmp_path / "games").write_bytes(gzip.compress(pgn * 200, 1)[:-1])
    assert (
        len(ingest([tmp_path / "games"], tmp_path / "out", Selection(max_games=5), workers=workers))
        == 5
    )


def found_among(folder, files):
    """The names that are given, which must be the same for a folder, a glob and a list."""
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    listed = [folder / name for name in files]
    ways = [folder], [f"{folder}/**/*.*"], listed, [*reversed(listed), folder]
    first, *others = (sorted(find_sources(way)) for way in ways)
    assert all(other == first for other in others)
    return [file.relative_to(folder).as_posix() for file in first]


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.pgn.zst", like_a_lichess_dump),
        ("a.pgn.gz", gzip.compress),
        ("a.pgn.bz2", bz2.compress),
        ("a.pgn.XZ", lzma.compress),
        ("a.pgn.zip", lambda data: zipped({"a.pgn": data})),
        ("a.zip", lambda data: zipped({"a.pgn": data})),
        ("b.zip", lambda data: zipped({"a.pgn": data, "README": "x"})),
    ],
)
def test_an_archive_and_its_unpacked_copy_are_read_once(tmp_path, pgn, name, pack, caplog):
    interrupted = pgn[:9000], pgn[:20], b""
    for copy in (pgn, pgn.replace(b"\n", b"\r\n"), *interrupted):
        assert found_among(tmp_path, {name: pack(pgn), "a.pgn": copy}) == [name]
    assert "a.pgn is left out: all that it holds is in" in caplog.text
    assert found_among(tmp_path, {name: pack(pgn), "a.pgn": pgn + b"1. e4 1-0"}) == ["a.pgn"]
    unrelated = b'[Event "?"]\n\n1. e4 e5 2. f4 0-1'
    assert len(found_among(tmp_path, {name: pack(pgn), "a.pgn": unrelated})) == 2


def test_several_copies_and_archives_of_several_files(tmp_path, pgn):
    files = {"a.pgn": pgn, "a.pgn.gz": gzip.compress(pgn[:9000]), "a.pgn.xz": lzma.compress(pgn)}
    files |= {"all.zip": zipped({"b.pgn": b"1. b4 1-0", "c.pgn": b"1. c4 1-0"})}
    files |= {"b.pgn": b"1. b4 1-0", "all/c.pgn": b"1. c4 1-0", "all/a.pgn": pgn}
    assert found_among(tmp_path, files) == ["a.pgn.xz", "all/a.pgn", "all.zip"]
    with pytest.raises(ChessevalError, match=r"all\.zip/b\.pgn and .* twice"):
        found_among(tmp_path, {"b.pgn": b"1. b4 1-0 1. b3 0-1"} | {"all.zip": files["all.zip"]})


def test_a_copy_that_cannot_stand_for_its_archive_is_refused(tmp_path, pgn):
    edited = pgn[:9000] + pgn[9000:].replace(b"1-0", b"0-1")
    with pytest.raises(ChessevalError, match="begin with the same games and then differ"):
        found_among(tmp_path, {"a.pgn.gz": gzip.compress(pgn), "a.pgn": edited})
    with pytest.raises(ChessevalError, match=r"a\.pgn\.gz is truncated"):
        found_among(tmp_path, {"a.pgn.gz": gzip.compress(pgn)[:-99], "a.pgn": pgn[:9000]})


def test_a_large_copy_with_its_archives_time_is_not_compared_to_its_end(tmp_path, pgn, monkeypatch):
    monkeypatch.setattr(copies, "_ENOUGH_BYTES", 1)
    (packed := tmp_path / "a.pgn.gz").write_bytes(gzip.compress(pgn * 200, 1)[:-9])
    (plain := tmp_path / "a.pgn").write_bytes(pgn * 200)
    os.utime(plain, (1, 1))
    with pytest.raises(ChessevalError, match="truncated"):
        find_sources([tmp_path])
    os.utime(packed, (1, 1))
    assert find_sources([tmp_path]) == [packed]
