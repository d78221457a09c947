"""Keeping a name in a CSV file from being run as a formula by a spreadsheet."""

import re

_FORMULA = re.compile(r"'*\s*[=+\-@]")


def escape_formula(name: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
