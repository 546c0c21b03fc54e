"""Finding the study that one is in. Any DVC project has a params.yaml, so its keys must tell."""

import json
import re
from pathlib import Path

from chesseval.study.params import Params

_PECULIAR_KEYS = (
    "engine_corpus",
    "ladders",
    "corpus_folder",
    "link_games",
    "negligible_elo",
    "chapter[2-5]",
    "alphavile",
)


def find_study() -> Path | None:
    """The nearest folder, from the working one upwards, with a study's params.yaml."""
    here = Path.cwd()
    files = (folder / "params.yaml" for folder in (here, *here.parents))
    return next((file.parent for file in files if file.is_file() and _is_a_studys(file)), None)


def _is_a_studys(file: Path) -> bool:
    """By its text, unparsed: a study's file with any mistake in it must still be found."""
    data = file.read_bytes()
    text = re.sub(r"#.*", "", data.decode(json.detect_encoding(data), "replace"))
    peculiar = sum(bool(re.search(rf"\b{key}[\"']?\s*:", text)) for key in _PECULIAR_KEYS)
    sections = re.findall(r"(?m)^[\"']?(\w+)[\"']?\s*:", text)
    mostly_ours = 2 * sum(name in Params.model_fields for name in sections) > len(sections)
    return peculiar >= (1 if mostly_ours else 2)
