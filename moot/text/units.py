"""Pint's units on exact decimals, with each currency as a unit that converts to no other."""

import re
from decimal import Decimal
from functools import cache
from typing import Any

from moot.errors import UsageError

SYMBOLS = {"€": "EUR", "$": "USD", "£": "GBP", "¥": "JPY", "₹": "INR"}

_SPELLINGS = {"KB": "kB", "euro": "EUR", "euros": "EUR", "dollar": "USD", "dollars": "USD"}
_SPELLINGS |= {"%": "percent", "Mbps": "Mbit/s", "Gbps": "Gbit/s", **SYMBOLS}
_IN_WORDS = ("second", "minute", "hour", "day", "week", "month", "year")


@cache
def currencies() -> frozenset[str]:
    from babel.numbers import list_currencies

    return frozenset(list_currencies())


def unit_named(name: str) -> Any:
    """None if there is no such unit."""
    from pint import PintError

    name = _SPELLINGS.get(name, re.sub(r"(?<=m)(?=[23]$)", "**", name))
    try:
        return _registry().parse_units(name, as_delta=False)
    except (PintError, ValueError):
        return None


def quantity(number: Decimal, unit: Any) -> Any:
    return _registry().Quantity(number, unit)


def is_plain(value: Any) -> bool:
    return not list(value.unit_items())


def plain(value: Any) -> Any:
    """A percentage as a fraction, and anything else as it is."""
    return value.to("") if str(value.units) == "percent" else value


def converted(value: Any, unit: Any) -> Any:
    if _root(value.units) != _root(unit):
        pair = f"{value.units} and {unit}".replace("dimensionless", "a bare number")
        raise UsageError(
            f"The units do not fit: {pair}. Give each term its unit, and change "
            "currencies by a rate, as in `100 USD * 0.92 EUR/USD`."
        )
    return value.to(unit)


def simplified(value: Any) -> Any:
    """`Wh / W` as hours, and `W * h * EUR/kWh` as euros."""
    names = [name for name, _ in value.unit_items()]
    if len(names) > 1:
        for unit in map(unit_named, ("", *names, "hour")):
            if _root(unit) == _root(value.units):
                return value.to(unit)
    return value


def shown(value: Any, expression: str) -> str:
    """Exact if that takes ten decimals or fewer. A currency is written as in `expression`."""
    # The last digits hold what a division and a conversion leave behind.
    number = Decimal(f"{value.magnitude:.29e}").normalize() + 0
    if -int(number.as_tuple().exponent) > 10:
        number = round(number, max(4, 5 - number.adjusted())).normalize()
    name = str(value.units)
    if name in currencies() and number.as_tuple().exponent == -1:
        number = round(number, 2)
    digits = f"{number:,f}" if abs(number) >= 10_000 or name in currencies() else f"{number:f}"
    if number.adjusted() >= 30:
        digits = f"{number:.6e}"
    if sign := next((s for s, code in SYMBOLS.items() if code == name and s in expression), ""):
        return f"{'-' * (number < 0)}{sign}{digits.lstrip('-')}"
    if name in _IN_WORDS:
        return f"{digits} {name}{'s' * (abs(number) != 1)}"
    return f"{digits}%" if name == "percent" else f"{digits} {value.units:~P}".strip()


def _root(unit: Any) -> Any:
    """Unlike a dimension, it tells bytes from bare numbers."""
    return _registry().get_root_units(unit)[1]


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(non_int_type=Decimal)
    for code in sorted(currencies()):
        if code not in registry:
            registry.define(f"{code} = [{code}]")
    return registry
