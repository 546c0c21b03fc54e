"""A runnable copy of the study in a folder of one's own, on top of the installed package."""

import re
import shutil
import subprocess
from pathlib import Path

from chesseval.errors import ChessevalError
from chesseval.study.workspace import TEMPLATE

_FILES = ("params.yaml", "dvc.yaml", ".gitignore", ".dvcignore", "corpora/README.md")
_DVC = (".dvc/config", ".dvc/.gitignore", ".dvc/plots/*.json")
_PATTERNS = (*_FILES, *_DVC, "notebooks/*.ipynb", "custom/*.py")


def write_study(folder: Path) -> None:
    """The folder becomes a git repository with one commit, which DVC's experiments need."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ChessevalError(f"{folder} is not an empty folder, and nothing in it was changed")
    if not shutil.which("git"):
        raise ChessevalError("DVC needs git, which is not on PATH")
    for source in (file for pattern in _PATTERNS for file in TEMPLATE.glob(pattern)):
        target = folder / source.relative_to(TEMPLATE)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    pipeline = folder / "dvc.yaml"  # The copy has no source of its own for DVC to watch.
    pipeline.write_text(re.sub(r"(?m)^ *- src/.*\n", "", pipeline.read_text()))

    def git(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)

    git("init")
    git("add", ".")
    has_identity = git("var", "GIT_COMMITTER_IDENT").returncode == 0
    identity = [] if has_identity else ["-c", "user.name=chesseval", "-c", "user.email="]
    if (commit := git(*identity, "commit", "-m", "Start a chesseval study")).returncode:
        raise ChessevalError(f"the study is in {folder}, but git failed: {commit.stderr.strip()}")
