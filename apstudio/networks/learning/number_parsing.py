"""Reads cells as numbers, including sums of money, percentages and dates."""

import math
import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta

from apstudio.formats.cells.dates import is_date, parse_dates, parse_dotted_month, parse_dotted_months
from apstudio.formats.cells.headers_and_totals import is_number
from apstudio.i18n import _
from apstudio.model.tables import column_values
from apstudio.text_utils import normalize_number

_UNIT = r"[$€£¥₽₴₹%]|руб\.?|р\.|грн\.?|USD|EUR|GBP|RUB"
_AMOUNT = re.compile(
    rf"(?P<sign>[-+−]?)(?P<before>{_UNIT})? ?(?P<bracket>\()?(?P<numeral>[-+−]?[\d.,][\d .,]*?)(?(bracket)\))"
    rf" ?(?P<after>{_UNIT})?"
)
_CURRENCY_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "RUB": "₽", "руб": "₽", "р": "₽", "грн": "₴"}
_COMMA_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def is_quantity(text: str) -> bool:
    """Return whether the text is a number, a sum of money, a percentage or a date."""
    return not math.isnan(_parse_numeral(_split_amount(text)[0])) or is_date(text)


def parse_quantities(texts: Collection[str]) -> dict[str, float]:
    """Return the number that each of a column's texts stands for, or NaN if it stands for none.

    A percentage gives a fraction, as it does in a workbook, and a date gives a year with a fraction. Raise
    `ValueError` for mixed currencies, for dates among measurements, or if commas or dates are ambiguous.
    """
    if months := parse_dotted_months(texts):
        dates = parse_dates(texts) | months
        return {text: _as_year(dates[text]) if text in dates else math.nan for text in texts}
    amounts = {text: _split_amount(text) for text in texts}
    units = {unit.rstrip(".") for _numeral, unit in amounts.values()} - {"", "%"}
    currencies = sorted({_CURRENCY_SIGNS.get(unit, unit) for unit in units})
    if len(currencies) > 1:
        message = _("It has sums in both {first} and {second}. Convert them to one currency.")
        raise ValueError(message.format(first=currencies[0], second=currencies[1]))
    numbers = _parse_numerals({numeral for numeral, _unit in amounts.values() if is_number(numeral)})
    values = {}
    for text, (numeral, unit) in amounts.items():
        number = numbers.get(numeral, math.nan)
        values[text] = round(number / 100, 14) if unit == "%" else number
    dates = parse_dates([text for text, value in values.items() if math.isnan(value)])
    if dates and (others := [text for text, value in values.items() if _is_measurement(value)]):
        message = _(
            "It has both dates, such as “{date}”, and numbers, such as “{number}”. "
            "A spreadsheet may have turned numbers into dates."
        )
        raise ValueError(message.format(date=min(dates), number=min(others)))
    return values | {text: _as_year(date) for text, date in dates.items()}


def month_as_year(number: float) -> float:
    """Return a month that was read as a decimal number, such as 11.2021, as a year. Keep other numbers."""
    month = parse_dotted_month(f"{number:.4f}") if round(number, 4) == number else None
    return _as_year(month) if month else number


def _split_amount(text: str) -> tuple[str, str]:
    """Return the numeral in a cell and its currency or percent sign. Brackets mean a negative number."""
    is_bracketed = text.startswith("(") and text.endswith(")")
    match = _AMOUNT.fullmatch(" ".join((text[1:-1] if is_bracketed else text).split()))
    if not match:
        return text, ""
    numeral = ("-" if is_bracketed or match["bracket"] else match["sign"]) + match["numeral"]
    # Those who write the currency first as $ or £ also write a decimal point.
    if match["before"] in ("$", "£") and _COMMA_THOUSANDS.fullmatch(numeral):
        numeral = numeral.replace(",", "")
    return numeral, match["before"] or match["after"] or ""


def _parse_numerals(numerals: Collection[str]) -> dict[str, float]:
    # Decimal commas and separators of thousands can be told apart only by the whole column.
    values = dict(zip(numerals, column_values(list(numerals)), strict=True))
    doubtful = [text for text in numerals if values[text] == text and _COMMA_THOUSANDS.fullmatch(text)]
    if 0 < len(doubtful) < len(numerals):
        message = _(
            "The comma in “{text}” may separate thousands or decimals. "
            "Save the numbers without separators of thousands, and with a decimal point."
        )
        raise ValueError(message.format(text=min(doubtful)))
    return {
        text: value if isinstance(value, int | float) else _parse_numeral(text)
        for text, value in values.items()
    }


def _parse_numeral(text: str) -> float:
    with suppress(ValueError):
        return float(normalize_number(text)) if is_number(text) else math.nan
    value = column_values([text])[0]
    return value if isinstance(value, int | float) else math.nan


def _is_measurement(number: float) -> bool:
    """Return whether the value is a number that cannot be a year."""
    return not math.isnan(number) and not 1000 <= number <= 3000


def _as_year(date: datetime) -> float:
    elapsed = date - datetime(date.year, 1, 1)
    # No more digits are kept than tell days or seconds apart, because the user may see them.
    return round(date.year + elapsed / timedelta(366), 8 if elapsed.seconds else 4)
