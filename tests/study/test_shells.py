import shutil
import subprocess

import pytest
from ruamel.yaml import YAML

from chesseval.study.workspace import TEMPLATE


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "tcsh", "fish"])
def test_any_shell_finds_the_command_of_a_stage_without_activating(shell, tmp_path):
    if not (found := shutil.which(shell)):
        pytest.skip(f"needs {shell}")
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/chesseval").symlink_to(shutil.which("echo"))
    command = YAML(typ="safe").load(TEMPLATE / "dvc.yaml")["vars"][0]["chesseval"]
    variables = {"PATH": "/usr/bin:/bin:/a b", "HOME": str(tmp_path)}
    said = subprocess.check_output([found, "-c", f"{command} check"], cwd=tmp_path, env=variables)
    assert said == b"check\n"
