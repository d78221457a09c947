"""Values as the cells of a CSV file, in a form that reads back as the same value."""

import json
import re
from typing import Any

from apstudio.formats.cells.results import name_of

# What a spreadsheet would run or take for a number or a date, and what `value_in` would take for JSON.
_NOT_PLAINLY_TEXT = re.compile(
    r"""\s*+(?:[-=+@'\[{].*|[\d\s.,:/%-]*+(?:e[-+]?\d++\s*+)?|(?:true|false|nan|inf|infinity)\s*+)""",
    re.IGNORECASE | re.DOTALL,
)


def cell_of(value: Any) -> str:
    """An apostrophe marks text that could be taken for something else."""
    if value is None:
        return ""
    is_marked = isinstance(value, str) and _NOT_PLAINLY_TEXT.fullmatch(value)
    # A lone surrogate cannot be written as UTF-8.
    return ("'" + value if is_marked else name_of(value)).encode(errors="backslashreplace").decode()


def value_in(cell: str) -> Any:
    if cell.startswith("'"):
        return cell[1:]
    return json.loads(cell) if _NOT_PLAINLY_TEXT.fullmatch(cell) else cell
