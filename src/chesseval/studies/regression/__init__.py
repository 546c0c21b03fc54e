"""Regressing Stockfish's evaluation with a small convolutional network."""
