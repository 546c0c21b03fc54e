"""What a metric's name says: how to write a difference in it, and which way is better."""

import re


def is_elo(metric: str) -> bool:
    return bool(re.search(r"(^|_)elo($|_)", metric))


def is_share(metric: str) -> bool:
    """A fraction, written as a percentage. Its differences are in percentage points."""
    return metric.endswith(("accuracy", "share"))


def is_loss(metric: str) -> bool:
    """Less of it is better."""
    return bool(re.search(r"(^|_)(loss|error|mse|mae|seconds|latency)$", metric))


def number(value: float, digits: int = 0, *, signed: bool = False) -> str:
    return f"{value:{'+' if signed else ''}z.{digits}f}".replace("-", "−")


def amount(value: float, metric: str, *, signed: bool = False) -> str:
    """A difference in the metric, without its unit."""
    if is_elo(metric):
        return number(value, signed=signed)
    if is_share(metric):
        return number(100 * value, 2, signed=signed)
    exponent = int(f"{value:.2e}".partition("e")[2] or 0)
    return number(value, max(2 - exponent, 0), signed=signed)  # three significant digits


def unit(metric: str) -> str:
    """What follows an `amount`."""
    if is_elo(metric):
        return "Elo"
    if metric in ("mse", "mae"):
        return f"in {metric.upper()}"
    return "points" if is_share(metric) else f"in {metric.replace('_', ' ')}"
