"""Gathering a long table, which has a row for each feature, into one with a row for each name."""

from apstudio.formats.cells.grid import Grid, check_cell_count
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.model.tables import Table, unused_names

_VALUE_HEADERS = ("value", "значение")


def gather_rows(headers: list[str], rows: Grid, place: str) -> Table:
    """Join rows by the name in their first cell. Each feature becomes a column of 1 and 0.

    Rows of a name, an attribute and a value give a column of values for each attribute instead.
    """
    has_values = len(headers) == 3 and headers[2].casefold() in _VALUE_HEADERS
    is_list = not any(headers[2:])
    gathered: dict[str, dict[str, str]] = {}
    features: dict[str, None] = {}
    name = ""
    for row in rows:
        # People write a name once and leave the cells below it empty, or merge them.
        name = row[0] or name
        values = gathered.setdefault(name, {})
        if has_values:
            found = {row[1]: row[2]} if row[1] else {}
        else:
            cells = zip(headers[1:], row[1:], strict=True)
            found = {cell if is_list else f"{header}={cell}": "1" for header, cell in cells if cell}
        for feature, value in found.items():
            features[feature] = None
            if values.setdefault(feature, value) != value:
                message = _("“{name}” has two different values of “{feature}”. Keep one of them.")
                raise file_error(place, message.format(name=name[:60], feature=feature[:60]))
    check_cell_count(place, len(gathered) * len(features))
    absent = "" if has_values else "0"
    return Table(
        (*unused_names(headers[0] or "name", features), *features),
        tuple((name, *(values.get(each, absent) for each in features)) for name, values in gathered.items()),
    )
