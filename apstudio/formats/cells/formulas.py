"""Keeping a name in a CSV file from being run as a formula by a spreadsheet."""

import re

from apstudio.formats.cells.headers import is_number

_FORMULA = re.compile(r"'*\s*[=+\-@]")


def escape_formula(name: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def escape_cell(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula, but leave numbers and lone signs as they are."""
    return cell if is_number(cell) or len(cell) == 1 else escape_formula(cell)


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
