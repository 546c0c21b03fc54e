"""The selective search, which takes the size of a score at its word and is stronger for it."""
