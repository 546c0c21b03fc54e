"""What it takes to compare every kind of evaluator: timing and puzzles."""
