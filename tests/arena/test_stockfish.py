import json
import shutil
from dataclasses import replace

import pytest
from click.testing import CliRunner

from chesseval.arena import stockfish as finding
from chesseval.arena.stockfish import VARIABLE, StockfishNotFoundError, find_stockfish
from chesseval.cli import main
from chesseval.errors import ChessevalError

PROGRAM = "usr/games/stockfish"


@pytest.fixture
def bare_system(tmp_path, monkeypatch):
    """The only folder on PATH, on a system without Stockfish."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for tool in "mkdir", "ln", "touch":
        (folder / tool).symlink_to(shutil.which(tool))
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.delenv(VARIABLE, raising=False)
    monkeypatch.setattr(finding, "_SYSTEM_FOLDER", str(folder))
    monkeypatch.setattr(finding, "_CHECKOUT_TOOLS", tmp_path / "checkout")
    monkeypatch.chdir(tmp_path)
    return folder


def add_tool(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


@pytest.mark.parametrize(
    ("version", "release"),
    [
        ("Stockfish 11 64 POPCNT", (11, 0)),
        ("Stockfish 15.1", (15, 1)),
        ("Stockfish dev-20240101-abcdef", (99, 0)),
    ],
)
def test_releases(stockfish, version, release):
    assert replace(stockfish, version=version).release == release


def test_a_wrong_name_is_never_replaced_by_another_stockfish(monkeypatch):
    monkeypatch.setenv(VARIABLE, "no-such-engine")
    with pytest.raises(ChessevalError, match="no-such-engine"):
        find_stockfish()


@pytest.mark.parametrize(
    "named", ["./stockfish", "././stockfish", "bin/../stockfish", "~/stockfish"]
)
def test_a_path_is_never_looked_for_on_path(stockfish, bare_system, tmp_path, monkeypatch, named):
    (bare_system / "stockfish").symlink_to(stockfish.path)
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(ChessevalError, match="not a program"):
        find_stockfish(named)
    (tmp_path / "stockfish").symlink_to(stockfish.path)
    by_name = find_stockfish(named).path
    monkeypatch.setenv(VARIABLE, named)
    assert find_stockfish().path == by_name
    assert by_name.is_absolute()
    assert by_name.parent.resolve() == tmp_path
    assert find_stockfish("stockfish").path == bare_system / "stockfish"


def test_another_engine_is_refused(fakes):
    with pytest.raises(ChessevalError, match="is Fake, not Stockfish"):
        find_stockfish(fakes.script(":"))


def test_a_worker_whose_stockfish_is_missing_or_different_plays_no_game(stockfish, fakes):
    for path, cause in (fakes.script(":"), "is Fake here"), ("/no/such/file", "cannot run"):
        with pytest.raises(ChessevalError, match=cause):
            replace(stockfish, path=path).start()


def test_the_one_that_setup_unpacked_is_found_from_any_folder(stockfish, bare_system):
    program = bare_system.parent / "checkout" / finding.UNPACKED
    program.parent.mkdir(parents=True)
    program.symlink_to(stockfish.path)
    assert find_stockfish().path == program


def test_the_package_is_unpacked_though_apt_has_no_lists(stockfish, bare_system):
    with pytest.raises(StockfishNotFoundError, match="chesseval stockfish"):
        find_stockfish()
    add_tool(
        bare_system,
        "apt-get",
        'case "$*" in *Lists=*update) touch listed ;; '
        "*Lists=*download*) test -e listed && touch stockfish.deb ;; *) exit 100 ;; esac",
    )
    unpack = f"test -e \"$2\" && mkdir -p $3/usr/games && ln -s '{stockfish.path}' $3/{PROGRAM}"
    add_tool(bare_system, "dpkg-deb", unpack)
    result = CliRunner().invoke(main, ["stockfish", "--json"])
    assert json.loads(result.stdout)["version"] == stockfish.version
    assert find_stockfish().path.is_relative_to(bare_system.parent / ".tools")


@pytest.mark.parametrize(
    ("tools", "advice"),
    [(["brew"], "brew install stockfish"), (["apt-get", "dpkg-deb"], "apt-get install stockfish")],
)
def test_otherwise_the_systems_own_command_is_named(stockfish, bare_system, tools, advice):
    for tool in tools:
        add_tool(bare_system, tool, "exit 1")
    result = CliRunner().invoke(main, ["stockfish"])
    assert result.exit_code == 1
    assert advice in result.stderr
