"""Numbers as text, with enough digits that what is printed can be checked by hand."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import isclose

MOST_DIGITS = 12


def fixed(value: float, digits: int) -> str:
    """A tie goes away from 0, as it does by hand."""
    return f"{value * (1 + 1e-15):z,.{digits}f}".replace("-", "−")


def short(value: float, digits: int = 1) -> str:
    """A number without needless zeros."""
    text = fixed(value, digits)
    return text.rstrip("0").rstrip(".") if digits else text


def as_number(text: str) -> float:
    """What a reader takes a printed number to be."""
    return float(text.replace(",", "").replace("−", "-"))


def against(value: float, *thresholds: float, digits: int = 2) -> str:
    """With more digits, if fewer would put it on a threshold or on its wrong side."""

    for enough in range(digits, 17):
        read = as_number(text := fixed(value, enough))
        if all((read < at, read > at) == (value < at, value > at) for at in thresholds):
            return text
    return fixed(value, 17)


def operands(
    formula: Callable[..., float], values: Sequence[float], result: str, digits: int = 2
) -> list[str]:
    """`values` with the fewest digits, from `digits` on, that give `result` through `formula`."""
    half_a_digit = 0.5 * 10.0 ** -len(result.partition(".")[2])
    for shown in range(digits, MOST_DIGITS):
        with suppress(ArithmeticError, ValueError):  # a small value may have been rounded to 0
            printed = [as_number(fixed(value, shown)) for value in values]
            # A tie could be rounded either way, so it will do only if it is the true result.
            slack = 1e-12 if all(map(isclose, printed, values)) else -1e-12
            if abs(formula(*printed) - as_number(result)) <= half_a_digit + slack:
                break
    # Only those that need the extra digits get them.
    return [max(fixed(value, digits), short(value, shown), key=len) for value in values]
