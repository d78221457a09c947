"""Reading a matrix whose row and column labels do not match: one side has codes such as C1, or no labels."""

import re
from itertools import pairwise

from apstudio.errors import FileError
from apstudio.formats.cells.headers_and_totals import first_text
from apstudio.formats.cells.sheets import filled_count
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap, name_key
from apstudio.networks.maps.files.context import ImportContext, NotAMapError, check_counts
from apstudio.networks.maps.files.spreadsheets.cells import Cells
from apstudio.networks.maps.files.spreadsheets.matrix import are_codes, no_map_error, read_weights
from apstudio.networks.maps.files.weights import WeightReader

_SAMPLE = 14
_ERROR_VALUE = re.compile(r"#[A-ZА-Я/0]+[!?]?")


def numbered_names(count: int) -> list[str]:
    return [f"C{number}" for number in range(1, count + 1)]


def read_plain_matrix(cells: Cells, context: ImportContext) -> CognitiveMap:
    header, body, side = _split_matrix(cells, context)
    if side is None and not any(header):
        body = _without_stray_columns(body, context)
    size, above = len(body), [cell for cell in header if cell]
    beside = [] if side is None else body.column(side)
    used = [column for column in body.used_columns() if column != side]
    if beside and len(above) == size + 1:
        del above[0]
    if above and len(above) != size:
        if beside or len(above) >= len(used):
            raise no_map_error(cells)
        above = []
    # Empty cells are zeros, so whole columns may be empty.
    width = len(body.rows[0])
    if side is not None:
        left = side + 1
    else:
        left = header.index(above[0]) if above else 0 if width == size else used[0]
    fills_square = (
        bool(above) or width == left + size or (len(used) == size and (bool(beside) or not _has_blanks(body)))
    )
    if not (fills_square and left <= used[0] and used[-1] < left + size <= width):
        raise _not_square_error(cells, size, len(used), bool(above or beside))
    check_counts(cells.place, concepts=size)
    header_row = max((number for number in cells.numbers if number < body.numbers[0]), default=False)
    context.record(
        layout="matrix", header=bool(above) and header_row, names=side is not None and str(side + 1)
    )
    order = _match_rows_to_columns(above, beside, cells, context) if above and beside else range(size)
    beside = [beside[row] for row in order] if beside else []
    fullest = max(
        above, beside, key=lambda labels: (bool(labels), not are_codes(labels), len("".join(labels)))
    )
    names = context.make_unique(fullest or numbered_names(size))
    rows = columns = names
    if not (above or beside):
        rows, columns = list(map(str, body.numbers)), list(map(str, range(left + 1, left + size + 1)))
    block = [body.rows[row][left : left + size] for row in order]
    return CognitiveMap(names, read_weights(block, rows, columns, range(size), cells.place, context))


def _split_matrix(cells: Cells, context: ImportContext) -> tuple[list[str], Cells, int | None]:
    """Return a matrix's header row (or []), its rows of weights, and its label column's index (or None)."""
    weights, options = WeightReader(context), context.options
    start = cells.header_candidates(options.header)[0] + 1 if options.header else 0
    top = next((at for at in range(start, len(cells)) if _has_weights(cells.rows[at], weights)), None)
    if top is None:
        raise no_map_error(cells)
    if options.header is None:
        header = cells.rows[top - 1] if top and filled_count(cells.rows[top - 1]) > 1 else []
    else:
        header = cells.rows[start - 1] if options.header else []
    body = cells.below(top - 1)
    first, *others = body.used_columns()
    if options.names is None:
        labels = [cell for cell in body.column(first) if not _ERROR_VALUE.fullmatch(cell)]
        side = None if weights.are_weights(labels) or not others else first
    else:
        side = cells.find_label_column(options.names) if options.names else None
    # A last row without weights is a remark, unless it labels a concept that causes nothing.
    end, most_labels = len(body), 0 if side is None else len(body.rows[0]) - side - 1
    while end > most_labels and not _has_weights(body.rows[end - 1], weights):
        end -= 1
    context.note(_("Text below the matrix was left out: {names}."), map(first_text, body.rows[end:]))
    body = Cells(body.place, body.rows[:end], body.numbers[:end])
    columns = [column for column in body.used_columns() if column != side]
    sample = [row[column] for row in body.rows[:_SAMPLE] for column in columns[:_SAMPLE]]
    if not columns or not weights.are_weights(sample):
        raise no_map_error(cells)
    # Labels that are numbers look like weights, but make one row or column too many for a square.
    extra_rows = len(body) - len(columns)
    headed = options.header is not None or filled_count(header) == len(columns)
    if not headed and extra_rows == 1 and are_codes([body.rows[0][column] for column in columns]):
        return body.rows[0], body.below(0), side
    if side is None and options.names is None and extra_rows == -1 and are_codes(body.column(first)):
        return header, body, first
    if side is None and _has_blanks(body) and not _has_zeros(body):
        body = _with_empty_rows(cells.numbers[top - 1] if header else None, body)
    return header, body, side


