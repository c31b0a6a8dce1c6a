"""Numbers in words, as plain text."""

import math


def percent(share: float) -> str:
    """One decimal, and 100% or 0% only when it is exactly so."""
    if math.isnan(share):
        return "–"
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 else share:.1%}"


def chance(probability: float) -> str:
    """A probability, which is never certain."""
    if probability > 0.9999:
        return "over 99.99%"
    return "under 0.01%" if probability < 0.0001 else f"{probability:.2%}"


def decimal(number: float) -> str:
    if math.isnan(number):
        return "–"
    if 0 < number < 0.0005:
        return f"{number:.4f}" if number >= 0.0001 else "under 0.0001"
    return f"{number:.3f}"


def amount(number: float, digits: int = 6) -> str:
    """A value of a table, such as 800,000 or 0.25. Only extreme ones get an exponent."""
    if 10**4 <= abs(number) < 1e15:
        return f"{number:,.0f}"
    return f"{number:.{max(digits, 5) if abs(number) >= 100 else digits}g}"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
