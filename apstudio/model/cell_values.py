"""What the cells of a table's column mean: features, or numbers however they are written."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TypeAlias

Value: TypeAlias = str | int | float | None

# The last two are the Latin x and the Cyrillic х.
_YES = frozenset({"1", "1.0", "true", "yes", "y", "+", "да", "истина", "✓", "x", "х"})
_NO = frozenset({"0", "0.0", "false", "no", "n", "-", "−", "–", "—", "нет", "ложь", ""})

# A leading zero, as in 007, or a very long run of digits marks an identifier and not a quantity.
_WHOLE = re.compile(r"[+-]?(0|[1-9][0-9]{0,17})")
_NUMBER = re.compile(rf"({_WHOLE.pattern}(\.[0-9]*)?|[+-]?\.[0-9]+)([eE][+-]?[0-9]{{1,2}})?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([ .,])[0-9]{3}(\1[0-9]{3})*((?!\1)[.,][0-9]+)?")
_THOUSANDS_OR_FRACTION = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
# In shorter values, such as the genotypes Aa and aa, letter case has a meaning.
_SHORTEST_WORD = 3


def is_yes_or_no(cell: str) -> bool:
    return cell.casefold() in _YES or cell.casefold() in _NO


def fold_case(cell: str) -> str:
    return cell.casefold() if len(cell) >= _SHORTEST_WORD else cell


def column_features(header: str, cells: Sequence[str]) -> dict[str, str]:
    """Map the cells of a column to their features. Empty cells and those that mean no are left out."""
    folded = {cell: cell.casefold() for cell in set(cells)}
    spellings = set(folded.values())
    # A column of only x, or only y, holds ticks that mean yes. A column with both holds two categories.
    if spellings <= _YES | _NO and not {"x", "y"} <= spellings:
        return {cell: header for cell, spelling in folded.items() if spelling in _YES}
    return {cell: f"{header}={value}" for cell, value in _usual_spellings(cells).items()}


def _usual_spellings(cells: Sequence[str]) -> dict[str, str]:
    """Map each filled cell to the commonest spelling of its value, such as 4.0 to 4 or Red to red."""
    numerals = _numerals(cells)
    usual: dict[Value, str] = {}
    spellings = {}
    for cell, _times in Counter(filter(None, cells)).most_common():
        value = _number(numerals[cell]) if numerals else fold_case(cell)
        spellings[cell] = usual.setdefault(value, numerals.get(cell, cell))
    return spellings


def column_values(cells: Sequence[str]) -> Sequence[Value]:
    numbers = {cell: _number(numeral) for cell, numeral in _numerals(cells).items()}
    return [numbers.get(cell) for cell in cells] if numbers else cells


def _numerals(cells: Sequence[str]) -> dict[str, str]:
    """Map each filled cell to a Python numeral. Return nothing unless all are certainly numbers."""
    filled = set(cells) - {""}
    doubtful = set(filter(_THOUSANDS_OR_FRACTION.fullmatch, filled))
    numerals, decimal_marks = {}, set()
    for cell in filled:
        text = cell.replace("−", "-")
        if cell not in doubtful:
            if grouped := _GROUPED.fullmatch(text):
                text = text.replace(grouped[1], "")
            decimal_marks |= set(text) & set(".,")
        numerals[cell] = text.replace(",", ".")
        if not _NUMBER.fullmatch(numerals[cell]):
            return {}
    # 1,250 is a fraction only if other cells show a decimal comma, and 1.250 is one only if they do not.
    decimal_marks = decimal_marks or {"."}
    return numerals if all(cell[-4] in decimal_marks for cell in doubtful) else {}


def _number(numeral: str) -> int | float:
    return int(numeral) if _WHOLE.fullmatch(numeral) else float(numeral)
