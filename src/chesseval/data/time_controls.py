"""How much time a TimeControl tag gives a player."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

_NUMBER = rb"\d{1,9}(?:\.\d+)?"
_SECONDS = rb"(?:s(?:ec(?:onds?)?)?\.?|''|\\?\"|\\)?"
# The standard's 40/7200+30, and 90min+30sec, 90'+30", G/90;d5 and 1:30:00+30, without their spaces.
_PERIOD = re.compile(
    rb"(?:(?P<game>g/?)|(?P<moves>\d{1,4})/|\*)?"
    rb"(?:(?P<clock>(?(moves)(?!)|\d{1,3}(?::[0-5]\d){1,2}))"
    rb"|(?P<base>%s)(?:(?P<minutes>m(?:in(?:ute)?s?)?\.?|'(?!'))|%s))"
    rb"(?:[;,]?(?:\+|d|inc)/?(?P<increment>%s)%s(?:/move)?)?(?::.*)?"
    % (_NUMBER, _SECONDS, _NUMBER, _SECONDS)
)
_CLOCK = re.compile(rb"\[%clk\s+(\d{1,3}(?::\d\d?){1,2})")
_MOST_MINUTES = 180
_LEAST_FACTOR = 10  # of the 60 that a full clock would show: a player may come late


class _Period(NamedTuple):
    base: float
    increment: float = 0
    repeats: int = 1  # in 40 moves


def seconds_for_40_moves(time_control: bytes, text: bytes, begin: int, end: int) -> float:
    """Infinite without a clock, and NaN if unknown. The game is `text[begin:end]`.

    The standard counts seconds, but organisers write 90+30 for minutes. The clocks tell which.
    """
    base, increment, repeats = _first_period(time_control)
    clock = 0 < base <= _MOST_MINUTES and _CLOCK.search(text, begin, end)
    if clock and _on_clock(clock[1]) - increment >= _LEAST_FACTOR * base:
        base *= 60
    return repeats * base + 40 * increment


@lru_cache(maxsize=1024)
def _first_period(time_control: bytes) -> _Period:
    if time_control == b"-":
        return _Period(math.inf)
    if not (period := _PERIOD.fullmatch(time_control.lower().replace(b" ", b""))):
        return _Period(math.nan)
    unit = 60 if period["minutes"] or period["game"] else 1
    base = _on_clock(period["clock"]) if period["clock"] else unit * float(period["base"])
    repeats = math.ceil(40 / max(int(period["moves"] or 40), 1))
    return _Period(base, float(period["increment"] or 0), repeats)


@lru_cache(maxsize=1024)
def _on_clock(reading: bytes) -> int:
    return sum(int(part) * 60**place for place, part in enumerate(reversed(reading.split(b":"))))
