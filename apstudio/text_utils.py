"""Helpers that shorten text for messages, and read typed text, lists and numbers."""

import csv
import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence

_FULL_WIDTH = re.compile(r"[\uff0e\uff10-\uff19\uff21-\uff3a\uff41-\uff5a]+")


def truncate(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest] + "…"


def join_names(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + "…" * (len(names) > most)


def split_items(typed: str) -> list[str]:
    """Split typed text at its commas. An item that contains a comma is in double quotes."""
    cells = next(csv.reader([" ".join(typed.splitlines())], skipinitialspace=True), [])
    return [cell.strip() for cell in cells if cell.strip()]


def join_items(items: Iterable[str]) -> str:
    """Return text that `split_items` splits into these items."""
    return ", ".join(
        '"' + item.replace('"', '""') + '"' if {",", '"'} & set(item) else item for item in items
    )


def normalize_number(typed: str) -> str:
    """Replace a Unicode minus sign and a decimal comma with the characters that Python expects."""
    return typed.replace("−", "-").replace(",", ".")


def parse_number(typed: str) -> float:
    """Return the number in the text, which may have a Unicode minus sign or a decimal comma, or else NaN."""
    try:
        return float(normalize_number(typed))
    except ValueError:
        return math.nan


def normalize_unicode(text: str) -> str:
    """Compose accents, which a Mac may store apart, and make full-width letters, digits and dots ASCII."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", text)
    return _FULL_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def common_prefix_length(one: str | list[str], other: str | list[str]) -> int:
    # Comparing slices is far quicker than a loop over the items.
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect_left(lengths, True, key=lambda length: one[:length] != other[:length])
