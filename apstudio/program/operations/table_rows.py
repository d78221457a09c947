"""Reads the rows of a table as objects to teach, each a name with its parts."""

import re
from collections.abc import Sequence

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import normalize_name
from apstudio.model.tables import Table, is_yes_or_no
from apstudio.text_utils import split_items

Whole = tuple[str, list[str]]
"""The name of an object to teach, and the names of its parts."""


def read_wholes(table: Table, cells_are_parts: bool) -> list[Whole]:
    """Return each row's name and parts: cell texts if `cells_are_parts`, else features like "colour=red"."""
    wholes = table.objects()
    if cells_are_parts:
        wholes = [
            (name, _parts_in(row[int(table.named) :]))
            for (name, _features), row in zip(wholes, table.rows, strict=True)
        ]
    if not wholes:
        raise ActionError(_("The table has no rows."))
    parts_of: dict[str, list[str]] = {}
    for number, (name, parts) in enumerate(wholes, 1):
        if not parts:
            raise ActionError(_("Row {number}, “{name}”, has no parts.").format(number=number, name=name))
        if set(parts_of.setdefault(name, parts)) != set(parts):
            message = _("Row {number} gives “{name}” other parts than an earlier row. Rename one of them.")
            raise ActionError(message.format(number=number, name=name))
    return [(normalize_name(name), list(map(normalize_name, parts))) for name, parts in parts_of.items()]


def lists_parts(table: Table) -> bool:
    """Return whether a table's cells are names of parts rather than values of different properties.

    That is so if the headers differ only in numbering, as "part 1" and "part 2" do, and the cells are not all
    yes or no.
    """
    first = int(table.named)
    stems = {re.sub(r"[\d\W_]", "", header.casefold()) for header in table.columns[first:]}
    return len(stems) == 1 and not all(is_yes_or_no(cell) for row in table.rows for cell in row[first:])


def _parts_in(cells: Sequence[str]) -> list[str]:
    """Return the parts named in a table row: its non-empty cells, or the items listed in its only cell."""
    return split_items(cells[0].replace(";", ",")) if len(cells) == 1 else list(filter(None, cells))
