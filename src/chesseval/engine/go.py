"""The arguments of UCI's `go`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from chesseval.engine.clock import Allowance, allowance_of

_SECONDS_IF_UNSAID = 1.0
_LARGEST = 10**12  # more nodes or milliseconds than anyone waits for
_AT_LEAST_ONE = ("depth", "nodes", "mate")
_AT_LEAST_ZERO = ("movetime", "wtime", "btime", "winc", "binc", "movestogo", "perft")
_KEYWORDS = (*_AT_LEAST_ONE, *_AT_LEAST_ZERO, "infinite", "ponder", "searchmoves")


@dataclass(frozen=True)
class Go:
    """`numbers` has UCI's names and units. `ignored` has the words that were not understood."""

    numbers: dict[str, int]
    infinite: bool
    ponder: bool
    searchmoves: list[str]
    ignored: list[str]

    @classmethod
    def parse(cls, words: Sequence[str]) -> "Go":
        """Makes what it can of any words, since a client waits for a move whatever it sent."""
        numbers, searchmoves, ignored, keyword = {}, [], [], ""
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if word in _AT_LEAST_ONE + _AT_LEAST_ZERO and math.isnan(number_in(following)):
                keyword = ""
                ignored.append(word)
            elif word in _KEYWORDS:
                keyword = word
            elif keyword == "searchmoves":
                searchmoves.append(word)
            elif keyword in _AT_LEAST_ONE + _AT_LEAST_ZERO:
                # Clients do send a clock that has run below zero.
                least = 1 if keyword in _AT_LEAST_ONE else 0
                numbers[keyword], keyword = int(min(max(number_in(word), least), _LARGEST)), ""
            else:
                ignored.append(word)
        infinite = not words or "infinite" in words
        return cls(numbers, infinite, "ponder" in words, searchmoves, ignored)

    def allowance(self, white_to_move: bool, overhead: int) -> Allowance:
        """The time for this move. `overhead` milliseconds go with each move on a clock."""
        numbers, side = self.numbers, "w" if white_to_move else "b"
        share = most = math.inf
        if self.infinite:
            return Allowance(share, most)
        if f"{side}time" in numbers:
            left, increment = numbers[f"{side}time"] / 1000, numbers.get(f"{side}inc", 0) / 1000
            to_go = numbers.get("movestogo")
            share, most = allowance_of(left, increment, to_go, overhead=overhead / 1000)
        elif not numbers.keys() & {"movetime", *_AT_LEAST_ONE}:
            most = _SECONDS_IF_UNSAID
        return Allowance(share, min(most, numbers.get("movetime", math.inf) / 1000))


def number_in(text: str) -> float:
    """The number that a client wrote, or NaN if it is none."""
    try:
        return float(text)
    except ValueError:
        return math.nan
