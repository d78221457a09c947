"""A matrix that only its shape gives away: labelled on one side or none, or with codes on one side."""

from apstudio.errors import FileError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.cells import Cells, filled_count
from apstudio.networks.maps.files.findings import Findings, NotAMapError, check_counts
from apstudio.networks.maps.files.matrix import are_codes, no_map, weights_of
from apstudio.networks.maps.files.weights import Weights
from apstudio.networks.maps.names import name_key

_SAMPLE = 14


def numbered_names(count: int) -> list[str]:
    return [f"C{number}" for number in range(1, count + 1)]


def plain_matrix(cells: Cells, findings: Findings) -> CognitiveMap:
    header, body, side = _framed(cells, findings)
    size, above = len(body), [cell for cell in header if cell]
    beside = [] if side is None else body.column(side)
    used = [column for column in body.used_columns() if column != side]
    if beside and len(above) == size + 1:
        del above[0]
    if above and len(above) != size:
        if beside or len(above) >= len(used):
            raise no_map(cells)
        above = []
    # Empty cells are zeros, so whole columns may be empty.
    width = len(body.rows[0])
    if side is not None:
        left = side + 1
    else:
        left = header.index(above[0]) if above else 0 if width == size else used[0]
    fills_square = bool(above) or len(used) == size or width == left + size
    if not (fills_square and left <= used[0] and used[-1] < left + size <= width):
        raise _not_square(cells, size, len(used), bool(above or beside))
    check_counts(cells.place, concepts=size)
    names = findings.distinct(_one_set_of_names(above, beside, cells, findings) or numbered_names(size))
    rows = columns = names
    if not (above or beside):
        rows, columns = list(map(str, body.numbers)), list(map(str, range(left + 1, left + size + 1)))
    block = [row[left : left + size] for row in body.rows]
    return CognitiveMap(names, weights_of(block, rows, columns, range(size), cells.place, findings))


def _framed(cells: Cells, findings: Findings) -> tuple[list[str], Cells, int | None]:
    """The row that may be a header, the rows of weights, and their column of labels."""
    weights = Weights(findings)
    top = next((index for index, row in enumerate(cells.rows) if _has_weights(row, weights)), None)
    if top is None:
        raise no_map(cells)
    header = cells.rows[top - 1] if top and filled_count(cells.rows[top - 1]) > 1 else []
    body = cells.below(top - 1)
    first, *others = body.used_columns()
    side = None if weights.mostly(body.column(first)) or not others else first
    # A last row without weights is a remark, unless it labels a concept that causes nothing.
    end, most_labels = len(body), 0 if side is None else len(body.rows[0]) - side - 1
    while end > most_labels and not _has_weights(body.rows[end - 1], weights):
        end -= 1
    findings.note(
        _("Text below the matrix was left out: {names}."),
        (next(filter(None, row)) for row in body.rows[end:]),
    )
    body = Cells(body.place, body.rows[:end], body.numbers[:end])
    columns = [column for column in body.used_columns() if column != side]
    if not columns or not weights.mostly(
        [row[column] for row in body.rows[:_SAMPLE] for column in columns[:_SAMPLE]]
    ):
        raise no_map(cells)
    if len(body) == len(columns) + 1 and are_codes([body.rows[0][column] for column in columns]):
        return body.rows[0], body.below(0), side
    if side is None and len(body) + 1 == len(columns) and are_codes(body.column(first)):
        return header, body, first
    return header, body, side


def _has_weights(row: list[str], weights: Weights) -> bool:
    """Its first cell may be a label."""
    filled = [cell for cell in row if cell]
    return weights.mostly(filled if weights.is_weight(filled[0]) else filled[1:] or filled)


def _one_set_of_names(above: list[str], beside: list[str], cells: Cells, findings: Findings) -> list[str]:
    if not (above and beside):
        return above or beside
    short, full = sorted((above, beside), key=lambda labels: (not are_codes(labels), len("".join(labels))))
    pairs = zip(map(name_key, short), map(name_key, full), strict=True)
    if not are_codes(short) and not all(name.startswith(code) or f"({code})" in name for code, name in pairs):
        raise no_map(cells)
    findings.note(_("One side has only codes or short names, so rows and columns were paired in order."))
    return full


def _not_square(cells: Cells, rows: int, columns: int, labelled: bool) -> FileError:
    if labelled:
        message = _("The matrix has {rows} rows against {columns} columns. A map needs as many of each.")
    else:
        message = _(
            "There are no labels, and {rows} rows against {columns} columns. "
            "Make the matrix square, or label its rows and columns."
        )
    return NotAMapError(cells.place, message.format(rows=rows, columns=columns))
