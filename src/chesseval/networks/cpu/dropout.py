"""The very draws of Keras's dropout on TensorFlow, several times as fast.

TensorFlow's generator is Philox 4x32-10 (Salmon and others, 2011). It turns each counter into four
words on its own, so the compiler can work on many counters at once.
"""

from typing import Any

import numpy as np

from chesseval.networks.cpu.arena import Floats
from chesseval.networks.cpu.nonzeros import floats_of
from chesseval.runs.jit import compiled, inlined

WORDS = 4  # from one counter

_ROUNDS = 10
_MULTIPLIERS = np.uint64(0xD2511F53), np.uint64(0xCD9E8D57)
_KEY_STEPS = 0x9E3779B9, 0xBB67AE85
_SEED_KEY = 0x3EC8F720, 0x02461E29  # with which TensorFlow scrambles a seed
_SEEDS = 2**31 - 2  # Keras wraps a seed around here
_FRACTIONS = 2**23  # A word's low bits, divided by this, are its uniform number.


@compiled
def draw_factors(seed: int, step: int, rate: float, factors: Floats) -> None:
    """0 for a value that is dropped, else 1 / (1 - rate). Their number is a multiple of WORDS."""
    key0, key1, high0, high1 = _philox(seed % _SEEDS, 0, step % _SEEDS, 0, *_SEED_KEY)
    least = np.int32(np.ceil(np.float32(rate) * _FRACTIONS))
    scale, drawn = np.float32(1 / (1 - rate)), floats_of(factors)
    for counter in range(len(factors) // WORDS):
        words = _philox(counter, 0, high0, high1, key0, key1)
        for word in range(WORDS):
            is_kept = np.int32(words[word] & _FRACTIONS - 1) >= least
            drawn[WORDS * counter + word] = scale if is_kept else np.float32(0)


@inlined
def _philox(a: Any, b: Any, c: Any, d: Any, key0: int, key1: int) -> tuple[int, int, int, int]:
    for done in range(_ROUNDS):
        first = np.int64(_MULTIPLIERS[0] * np.uint32(a))
        second = np.int64(_MULTIPLIERS[1] * np.uint32(c))
        # Only the low 32 bits of each count.
        a = second >> 32 ^ b ^ key0 + done * _KEY_STEPS[0]
        c = first >> 32 ^ d ^ key1 + done * _KEY_STEPS[1]
        b, d = second, first
    return a, b, c, d
