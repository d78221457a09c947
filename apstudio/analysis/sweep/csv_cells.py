"""Encodes values as CSV cells that decode to the same values."""

import json
import re
from typing import Any

from apstudio.formats.json_values import format_key

# Matches text that a spreadsheet would take for a formula, number or date, or `decode_cell` for JSON.
_AMBIGUOUS_TEXT = re.compile(
    r"""\s*+(?:[-=+@'\[{].*|[\d\s.,:/%-]*+(?:e[-+]?\d++\s*+)?|(?:true|false|nan|inf|infinity)\s*+)""",
    re.IGNORECASE | re.DOTALL,
)


def encode_cell(value: Any) -> str:
    """Return a value as a cell. Text that could be taken for something else gets a leading apostrophe."""
    if value is None:
        return ""
    is_marked = isinstance(value, str) and _AMBIGUOUS_TEXT.fullmatch(value)
    # A lone surrogate cannot be written as UTF-8.
    return ("'" + value if is_marked else format_key(value)).encode(errors="backslashreplace").decode()


def decode_cell(cell: str) -> Any:
    if cell.startswith("'"):
        return cell[1:]
    return json.loads(cell) if _AMBIGUOUS_TEXT.fullmatch(cell) else cell
