"""Reads cells as numbers, including sums of money, percentages and dates."""

import math
import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta

from apstudio.formats.cells.headers import is_number
from apstudio.i18n import _
from apstudio.model.tables import column_values
from apstudio.texts import normalize_number

_UNIT = r"[$€£¥₽₴₹%]|руб\.?|р\.|грн\.?|USD|EUR|GBP|RUB"
_AMOUNT = re.compile(
    rf"(?P<sign>[-+−]?)(?P<before>{_UNIT})? ?(?P<bracket>\()?(?P<numeral>[-+−]?[\d.,][\d .,]*?)(?(bracket)\))"
    rf" ?(?P<after>{_UNIT})?"
)
_COMMA_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_YEAR_FIRST = re.compile(r"\d{4}([-/.])\d\d\1\d\d([ T]\d\d:\d\d.*)?")
_YEAR_LAST = re.compile(r"(\d\d?)([./])(\d\d?)\2(\d{4})(?: (\d\d?):(\d\d)(?::(\d\d))?)?")


def is_quantity(text: str) -> bool:
    """Return whether the text is a number, a sum of money, a percentage or a date."""
    numeral = _split_amount(text)[0]
    if not math.isnan(_parse_numeral(numeral)):
        return True
    return bool(_parse_date(text, day_first=True) or _parse_date(text, day_first=False))


def parse_quantities(texts: Collection[str]) -> dict[str, float]:
    """Return the number that each of a column's texts stands for, or NaN if it stands for none.

    A percentage gives a fraction, as it does in a workbook, and a date gives a year with a fraction. Raise
    `ValueError` for mixed currencies, or if commas or the order of day and month are ambiguous.
    """
    amounts = {text: _split_amount(text) for text in texts}
    currencies = sorted({unit for _numeral, unit in amounts.values() if len(unit) == 1} - {"%"})
    if len(currencies) > 1:
        message = _("It has sums in both {first} and {second}. Convert them to one currency.")
        raise ValueError(message.format(first=currencies[0], second=currencies[1]))
    numbers = _parse_numerals({numeral for numeral, _unit in amounts.values() if is_number(numeral)})
    values = {}
    for text, (numeral, unit) in amounts.items():
        number = numbers.get(numeral, math.nan)
        values[text] = round(number / 100, 14) if unit == "%" else number
    return values | _parse_dates([text for text, value in values.items() if math.isnan(value)])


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


def _parse_dates(texts: Collection[str]) -> dict[str, float]:
    """Map each text that is a date to a fractional year, such as 2024.5.

    All are read day first or all month first, whichever parses more. An ambiguous tie raises `ValueError`.
    """
    first, second = (
        {text: date for text in texts if (date := _parse_date(text, day_first))}
        for day_first in (True, False)
    )
    if len(first) == len(second) and first != second:
        message = _("In “{text}”, either the day or the month may come first. Write dates as 2024-12-31.")
        raise ValueError(message.format(text=min(text for text in first if first[text] != second.get(text))))
    return {text: _as_year(date) for text, date in max(first, second, key=len).items()}


def _parse_date(text: str, day_first: bool) -> datetime | None:
    """Return the date that the text spells, or None. If its parts are joined by dots, the day is first."""
    with suppress(ValueError):
        if _YEAR_FIRST.fullmatch(text):
            return datetime.fromisoformat(f"{text[:4]}-{text[5:7]}-{text[8:]}").replace(tzinfo=None)
        if match := _YEAR_LAST.fullmatch(text):
            one, mark, other, year, hour, minute, second = match.groups("0")
            day, month = (one, other) if day_first or mark == "." else (other, one)
            return datetime(int(year), int(month), int(day), int(hour), int(minute), int(second))
    return None


def _as_year(date: datetime) -> float:
    elapsed = date - datetime(date.year, 1, 1)
    # No more digits are kept than tell days or seconds apart, because the user may see them.
    return round(date.year + elapsed / timedelta(366), 8 if elapsed.seconds else 4)
