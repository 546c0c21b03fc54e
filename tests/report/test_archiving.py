import gzip
import shutil
import tarfile

import pytest

from chesseval.errors import ChessevalError
from chesseval.report import archiving
from chesseval.report.archiving import archive
from chesseval.study.study import Study
from chesseval.study.workspace import TEMPLATE


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    shutil.copy(TEMPLATE / "params.yaml", root)
    files = {"dvc.lock": "", "reports/quick/a/units.txt": "a/b/c", ".store/a/b/c/net": "weights"}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return Study(root=root)


@pytest.fixture(autouse=True)
def finished(monkeypatch):
    monkeypatch.setattr(archiving, "require_finished", lambda _: None)


def names(path):
    with tarfile.open(path) as packed:
        return packed.getnames()


def test_an_archive_replaces_an_earlier_one_and_never_holds_it(study):
    out = study.reports / "run.tar.gz"
    assert archive(study, out) == archive(study, out) == 1
    assert ".store/a/b/c/net" in names(out)
    assert not [name for name in names(out) if "run.tar" in name or "partial" in name]
    out.unlink()


def test_an_archive_that_the_user_added_to_is_replaced_only_by_force(study, tmp_path):
    out, plain = tmp_path / "run.tar.gz", tmp_path / "run.tar"
    archive(study, out)
    plain.write_bytes(gzip.decompress(out.read_bytes()))
    with tarfile.open(plain, "a") as packed:
        packed.add(__file__, "reports/quick/notes.txt")
    for theirs in (gzip.compress(plain.read_bytes()), b"1. e4 e5 1-0"):
        out.write_bytes(theirs)
        with pytest.raises(ChessevalError, match="--force"):
            archive(study, out)
        assert out.read_bytes() == theirs
    archive(study, out, force=True)
    assert "dvc.lock" in names(out)


@pytest.mark.parametrize("name", ["dvc.lock", "reports/quick/a/units.txt", ".store/a/b/c/net"])
def test_what_is_archived_is_never_replaced(study, name):
    with pytest.raises(ChessevalError, match="would overwrite"):
        archive(study, study.root / name, force=True)
