"""What a dvc.lock says of one profile's stages: the reports that each reads and writes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

_LOCK = "dvc.lock"


@dataclass(frozen=True)
class Stage:
    """Paths are within the profile's reports."""

    inputs: list[Path]
    outputs: list[Path]
    entry: dict[str, Any]  # as the lock file has it

    def makes(self, path: Path) -> bool:
        return any(path.is_relative_to(output) for output in self.outputs)

    def uses(self, key: str) -> bool:
        """Whether it depends on a dotted key of params.yaml."""
        sections = self.entry.get("params", {}).get("params.yaml", {})
        return any(f"{key}.".startswith(f"{section}.") for section in sections)


Stages = dict[str, Stage]


def read_stages(folder: Path, profile: str) -> Stages:
    lock, reports = folder / _LOCK, Path("reports", profile)
    entries = YAML(typ="safe").load(lock)["stages"] if lock.exists() else {}

    def paths(entry: dict[str, Any], key: str) -> list[Path]:
        listed = (Path(each["path"]) for each in entry.get(key, []))
        return [path.relative_to(reports) for path in listed if path.is_relative_to(reports)]

    stages = {name: Stage(paths(e, "deps"), paths(e, "outs"), e) for name, e in entries.items()}
    return {name: stage for name, stage in stages.items() if stage.outputs}


def write_stages(folder: Path, stages: Stages) -> None:
    entries = {name: stage.entry for name, stage in stages.items()}
    YAML().dump({"schema": "2.0", "stages": entries}, folder / _LOCK)
