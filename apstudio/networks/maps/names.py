"""The names of concepts, which match whatever their letter case and spacing."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from apstudio.i18n import _


def tidy(name: object) -> str:
    """The name on one line, as it is kept and shown."""
    return unicodedata.normalize("NFC", " ".join(str(name).split()))


def name_key(name: object) -> str:
    """Equal for two spellings of one concept."""
    return tidy(name).casefold().replace(" ", "")


def distinct_names(names: Iterable[object]) -> list[str]:
    """The names with each repeat numbered, as in “Fish (2)”, so that two concepts stay two."""
    tidied = [tidy(name) or _("Unnamed") for name in names]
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
