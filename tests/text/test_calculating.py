import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.errors import UsageError
from moot.text.calculating import calculate


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "0.3"),
        ("44.1-56.7", "-12.6"),
        ("2 + 3 * 4 ** 2 / 8", "8"),
        ("-2 ** 2 + 2 ^ 3 ^ 2", "508"),
        ("(1,496.5 − 1,202.9) ÷ 1,202.9 to %", "24.4077%"),
        ("1.361,66 + 12,5 + 1 000", "2374.16"),
        ("1 / 3", "0.333333"),
        ("1 / 3 * 3", "1"),
        ("1.5e3 x 100 =", "150,000"),
        ("$1.2 million / 4", "$300,000"),
        (" + ".join(["0.01"] * 2000), "20"),
        ("sum(€1,156.34, €172.66, 32.6 EUR)", "€1,361.60"),
        ("max(1,2) + min(3,4) + abs(-1) + mean(1,2)", "7.5"),
        ("sum(1.361,66; 12,5)", "1374.16"),
        ("round(2.345,2) + round(0.5)", "3.35"),
        ("€10 - €12.50", "-€2.50"),
        ("(933,054 - $784,469) / $784,469 in %", "18.9408%"),
        ("9 ** 99", "2.951267e+94"),
        ("€10 / €4", "2.5"),
        ("CHF 5 + 2 CHF", "7 CHF"),
        ("15% of 80", "12"),
        ("€200 + 19%", "€238"),
        ("(5% + 4%) / 2", "4.5%"),
        ("1000 * (1 + 5%) ** 2", "1102.5"),
        ("(90 Wh / 110 W) to minutes", "49.0909 minutes"),
        ("90 Wh / 45 W", "2 hours"),
        ("2 h in min", "120 minutes"),
        ("12 in to cm", "30.48 cm"),
        ("100 km / 50 km/h", "2 hours"),
        ("426 kWh * €0.34/kWh + €11.50", "€156.34"),
        ("110 W * 24 h * 0.34 EUR per kWh", "0.8976 EUR"),
        ("€5.95/month * 1 year", "€71.40"),
        ("100 USD * 0.92 EUR/USD", "92 EUR"),
        ("1 TB / 100 Mbps to hours", "22.2222 hours"),
        ("25 m³ + 1 m3 + 1 m^3 to l", "27,000 l"),
        ("-40 °C to °F", "-40 °F"),
        ("2027-06-30 - 2 months", "2027-04-30 (Friday)"),
        ("2028-02-29 + 1 year", "2029-02-28 (Wednesday)"),
        ("2026-12-31 + 2 weeks + 48 hours", "2027-01-16 (Saturday)"),
        ("2026-12-31 - 2026-04-20", "255 days"),
        ("max(2026-01-01, 2026-12-31)", "2026-12-31 (Thursday)"),
    ],
    ids=lambda text: text[:40],
)
def test_a_result_is_exact_and_readable(expression, result):
    assert calculate(expression) == result


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("", "ends too soon"),
        ("(1 + 2", "ends too soon"),
        ("1 / 0", "divides by zero"),
        ("9 ** 9 ** 9 ** 9", "too large"),
        ("1e999999999", "too large|no result"),
        ("(" * 5000 + "1", "too deep"),
        ("1+" * 20_000 + "1", "longer than"),
        ("(-1) ** 0.5", "no result"),
        ("__import__('os')", "`__import__` is no unit"),
        ("12 bills * 3", "`bills` is no unit"),
        ("€5 + $5", "USD and EUR"),
        ("2 TB + 5", "a bare number and terabyte"),
        ("5 kg to minutes", "do not fit"),
        ("sum(100,200)", "one number or two"),
        ("round(sum(1, 2) / 7,2)", "one number or two"),
        ("12/31/2026 - 1", "YYYY-MM-DD"),
        ("2027-6-30 - 2", "YYYY-MM-DD"),
        ("2026-02-30 + 1 day", "no such day"),
        ("2026-01-01 + 1.5 months", "whole days"),
        ("2026-01-01 * 2", "A date can only"),
    ],
    ids=lambda text: text[:40],
)
def test_what_cannot_be_calculated_is_explained(expression, message):
    with pytest.raises(UsageError, match=message):
        calculate(expression)


PIECES = "0 2 1.5 1,234 2026-01-31 + - * / ** ( ) , % € EUR °C km h month to in per sum( round( dB"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=7))
def test_any_input_gives_a_result_or_a_usage_error(pieces):
    try:
        assert any(character.isdigit() for character in calculate(" ".join(pieces)))
    except UsageError as error:
        assert str(error)
