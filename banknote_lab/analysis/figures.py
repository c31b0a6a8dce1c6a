"""Numbers as One step prints them. They are decimals, so that what is printed is exactly known."""

from decimal import ROUND_HALF_UP, Decimal

SMALLEST_PLAIN, LARGEST_PLAIN = Decimal("0.0001"), Decimal(10**6)
_NEAR = Decimal("0.01")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def subscript(number: int) -> str:
    return str(number).translate(_LOWERED)


def to_place(value: Decimal, place: int) -> Decimal:
    """Rounded to a multiple of 10 to the power of `place`."""
    return value.quantize(Decimal(1).scaleb(place), ROUND_HALF_UP)


def rounded(value: Decimal, digits: int) -> Decimal:
    return to_place(value, value.adjusted() + 1 - digits) if value else Decimal(0)


def rounded_near_one(value: Decimal, digits: int) -> Decimal:
    """Close to ±1, the digits that matter are those of the gap."""
    one = Decimal(1).copy_sign(value)
    return (
        one + rounded(value - one, digits) if abs(value - one) < _NEAR else rounded(value, digits)
    )


def text(value: Decimal) -> str:
    if not value:
        return "0"
    if SMALLEST_PLAIN <= abs(value) < LARGEST_PLAIN:
        return f"{value.normalize():f}".replace("-", "−")
    power = value.adjusted()
    return f"{text(value.scaleb(-power))}×10{str(power).translate(_RAISED)}"


def text_beside(base: Decimal, value: Decimal) -> str:
    """A value that a long row of digits would hardly tell from `base`, as a sum."""
    gap = value - base
    if not gap or abs(gap) * 10**6 >= abs(base):
        return text(value)
    return f"({text(base)} {'+' if gap > 0 else '−'} {text(abs(gap))})"


def text_near_one(value: Decimal) -> str:
    return text_beside(Decimal(1).copy_sign(value), value)
