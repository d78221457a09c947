"""Normalize concept names, which match regardless of letter case and spacing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from apstudio.i18n import _


def normalize_name(name: object) -> str:
    """Return the name in Unicode NFC with its whitespace collapsed, as it is stored and shown."""
    return unicodedata.normalize("NFC", " ".join(str(name).split()))


def name_key(name: object) -> str:
    """Return a key that is equal for names that differ only in letter case and spacing."""
    return normalize_name(name).casefold().replace(" ", "")


def natural_key(name: str) -> str:
    """Return a key that sorts names alphabetically, with “Concept 2” before “Concept 10”."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


def distinct_names(names: Iterable[object]) -> list[str]:
    """Return the names with repeats numbered, as in “Fish (2)”, so that all are distinct."""
    tidied = [normalize_name(name) or _("Unnamed") for name in names]
    taken = set(map(name_key, tidied))
    seen: Counter[str] = Counter()
    distinct = []
    for name in tidied:
        key, numbered = name_key(name), name
        seen[key] += 1
        if seen[key] > 1:
            while name_key(numbered := f"{name} ({seen[key]})") in taken:
                seen[key] += 1
            taken.add(name_key(numbered))
        distinct.append(numbered)
    return distinct
