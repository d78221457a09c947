"""Reads cells as dates, with the month as a number or as an English or Russian name."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime
from functools import cache

from apstudio.formats.cells.headers_and_totals import is_number
from apstudio.i18n import _

_NAME = r"[^\W\d_]{3,9}"
_MONTH = rf"(?P<month>{_NAME})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)(?: ?г\.?| года)?"
_TIME = (
    r"(?:(?:,? |t)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)[.,\d]*)?"
    r" ?(?:(?P<half>[ap])m|z|utc|[-+][\d:]+)?)?"
)
# Excel writes a month as Jan-21, or in Russian as янв.21.
_SHORT_MONTH = re.compile(rf"(?P<month>{_NAME})(?:\.?-|\.| ?')(?P<year>\d\d)")
_DOTTED_MONTH = re.compile(r"(0?[1-9]|1[0-2])\.((?:1[89]|20)\d\d)")
_FORMS = [
    re.compile(form + _TIME)
    for form in (
        rf"(?P<year>\d{{4}})([-/. ])(?P<month>\d\d?|{_NAME})\2{_DAY}",
        r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)",
        r"(?P<month>\d\d)/(?P<year>(?:19|20)\d\d)",
        # 1.2.10 is likelier a version than a date, and in 21-01-31 the year may come first.
        rf"(?!\d\.\d+\.\d\d$|\d+-\d+-\d\d\b){_DAY}(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}",
        rf"(?:{_NAME},? )?{_DAY}[-/. ]?{_MONTH},?[-/ ]?{_YEAR}",
        rf"(?:{_NAME},? )?{_MONTH}[- ]{_DAY},?[- ]{_YEAR}",
        rf"{_MONTH},?[-/ ]?(?=19|20)(?=\d{{4}}){_YEAR}",
        rf"(?P<year>\d{{4}})[-/ ]{_MONTH}",
        _SHORT_MONTH.pattern,
    )
]
# As in Excel, the years 00 to 29 are in this century, and 30 to 99 in the last.
_FIRST_SHORT_YEAR = 1930


def month_number(name: str) -> int | None:
    """Return the number of the month with this full or abbreviated name, or None."""
    return _months().get(name.casefold().rstrip("."))


def is_date(text: str) -> bool:
    return bool(_parse_date(text, day_first=True) or _parse_date(text, day_first=False))


def parse_dotted_month(text: str) -> datetime | None:
    """Return the start of a month such as 12.2021, or None. The text may equally be a decimal number."""
    match = _DOTTED_MONTH.fullmatch(text)
    return datetime(int(match[2]), int(match[1]), 1) if match else None


def parse_dotted_months(texts: Iterable[str]) -> dict[str, datetime]:
    """Map each of a column's numerals to its month, if they are months such as 01.2021, or else return {}.

    Decimal numbers such as 1.2011 and 1.2017 have no leading zero, and fit the form only in a narrow range.
    """
    months = {}
    for text in filter(is_number, texts):
        if not (month := parse_dotted_month(text)):
            return {}
        months[text] = month
    is_certain = len({each.month for each in months.values()}) > 1 or any(text[0] == "0" for text in months)
    return months if is_certain else {}


def parse_dates(texts: Collection[str], for_sorting: bool = False) -> dict[str, datetime]:
    """Map each of a column's texts that is a date to that date.

    All are read day first or all month first, whichever parses more. Raise `ValueError` if that is ambiguous
    (unless both readings sort alike and `for_sorting` is set), or if a number may be a day or a year.
    """
    first, second = (
        {text: date for text in texts if (date := _parse_date(text, day_first))}
        for day_first in (True, False)
    )
    is_ambiguous = len(first) == len(second) and first != second
    if is_ambiguous and not (for_sorting and _in_order(first) == _in_order(second)):
        message = _("In “{text}”, either the day or the month may come first. Write dates as 2024-12-31.")
        raise ValueError(message.format(text=min(text for text in first if first[text] != second.get(text))))
    # Days that run into the next month, as in Jan-31 and Feb-01, look like years that span decades.
    short = {int(text[-2:]): text for text in first if _SHORT_MONTH.fullmatch(text.casefold())}
    if short and 0 < min(short) <= 7 and 25 <= max(short) <= 31:
        message = _("In “{text}”, the number may be a day or a year. Write dates as 2024-12-31.")
        raise ValueError(message.format(text=short[max(short)]))
    return max(first, second, key=len)


def _in_order(dates: dict[str, datetime]) -> list[str]:
    return sorted(dates, key=dates.__getitem__)


def _parse_date(text: str, day_first: bool) -> datetime | None:
    """Return the date that the text spells, or None. With dots, as in 01.02.2024, the day is first."""
    folded = text.casefold()
    if not (match := next(filter(None, (form.fullmatch(folded) for form in _FORMS)), None)):
        return None
    parts = match.groupdict("")
    year, day = int(parts["year"]), int(parts.get("day", 1))
    month = int(parts["month"]) if parts["month"].isdecimal() else month_number(parts["month"]) or 0
    if len(parts["year"]) == 2:
        year = _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100
    if not day_first and parts.get("mark", ".") != ".":
        day, month = month, day
    hour, minute, second = (int(parts[name] or 0) for name in ("hour", "minute", "second"))
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    with suppress(ValueError):
        return datetime(year, month, day, hour, minute, second)
    return None


@cache
def _months() -> dict[str, int]:
    """Map each month's names, and their first three or more letters, to its number."""
    from babel.dates import get_month_names

    return {
        name.casefold()[:length]: number
        for language in ("en", "ru")
        for context in ("format", "stand-alone")
        for number, name in get_month_names("wide", context, language).items()
        for length in range(3, len(name) + 1)
    }
