"""Arithmetic on exact decimals, with units, money and dates."""

import re
from calendar import monthrange
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal, DivisionByZero, Overflow, localcontext
from typing import Any

from moot.errors import UsageError
from moot.text.figures import DIGITS, magnitude
from moot.text.units import (
    SYMBOLS,
    converted,
    currencies,
    is_plain,
    plain,
    quantity,
    shown,
    simplified,
    unit_named,
)

SYNTAX = (
    "One expression with + - * / ** and brackets, sum, min, max, mean, round and abs, as in "
    "`sum(€156.34, €172.66) / 2` or `15% of 80`. Numbers may have units, which `to` converts, as "
    "in `(90 Wh / 110 W) to minutes`, and dates are year first, as in `2027-06-30 - 2 months`."
)

_LONGEST = 20_000
_NAME = rf"(?:[^\W\d]|°)\w*|[%{''.join(SYMBOLS)}]"
_TOKEN = re.compile(rf"\d{{4}}-\d\d-\d\d(?!\d)|{DIGITS}(?:[eE][-+]?\d+)?|{_NAME}|\*\*|\S")
_OTHER_DATE = re.compile(
    r"(?<![\d.])(?:\d\d?([-/.])\d\d?\1(?:19|20)\d\d|(?:19|20)\d\d([-/.])\d\d?\2\d\d?)(?![\d.,])"
)
_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2},\d{3}(?!\d)")
_DECIMAL_COMMA = re.compile(r"[\d.]+,(?!\d{3}(?!\d))\d+")
_OPERATORS = str.maketrans({"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "^": "**"})
_FUNCTIONS = ("sum", "min", "max", "mean", "round", "abs")
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_MONTHS_IN = {"month": 1, "year": 12}

_Value = Any
"""A date, or one of Pint's quantities."""


def calculate(expression: str) -> str:
    """The result as a reader should see it. UsageError says what to mend."""
    from pint import PintError

    if len(expression) > _LONGEST:
        raise UsageError(f"The expression is longer than {_LONGEST:,} characters.")
    try:
        with localcontext(Context(prec=50, Emax=100, rounding=ROUND_HALF_UP)):
            value = _Parser(expression.translate(_OPERATORS).strip("= \n`")).whole()
            return f"{value} ({value:%A})" if isinstance(value, date) else shown(value, expression)
    except (DivisionByZero, ZeroDivisionError) as error:
        raise UsageError("That divides by zero.") from error
    except (Overflow, OverflowError, RecursionError) as error:
        raise UsageError("The result is too large, or the brackets go too deep.") from error
    except (ArithmeticError, ValueError) as error:
        raise UsageError("That has no result among real numbers and dates.") from error
    except PintError as error:
        raise UsageError(f"The units do not fit: {error}") from error


class _Parser:
    """Works out each part as it reads it. Python's parser would not take `90 Wh`."""

    def __init__(self, text: str) -> None:
        for match in _OTHER_DATE.finditer(text):
            if not re.fullmatch(r"\d{4}-\d\d-\d\d", match[0]):
                raise UsageError(f"Write the date {match[0]} as YYYY-MM-DD, or space it out.")
        if re.search(r"\w\(", text) and ";" not in text:
            # Commas part a function's numbers. Spaces after some show that the others do not.
            is_spaced = ", " in text
            if unclear := (_DECIMAL_COMMA if is_spaced else _THOUSANDS).search(text):
                raise UsageError(
                    f"{unclear[0]} could be one number or two. Put a space after a comma between "
                    "numbers, and no comma within one."
                )
            text = text if is_spaced else text.replace(",", ", ")
        self._tokens = ["", "", *reversed(_TOKEN.findall(text))]

    def whole(self) -> _Value:
        value = self._conversion()
        self._expect("")
        return value

    def _take(self, *wanted: str) -> str | None:
        return self._tokens.pop() if self._tokens[-1] in wanted else None

    def _expect(self, wanted: str) -> None:
        if self._take(wanted) is None:
            raise self._unexpected()

    def _unexpected(self) -> UsageError:
        token = self._tokens[-1]
        fault = f"`{token}` is no unit or does not belong there" if token else "It ends too soon"
        return UsageError(f"{fault}. {SYNTAX}")

    def _conversion(self) -> _Value:
        value = self._sum()
        if self._take("to", "in", "as"):
            if (unit := self._unit()) is None:
                raise self._unexpected()
            return converted(_amount(value), unit)
        return value

    def _sum(self) -> _Value:
        value = self._product()
        while sign := self._take("+", "-"):
            value = _add(value, self._product(), -1 if sign == "-" else 1)
        return value

    def _product(self) -> _Value:
        value = self._power()
        while operator := self._take("*", "x", "of", "/"):
            left, right = _amount(value), _amount(self._power())
            if operator != "/":
                value = simplified(plain(left) * plain(right))
            else:
                value = left / right if is_plain(right) else simplified(plain(left) / plain(right))
        return value

    def _power(self) -> _Value:
        if sign := self._take("-", "+"):
            value = _amount(self._power())
            return -value if sign == "-" else value
        value = self._term()
        if self._take("**"):
            return plain(_amount(value)) ** _number(self._power())
        return value

    def _term(self) -> _Value:
        token = self._tokens[-1]
        if re.fullmatch(r"\d{4}-\d\d-\d\d", token):
            try:
                return date.fromisoformat(self._tokens.pop())
            except ValueError as error:
                raise UsageError(f"There is no such day as {token}.") from error
        if token.lower() in _FUNCTIONS and self._tokens[-2] == "(":
            del self._tokens[-2:]
            values = [self._conversion()]
            while self._take(",", ";"):
                values.append(self._conversion())
            self._expect(")")
            return _call(token.lower(), values)
        if self._take("("):
            value = self._conversion()
            self._expect(")")
            if (unit := self._unit()) is None:
                return value
            return quantity(_number(value), unit)
        currency = self._tokens.pop() if _is_currency(token) else None
        sign = -1 if self._take("-") else 1
        digits, _, exponent = self._tokens[-1].lower().partition("e")
        number = magnitude(digits, ".")
        if number is None and (number := magnitude(digits, ",")) is None:
            raise self._unexpected()
        self._tokens.pop()
        number *= sign * _SCALES.get(self._take(*_SCALES) or "", 1)
        unit = self._per(unit_named(currency)) if currency else self._unit()
        return quantity(number.scaleb(int(exponent or 0)), unit or unit_named(""))

    def _unit(self) -> Any:
        return self._per(self._simple_unit()) if self._is_unit(-1) else None

    def _per(self, unit: Any) -> Any:
        """All of `km/h` belongs to the number before it."""
        while self._tokens[-1] in ("/", "per") and self._is_unit(-2):
            self._tokens.pop()
            unit /= self._simple_unit()
        return unit

    def _simple_unit(self) -> Any:
        name = self._tokens.pop()
        if name not in (*SYMBOLS, "%") and self._tokens[-2:] in (["2", "**"], ["3", "**"]):
            name += self._tokens.pop() + self._tokens.pop()
        return unit_named(name)

    def _is_unit(self, place: int) -> bool:
        token, following = self._tokens[place], self._tokens[place - 1]
        # In `€10 / €4` the second sign opens a number, and `in minutes` has no inches.
        opens = following == "(" or (following[:1].isdigit() and _is_currency(token))
        converts = token in ("in", "as") and following != "to" and re.fullmatch(_NAME, following)
        if opens or converts:
            return False
        return bool(re.fullmatch(_NAME, token)) and unit_named(token) is not None


def _is_currency(token: str) -> bool:
    return token in SYMBOLS or token in currencies()


def _amount(value: _Value) -> _Value:
    if isinstance(value, date):
        raise UsageError("A date can only be moved by a length of time, or taken from another.")
    return value


def _number(value: _Value) -> Decimal:
    return Decimal(converted(plain(_amount(value)), unit_named("")).magnitude)


def _add(left: _Value, right: _Value, sign: int = 1) -> _Value:
    if isinstance(left, date):
        if isinstance(right, date) and sign < 0:
            return quantity(Decimal((left - right).days), unit_named("day"))
        return _moved(left, sign * _amount(right))
    if isinstance(right, date) and sign > 0:
        return _moved(right, left)
    if str(_amount(right).units) == "percent" != str(left.units):
        # As on a pocket calculator: €200 + 19% is €238.
        return left * (1 + sign * _number(right))
    left, right = _alike([left, right])
    return left + right if sign > 0 else left - right


def _alike(values: list[_Value]) -> list[_Value]:
    """In one unit. Beside money, a bare number is money, as in a column of accounts."""
    units = [_amount(value).units for value in values]
    if money := next((unit for unit in units if str(unit) in currencies()), None):
        values = [value * money if is_plain(value) else value for value in values]
    return [converted(value, money or units[0]) for value in values]


def _moved(day: date, span: _Value) -> date:
    """Months and years are the calendar's, and stop at the end of a shorter month."""
    months = _MONTHS_IN.get(str(span.units))
    count = span.magnitude * months if months else converted(span, unit_named("day")).magnitude
    if abs(count - round(count)) > Decimal("1e-20"):
        raise UsageError("A date moves by whole days, weeks, months or years.")
    if not months:
        return day + timedelta(days=round(count))
    year, month = divmod(day.year * 12 + day.month - 1 + round(count), 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _call(name: str, values: list[_Value]) -> _Value:
    first = values[0]
    if name in ("abs", "round"):
        if len(values) > (2 if name == "round" else 1):
            raise UsageError(f"`{name}` was given too many numbers. {SYNTAX}")
        if name == "abs":
            return abs(_amount(first))
        places = int(_number(values[1])) if values[1:] else 0
        return quantity(round(_amount(first).magnitude, places), first.units)
    if name in ("sum", "mean") or not all(isinstance(value, date) for value in values):
        values = _alike(values)
    if name in ("min", "max"):
        return min(values) if name == "min" else max(values)
    total = sum((value.magnitude for value in values), Decimal())
    return quantity(total / len(values) if name == "mean" else total, values[0].units)
