"""Reading a table from a sheet: its header, its column of names and its missing values."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal

from apstudio.formats.cells.decimal_mark import (
    find_doubtful_columns,
    guess_decimal_mark,
    remove_thousands_marks,
)
from apstudio.formats.cells.headers_and_totals import (
    NAME_HEADERS,
    Rows,
    cell_at,
    find_extra_headers,
    find_header,
    has_known_units,
    is_number,
    is_totals_row,
    is_units_row,
    parse_orange_header,
    used_columns,
)
from apstudio.formats.cells.options import (
    MISSING_MARKS,
    TABLE_OPTIONS,
    AmbiguityError,
    ReadOptions,
    find_column,
)
from apstudio.formats.cells.sheets import (
    Grid,
    Sheet,
    check_cell_count,
    read_sheets,
    row_place,
    select_sheet,
)
from apstudio.formats.cells.workbook import fill_merged
from apstudio.formats.files import AnyPath, file_error, require_path
from apstudio.i18n import N_, _
from apstudio.model.tables import Table, is_yes_or_no, unused_names
from apstudio.text_utils import join_names

_EMPTY = N_("The table is empty. It needs a header and a row for each thing.")
_MAX_NAME_LENGTH = 100
_TICKS = frozenset("xXхХ✓+")
_CODE = re.compile(r"[A-Z]{2}")
_OTHER_FORMATS = {
    "JSON": re.compile(r'\[? ?\{ ?"|[\[{]$'),
    "XML": re.compile(r"<\?xml|<!doctype|<html", re.I),
}
_VALUE_HEADERS = ("value", "значение")


@dataclass(frozen=True)
class TableReading:
    """A table that was read from a file, with the options that were used and notes for the user."""

    table: Table
    options: ReadOptions
    headers: tuple[str, ...]
    """The column headers in the file's order, before the column of row names is moved to the front."""
    kinds: dict[str, str]
    """The type that an ARFF file declares for each column."""
    notes: tuple[str, ...]
    """Sentences for the user that say which parts of the file were left out."""

    def may_hold_thousands(self, given: ReadOptions) -> bool:
        """Return whether 1.950 may still mean 1950: the file is plain text, and no decimal mark was given."""
        return bool(self.options.separator) and given.decimal is None


def read_table(path: AnyPath, sheet: str | None = None, **options: Any) -> Table:
    """Read a table from delimited text, ARFF or a workbook.

    The options are `sheet`, `encoding`, `separator`, `header` (the header's row number), `missing` (the texts
    of missing values), `decimal` (the decimal mark), `names` (the column of row names) and `gather` (whether
    to join rows of the same name). Those left out are guessed. If the file is ambiguous, a `FileError` names
    the option to give.
    """
    return read_table_file(path, ReadOptions.from_keywords({"sheet": sheet, **options}, TABLE_OPTIONS)).table


def read_table_file(path: AnyPath, options: ReadOptions) -> TableReading:
    return parse_table(select_sheet(read_sheets(require_path(path), options), options.sheet))


def parse_table(sheet: Sheet) -> TableReading:
    return _TableParser(sheet).parse()


