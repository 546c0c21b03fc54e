"""Downloads, from a server on this machine that misbehaves to order."""

import hashlib
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from chesseval.data import downloads
from chesseval.data.ingest import ingest
from chesseval.data.selection import Selection
from chesseval.errors import ChessevalError
from chesseval.runs import progress


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.ranges.append(self.headers["Range"])
        act = server.script.pop(0) if server.script else "whole"
        if isinstance(act, int):
            self.send_error(act)
            return
        if isinstance(act, tuple):
            self.send_response(act[0])
            self.send_header("Retry-After", act[1])
            self.end_headers()
            return
        resumes = self.headers["Range"] and server.honours_range
        first, size = int(self.headers["Range"][6:-1]) if resumes else 0, len(server.body)
        self.send_response(206 if resumes else 200)
        self.send_header("ETag", "second" if act == "changed" else "first")
        if resumes:
            self.send_header("Content-Range", f"bytes {first}-{size - 1}/{size}")
        if act != "endless":
            self.send_header("Content-Length", str(size - first))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(server.body[first : first + 5000 if act == "cut" else None])
            while act == "endless":
                self.wfile.write(server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, distinct_games):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "PAUSES_SECONDS", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.honours_range = "".join(distinct_games).encode(), True
        server.script, server.ranges = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/dumps/games.pgn?key=1"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("honours_range", [True, False])
def test_a_broken_download_resumes(tmp_path, server, honours_range):
    server.script, server.honours_range = [503, "cut", 429, "whole"], honours_range
    store = ingest([server.url], tmp_path / "out")
    sha256 = hashlib.sha256(server.body).hexdigest()
    assert (len(store), store.summary["sources"]) == (
        400,
        [{"name": "games.pgn", "sha256": sha256}],
    )
    assert server.ranges == [None, None, "bytes=5000-", "bytes=5000-"]


def test_a_slow_download_shows_how_much_is_left(tmp_path, server, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_FIRST_LINE_SECONDS", 0)
    server.body, server.script = server.body.ljust(25_000), ["cut"]
    ingest([server.url], tmp_path / "out")
    first, last = capsys.readouterr().err.splitlines()
    assert first.startswith("games.pgn: 5.00k/25.0k, ")
    assert last.startswith("games.pgn: 20.0k/20.0k, ")


def test_a_whole_download_is_kept_and_reused(tmp_path, server):
    first, second = (
        ingest([server.url], tmp_path / out, downloads=tmp_path / "kept").summary for out in "ab"
    )
    assert (first, len(server.ranges)) == (second, 1)
    assert [file.read_bytes() for file in (tmp_path / "kept").iterdir()] == [server.body]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ([404], "answered 404"),
        (["cut", 500, 500], "after 3 tries: the server answered 500"),
        (["cut", "changed"], "changed on the server"),
    ],
)
def test_a_failed_download_leaves_nothing(tmp_path, server, script, message):
    server.script = script
    with pytest.raises(ChessevalError, match=message):
        ingest([server.url], tmp_path / "out", downloads=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_page_that_is_not_pgn_is_not_kept(tmp_path, server):
    server.body = b"<html>Please sign in</html>"
    with pytest.raises(ChessevalError, match="is not PGN"):
        ingest([server.url], tmp_path / "out", downloads=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_stream_is_left_once_enough_games_are_read(tmp_path, server):
    server.script = ["endless"]
    sources, kept = [server.url, server.url], tmp_path / "kept"
    store = ingest(sources, tmp_path / "out", Selection(max_games=1000), downloads=kept)
    assert (len(store), store.summary["sources"]) == (1000, [{"name": "games.pgn", "sha256": None}])
    assert (server.ranges, list(kept.iterdir())) == ([None], [])


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(downloads, "time", SimpleNamespace(sleep=waits.append))
    return waits


def test_a_server_is_given_the_time_that_it_asks_for(tmp_path, server, waits):
    soon, past = (formatdate(time.time() + seconds, usegmt=True) for seconds in (200, -200))
    server.script = [(429, "300"), "cut", (503, soon)]
    assert len(ingest([server.url], tmp_path / "out")) == 400
    assert waits == [300, 0, pytest.approx(150, abs=50)]
    for meaningless in (past, "soon", "-5", "Mon, 01 Jan 99999999999 00:00:00 GMT"):
        server.script = [(429, meaningless)]
        assert (len(ingest([server.url], tmp_path / "out")), waits.pop()) == (400, 0)


@pytest.mark.parametrize("asked", ["301", "9" * 400, "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_too_long_a_wait_is_refused_at_once(tmp_path, server, waits, asked):
    server.script = [(429, asked)]
    with pytest.raises(ChessevalError, match=r"429.*Retry-After.*limit of 300 s"):
        ingest([server.url], tmp_path / "out")
    assert (waits, len(server.ranges)) == ([], 1)


def test_files_and_addresses_may_be_mixed(tmp_path, server):
    (tmp_path / "january.pgn").write_text("1. e4 e5 2. Nf3 0-1")
    sources = [server.url, tmp_path / "january.pgn", server.url.replace("games", "march")]
    summary = ingest(sources, tmp_path / "out", downloads=tmp_path / "kept").summary
    assert (summary["white_wins"], summary["black_wins"]) == (800, 1)
    assert [each["name"] for each in summary["sources"]] == [
        "games.pgn",
        "january.pgn",
        "march.pgn",
    ]
