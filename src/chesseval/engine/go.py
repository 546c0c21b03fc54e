"""The arguments of UCI's `go`, and how much of a clock one move may take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_MOVES_AHEAD = 40  # the clock is shared out as if this many moves were always left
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

    def seconds(self, white_to_move: bool, overhead: int) -> float | None:
        """The time for this move, if it is limited. `overhead` milliseconds go with each move."""
        if self.infinite:
            return None
        side = "w" if white_to_move else "b"
        allowed = [self.numbers["movetime"]] if "movetime" in self.numbers else []
        if f"{side}time" in self.numbers:
            left, increment = self.numbers[f"{side}time"], self.numbers.get(f"{side}inc", 0)
            moves = min(self.numbers.get("movestogo") or _MOVES_AHEAD, _MOVES_AHEAD)
            share = (left + (moves - 1) * increment) // moves - overhead
            # The last of a clock is spent slowly, and an increment only once it has arrived.
            allowed.append(min(max(share, left // 100), left // 2 - overhead))
        if allowed:
            return max(0, min(allowed)) / 1000
        return None if self.numbers.keys() & _AT_LEAST_ONE else _SECONDS_IF_UNSAID


def number_in(text: str) -> float:
    """The number that a client wrote, or NaN if it is none."""
    try:
        return float(text)
    except ValueError:
        return math.nan
