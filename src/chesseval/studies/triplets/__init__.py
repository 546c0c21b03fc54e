"""Learning an evaluation from the moves that people chose, with no results and no engine."""
