"""What the comparison reads beside its corpus."""

from chesseval.studies.comparison.drawing import identity_of_puzzles
from chesseval.study.workspace import Workspace


def describe(study: Workspace) -> dict[str, object]:
    return {"puzzles": identity_of_puzzles(study)}