class _TableParser:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._options = sheet.options
        self._headers: list[str] = []
        self._rows: Grid = []
        self._notes: list[str] = []
        self._text_columns: list[str] = []
        # In a plain table with a header, the first column names the rows. Files written by data tools have no
        # such rule.
        self._names_come_first = False

    def parse(self) -> TableReading:
        sheet = self._sheet
        if sheet.kinds:
            self._headers, *self._rows = (row.copy() for row in sheet.grid)
            self._options = replace(self._options, header=None)
        else:
            self._split_header()
        self._check_headers_differ()
        headers = tuple(self._headers)
        kinds = dict(zip(headers, sheet.kinds, strict=False))
        names = self._find_names()
        if names is not False:
            for row in (self._headers, *self._rows):
                row.insert(0, row.pop(names))
        # ARFF has its own mark for a missing value, and any other text is a value.
        if self._options.missing or not sheet.kinds:
            self._clear_missing(first_column=int(names is not False))
        if not self._options.gather:
            # Unlike `map`, a generator lets the window's thread run between the rows.
            table = Table(tuple(self._headers), tuple(tuple(row) for row in self._rows), names is not False)
        elif names is False:
            raise file_error(sheet.place, _("Rows are gathered by name. Choose a column of names."))
        else:
            table = _gather_rows(self._headers, self._rows, sheet.place)
        # Freeing all the rows in one go would hold the GIL, and so stall the window.
        while self._rows:
            self._rows.pop()
        used = replace(
            self._options,
            names=False if names is False else headers[names],
            gather=bool(self._options.gather),
        )
        return TableReading(table, used, headers, kinds, tuple(self._notes))

    def _split_header(self) -> None:
        sheet, given = self._sheet, self._options.header
        rows = {number: row for number, row in enumerate(sheet.grid, 1) if any(row)}
        if not rows:
            raise file_error(sheet.place, _(_EMPTY))
        self._check_format(rows)
        top, has_header = find_header(sheet, rows) if given is None else (given or min(rows), given != 0)
        if top not in rows:
            raise file_error(sheet.place, _("Row {number} is empty, so it is no header.").format(number=top))
        self._options = replace(self._options, header=top if has_header else False)
        if top > min(rows):
            self._notes.append(_("The rows above row {number} are left out.").format(number=top))
        header, flags, height = parse_orange_header(sheet, top) if has_header else ([], [], 0)
        if height and self._options.missing is None:
            self._options = replace(self._options, missing=(*MISSING_MARKS, "~"))
        self._text_columns = [name for name, flag in zip(header, flags, strict=True) if "S" in flag]
        self._names_come_first = has_header and not height
        body = {number: row for number, row in rows.items() if number >= top + (height or has_header)}
        if extra := find_extra_headers(header, body):
            body = {number: row for number, row in body.items() if number not in extra}
            message = _("Rows that continue or repeat the header are left out: {numbers}.")
            self._notes.append(message.format(numbers=join_names(list(map(str, sorted(extra))), 5)))
        if has_header and self._lacks_row_names_header(header, aligned := _align_units(header, body)):
            header, body = ["", *header], aligned
        body = fill_merged(body, sheet.merges)
        filled = used_columns([header, *body.values()])
        used = [index for index in filled if "i" not in cell_at(flags, index)]
        if not used:
            raise file_error(sheet.place, _(_EMPTY))
        check_cell_count(sheet.place, len(used) * len(body))
        self._rows = [[cell_at(row, index) for index in used] for row in body.values()]
        if not has_header:
            self._headers = [f"column {number}" for number in range(1, len(used) + 1)]
            self._names_come_first = bool(self._options.gather)
            self._read_thousands()
            return
        self._check_row_widths(header, body, used)
        self._replace_names_number([cell_at(header, index) for index in filled])
        self._headers = [cell_at(header, index) for index in used]
        self._read_thousands()
        if len(body) > 1 and is_units_row(self._rows[0], self._rows[1:]):
            self._drop_units(min(body))
        if len(self._rows) > 2 and is_totals_row(self._rows[-1], self._rows[:-1]):
            del self._rows[-1]
            self._notes.append(_("Row {number} holds totals and is left out.").format(number=max(body)))
        self._drop_row_numbers()
        # R and pandas number a row of units like any other.
        if len(self._headers) < len(used) and has_known_units(self._rows[0], self._rows[1:]):
            self._drop_units(min(body))

    def _drop_units(self, number: int) -> None:
        del self._rows[0]
        self._notes.append(_("Row {number} holds units and is left out.").format(number=number))

    def _check_format(self, rows: Rows) -> None:
        first = " ".join(rows[min(rows)])
        found = [name for name, start in _OTHER_FORMATS.items() if start.match(first)]
        if first == "B" and self._sheet.source_name.casefold().endswith(".cxt"):
            found.append("Burmeister (.cxt)")
        if found:
            message = _("The format {format} is not read as a table. Export the data as CSV.")
            raise file_error(self._sheet.place, message.format(format=found[0]))

    def _lacks_row_names_header(self, header: list[str], body: Rows) -> bool:
        """Return whether the table looks written by R's write.table, whose header is one cell short."""
        if self._options.gather or not body or not header[-1]:
            return False
        if any(len(row) != len(header) + 1 for row in body.values()) or not any(r[-1] for r in body.values()):
            return False
        names = [row[0] for row in body.values()]
        if len(set(names)) < len(names):
            return False
        # The first row has no number if it holds units.
        if all(map(str.isdecimal, names if names[0] else names[1:])):
            return True
        # A table that merely has a short header holds lists of features, not measurements.
        has_values = len(header) > 2 or any(map(_holds_values, zip(*body.values(), strict=True)))
        is_spaced = self._options.separator in (" ", "\t")
        return header[0].casefold() not in NAME_HEADERS and (is_spaced or (has_values and self._sheet.quoted))

    def _check_row_widths(self, header: list[str], body: Rows, used: list[int]) -> None:
        """Raise `FileError` for a filled cell with no header, except in column 1 or a list to gather."""
        bare = [index for index in used[1:] if not cell_at(header, index)]
        if not bare or (self._options.gather and len(used) - len(bare) <= 2):
            return
        wide = [number for number, row in body.items() if any(cell_at(row, index) for index in bare)]
        if len(wide) > 1 and len(used) - len(bare) <= 2 and self._options.gather is None:
            message = _("The rows are wider than the header. Each may be a name with a list of features.")
            raise AmbiguityError(self._sheet.place, message, "gather", (True,))
        stray = next(cell for index in bare if (cell := cell_at(body[wide[0]], index)))
        message = _(
            "The cell “{cell}” has no header above it in row {top}. "
            "Give every column a header, and put quotes round a cell that holds the separator."
        ).format(cell=stray[:60], top=self._options.header)
        if len(wide) * 2 > len(body) and bare[0] >= len(header):
            message = _("The rows are wider than the header.") + " " + message
        raise file_error(self._sheet.place, message, row_place(wide[0]))

    def _replace_names_number(self, headers: list[str]) -> None:
        """Replace a column's number in `names` by its header, before any column is left out."""
        if self._options.names:
            index = find_column(headers, self._options.names, self._sheet.place)
            if headers.index(headers[index]) == index:
                self._options = replace(self._options, names=headers[index])

    def _read_thousands(self) -> None:
        """Rewrite numbers such as 1.250 as 1250, if the decimal mark of a text file is a comma."""
        if self._options.decimal not in (None, ".", ","):
            raise file_error(self._sheet.place, _("The decimal mark must be “.” or “,”."))
        # A workbook stores its numbers as numbers.
        found = {} if self._sheet.name else find_doubtful_columns(self._rows)
        doubtful = {
            at: cell for at, cell in found.items() if self._headers[at].casefold() not in NAME_HEADERS
        }
        if not doubtful:
            return
        mark = self._options.decimal or guess_decimal_mark(self._sheet, self._rows, doubtful)
        self._options = replace(self._options, decimal=mark)
        if mark == ",":
            for index in doubtful:
                remove_thousands_marks(self._rows, index)
            message = _("The point in numbers such as “{text}” is read as a separator of thousands.")
            self._notes.append(message.format(text=min(doubtful.values())))

    def _drop_row_numbers(self) -> None:
        """Remove the row numbers that R and pandas write under an empty header."""
        if self._headers[0] or len(self._headers) < 2 or self._options.names == "":
            return
        numbers = [row[0] for row in self._rows]
        if not numbers or not all(map(str.isdecimal, numbers)) or len(set(numbers)) < len(numbers):
            return
        # Other numbers, such as years or codes, name the rows. R's row numbers may start anywhere, but R
        # quotes them.
        if numbers[0] in ("0", "1") or self._sheet.quoted:
            for row in (self._headers, *self._rows):
                del row[0]
            self._names_come_first = False
            self._notes.append(_("The column of row numbers is left out."))

    def _check_headers_differ(self) -> None:
        headers = filter(None, self._headers) if self._options.gather else self._headers
        for repeated, times in Counter(headers).most_common(1):
            if times > 1:
                message = _(
                    "More than one column is headed “{header}”. Check the header, and rename one of them."
                )
                place = row_place(self._options.header) if self._options.header else ""
                raise file_error(self._sheet.place, message.format(header=repeated[:60]), place)

    def _find_names(self) -> int | Literal[False]:
        """Return the index of the column that holds the rows' names, or False if there is none."""
        given = self._options.names
        if given is not None:
            return given is not False and find_column(self._headers, given, self._sheet.place)
        if self._names_come_first or self._options.gather or not self._headers[0]:
            return 0
        declared = [index for index, name in enumerate(self._headers) if name in self._text_columns]
        headed = [index for index, name in enumerate(self._headers) if name.casefold() in NAME_HEADERS]
        for index in (*headed, *declared, 0):
            cells = [row[index] for row in self._rows]
            # A few names may be repeated, as in the zoo data set.
            if (
                all(0 < len(cell) <= _MAX_NAME_LENGTH for cell in cells)
                and (index in headed or not _holds_values(cells))
                and len(set(cells)) >= 0.9 * len(cells)
            ):
                return index
        return False

    def _clear_missing(self, first_column: int) -> None:
        is_guess = self._options.missing is None
        marks = MISSING_MARKS if self._options.missing is None else self._options.missing
        self._options = replace(self._options, missing=marks)
        for index in range(first_column, len(self._headers) if marks else 0):
            if set(marks).isdisjoint(row[index] for row in self._rows):
                continue
            cells = {row[index] for row in self._rows}
            values = cells.difference(marks, [""])
            if is_guess and "NA" in cells and len(values) > 1 and all(map(_CODE.fullmatch, values)):
                message = _("In the column “{header}”, NA may be a missing value or a code like the others.")
                others = tuple(mark for mark in marks if mark != "NA" and mark in cells)
                doubt = message.format(header=self._headers[index][:60])
                raise AmbiguityError(self._sheet.place, doubt, "missing", (("NA", *others), others))
            replacements = dict.fromkeys(marks, "")
            # In a column of ticks an empty cell means no, which must stay distinct from missing.
            if values and values <= _TICKS:
                replacements[""] = "-"
            for row in self._rows:
                row[index] = replacements.get(row[index], row[index])


def _align_units(header: list[str], body: Rows) -> Rows:
    """Return the rows with an empty name added to a row of units that is as short as the header."""
    for number, row in islice(body.items(), 1):
        if len(row) == len(header) and is_units_row(["", *row], list(body.values())[1:]):
            return body | {number: ["", *row]}
    return body


def _holds_values(column: Iterable[str]) -> bool:
    """Return whether every cell of a column is a number, yes or no, or a mark of a missing value."""
    return all(is_number(cell) or is_yes_or_no(cell) or cell in MISSING_MARKS for cell in column)


def _gather_rows(headers: list[str], rows: Grid, place: str) -> Table:
    """Convert a long table to a wide one, with one row for each distinct name in the first column.

    Each distinct cell of the other columns becomes a column of 1s and 0s. If the three columns are a name, an
    attribute and Value, each attribute becomes a column of its values instead.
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