def _without_stray_columns(body: Cells, context: ImportContext) -> Cells:
    """Return just the square matrix, without any extra columns that an empty column separates from it."""
    used = body.used_columns()
    if not _has_zeros(body):
        return body
    gaps = [index for index in range(1, len(used)) if used[index] > used[index - 1] + 1]
    for start, end in pairwise((0, *gaps, len(used))) if gaps else ():
        run = slice(used[start], used[end - 1] + 1)
        rows = {number: row[run] for number, row in body.numbered() if any(row[run])}
        if len(rows) == end - start > len(used) / 2 and all(map(all, rows.values())):
            strays = (str(at + 1) for at in used[:start] + used[end:])
            context.note(_("Columns beside the matrix were left out: {names}."), strays)
            return body.with_rows(rows)
    if gaps:
        message = _(
            "An empty column divides the numbers, so some may be extra. Remove them, or label the matrix."
        )
        raise NotAMapError(body.place, message)
    return body


def _has_zeros(body: Cells) -> bool:
    """Return whether a matrix writes 0 for an absent link, as opposed to leaving the cell blank."""
    return sum(row.count("0") + row.count("0.0") for row in body.rows) > len(body)


def _has_weights(row: list[str], weights: WeightReader) -> bool:
    """Return whether at least half of a row's filled cells are weights, not counting a label at its start."""
    filled = [cell for cell in row if cell]
    return weights.are_weights(filled if weights.is_weight(filled[0]) else filled[1:] or filled)


def _match_rows_to_columns(
    above: list[str], beside: list[str], cells: Cells, context: ImportContext
) -> list[int]:
    """Return the index of the matrix row for each column, matching labels such as “C1” and “C1: Rain”.

    `above` holds the column labels and `beside` the row labels.
    """
    for short, full in ((above, beside), (beside, above)):
        number_of = {name_key(label): number for number, label in enumerate(short)}
        found = [
            next((number_of[part] for part in _outer_words(label) if part in number_of), -1) for label in full
        ]
        if sorted(found) == list(range(len(short))):
            return found if full is above else sorted(range(len(found)), key=found.__getitem__)
        # R numbers the rows and heads the columns V1, V2 and so on.
        if are_codes(short) and (short[0].isdecimal() or not are_codes(full)) and max(found) < 0:
            context.note(_("One side has only codes, so rows and columns were paired in order."))
            return list(range(len(short)))
    raise no_map_error(cells)


def _outer_words(label: str) -> list[str]:
    words = re.findall(r"\w+", label.casefold())
    return words[:1] + words[-1:]


def _with_empty_rows(header_number: int | None, body: Cells) -> Cells:
    """Put a sheet's empty rows back into a matrix that has blanks for zeros, if that makes it square.

    Such rows belong to concepts that cause nothing.
    """
    width = len(body.rows[0])
    numbers = range(body.numbers[0] if header_number is None else header_number + 1, body.numbers[-1] + 1)
    if len(numbers) != width:
        return body
    filled = dict(body.numbered())
    return body.with_rows({number: filled.get(number) or [""] * width for number in numbers})


def _has_blanks(body: Cells) -> bool:
    used = body.used_columns()
    return any(not row[column] for row in body.rows for column in used)


def _not_square_error(cells: Cells, rows: int, columns: int, labelled: bool) -> FileError:
    if labelled:
        message = _("The matrix has {rows} rows against {columns} columns. A map needs as many of each.")
    else:
        message = _(
            "There are no labels, and {rows} rows against {columns} columns. "
            "Make the matrix square, or label its rows and columns."
        )
    return NotAMapError(cells.place, message.format(rows=rows, columns=columns))
