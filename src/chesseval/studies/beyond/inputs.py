"""Its networks solve the comparison's puzzles."""

from chesseval.studies.comparison.inputs import describe

__all__ = ["describe"]
