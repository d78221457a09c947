"""Reading a map from a matrix that has the same labels along its top and its side."""

import re
from collections.abc import Sequence
from itertools import chain
from operator import itemgetter

import numpy as np

from apstudio.errors import FileError, did_you_mean
from apstudio.formats.cells.headers_and_totals import first_text
from apstudio.formats.cells.sheets import filled_count, row_place
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap, name_key
from apstudio.networks.maps.files.context import ImportContext, NotAMapError, check_counts
from apstudio.networks.maps.files.spreadsheets.cells import HEADER_DEPTH, Cells, is_summary, role_of
from apstudio.networks.maps.files.weights import WeightReader, is_numeric_cell, parse_floats, weight_error
from apstudio.networks.maps.links import Floats, Links

_LABEL_DEPTH = 4
_CODE = re.compile(r"[^\W\d]{0,7}_?0*(\d{1,5})")
_SLASH = re.compile(r"[\\/]")
_PUNCTUATION = re.compile(r"[\W_]")
_LOOKALIKES = str.maketrans("ёаекорсх", "eaekopcx")
_CROSSED_OUT = {"-", "–", "—", "−", "x", "х", "×", "*", "\\", "na", "n/a"}


def read_labelled_matrix(cells: Cells, context: ImportContext) -> CognitiveMap | None:
    """Read a matrix whose column labels are repeated as row labels, or return None if there is none."""
    if (corner := _find_corner(cells, context)) is None:
        return None
    top, side = corner
    header, body = cells.rows[top], cells.below(top)
    if side == 0 and _lacks_corner(header, body):
        header = ["", *header[:-1]]
    labels = set(map(name_key, body.column(side))) - {""}
    shared = [at for at, cell in enumerate(header) if at > side and name_key(cell) in labels][:HEADER_DEPTH]
    sample = [row[at] for row in body.rows[:HEADER_DEPTH] for at in shared]
    names = labels.union(map(name_key, filter(None, header)))
    if not WeightReader(context).are_weights(sample) and not names.isdisjoint(map(name_key, sample)):
        # Concept names in the cells that should hold weights show that this is a list and not a matrix.
        return None
    context.record(layout="matrix", header=cells.numbers[top], names=str(side + 1))
    cognitive_map = _read_by_labels(_spelled_as_rows(header, body.column(side)), body, side, context)
    if list(map(role_of, _SLASH.split(header[side]))) != ["effect", "cause"]:
        return cognitive_map
    context.note(_("The corner reads {names}, so the columns were taken as the causes."), [header[side]])
    return cognitive_map.transposed()


def read_stacked_matrices(cells: Cells, context: ImportContext) -> list[CognitiveMap]:
    """Read two or more labelled matrices with empty rows between them, naming each by its title."""
    if context.options.header is not None or len(blocks := cells.blocks()) < 2:
        return []
    corners = [_find_corner(block, context) if len(block) > 2 else None for block in blocks]
    whole = [
        _has_matching_labels(block, *corner) for block, corner in zip(blocks, corners, strict=True) if corner
    ]
    if len(whole) < 2 or not all(whole):
        return []
    check_counts(cells.place, maps=len(whole))
    maps, titles = [], list[str]()
    for block, corner in zip(blocks, corners, strict=True):
        if corner is None:
            titles += (first_text(row) for row in block.rows)
        elif cognitive_map := read_labelled_matrix(block, context):
            top, side = corner
            titles += (first_text(row) for row in block.rows[:top])
            maps.append(cognitive_map.replace(name=titles.pop() if titles else block.rows[top][side]))
    context.note(_("Rows that are no concepts were left out: {names}."), titles)
    return maps


def _has_matching_labels(block: Cells, top: int, side: int) -> bool:
    """Return whether the column labels in row `top` are the same set as the row labels in column `side`."""
    across, down = (
        {_loose_key(label) for label in labels if label and not is_summary(label)}
        for labels in (block.rows[top][side + 1 :], block.below(top).column(side))
    )
    return across == down


def _loose_key(label: str) -> str:
    """Return a key that matches labels despite look-alike letters and punctuation, which R scripts alter."""
    key = name_key(label)
    return _PUNCTUATION.sub("", key).translate(_LOOKALIKES) if key[:1].isalpha() else key


def _spelled_as_rows(header: list[str], labels: list[str]) -> list[str]:
    in_header, in_rows = set(map(name_key, header)), set(map(name_key, labels))
    unmatched = {_loose_key(label): label for label in labels if name_key(label) not in in_header}
    return [cell if name_key(cell) in in_rows else unmatched.pop(_loose_key(cell), cell) for cell in header]


def _find_corner(cells: Cells, context: ImportContext) -> tuple[int, int] | None:
    """Locate a labelled matrix: return (header row, label column) as indexes, or None if there is no matrix.

    The pair that has the most labels in common is chosen.
    """
    weights, names, counts = WeightReader(context), context.options.names, {}
    if names is False:
        return None
    for side in [cells.find_label_column(names)] if names else cells.used_columns()[:_LABEL_DEPTH]:
        last_seen = {_loose_key(cell): index for index, cell in enumerate(cells.column(side)) if cell}
        for top in cells.header_candidates(context.options.header):
            row = cells.rows[top]
            labels = [cell for cell in row[side + 1 :] if cell]
            shared = [cell for cell in dict.fromkeys(labels) if last_seen.get(_loose_key(cell), 0) > top]
            if len(shared) == 1 and any(filled_count(each) >= filled_count(row) for each in cells.rows[:top]):
                # One label that is repeated in the middle of a table is a coincidence, not a matrix.
                continue
            if shared and _is_header_row(labels, shared, row[: side + 1], len(cells) - top - 1, weights):
                counts[top, side] = len(shared) + _lacks_corner(row, cells.below(top))
    if not counts:
        return None
    top, side = max(counts, key=counts.__getitem__)
    # A template may number its rows and columns outside the names. If it is only partly filled in, the
    # numbers match better than the names, but the names are the labels.
    if counts.get((top + 1, side + 1), 0) > 1 and are_codes(list(filter(None, cells.rows[top][side + 2 :]))):
        return top + 1, side + 1
    return top, side


def _is_header_row(
    labels: list[str], shared: list[str], before: list[str], rows: int, weights: WeightReader
) -> bool:
    """Return whether the cells `labels` of a row look like the column labels of a matrix.

    `shared` are the labels that also appear as row labels, `before` are the row's cells to the left of the
    labels, and `rows` is the number of rows below it.
    """
    if not all(map(weights.is_weight, shared)):
        return len(shared) > 2 or (
            2 * len(shared) >= min(len(labels), rows)
            and not any(map(is_numeric_cell, set(labels) - set(shared)))
        )
    concepts = [label for label in labels if role_of(label) != "name" and not is_summary(label)]
    if len(shared) < min(len(concepts), rows) or len(set(labels)) < len(labels):
        return False
    if any(map(is_numeric_cell, before[:-1])) or len(shared) < min(2, rows):
        return False
    if not (corner := before[-1]):
        return len(shared) > 1 and all(label.isdecimal() or label.isalpha() for label in shared)
    # A plain array of numbers has no empty top-left cell.
    is_filler = corner == "0" and filled_count(before) == 1
    return not is_numeric_cell(corner) or (is_filler and rows > 2 and are_codes(labels))


def _lacks_corner(header: list[str], body: Cells) -> bool:
    """Return whether a matrix's header row starts one cell early, above the row labels, as R writes it."""
    if header[-1] or not header[0]:
        return False
    return name_key(header[0]) in map(name_key, body.column(0)) and filled_count(header) == len(body)


def _read_by_labels(header: list[str], body: Cells, side: int, context: ImportContext) -> CognitiveMap:
    rows = _concept_rows(header, body, side, context)
    name_column = _column_of_names(rows, side, WeightReader(context))
    columns = _concept_columns(header, rows, side, name_column, context)
    causes, effects = rows.column(side), [header[column] for column in columns]
    check_counts(body.place, concepts=max(len(causes), len(effects)))
    if list(map(name_key, causes)) == list(map(name_key, effects)):
        causes = effects = context.make_unique(effects)
    else:
        _check_labels(rows, causes, effects, context)
    effect_keys = set(map(name_key, effects))
    names = effects + [name for name in causes if name_key(name) not in effect_keys]
    number_of = {name_key(name): number for number, name in enumerate(names)}
    row_numbers = np.array([number_of[name_key(name)] for name in causes], int)
    pick = itemgetter(*columns, side)
    block = [list(pick(row)[:-1]) for row in rows.rows]
    matrix = read_weights(block, causes, effects, row_numbers.tolist(), body.place, context)
    down, across = np.nonzero(matrix)
    if name_column is not None:
        in_full = dict(zip(row_numbers.tolist(), rows.column(name_column), strict=True))
        names = context.make_unique([in_full.get(number, code) for number, code in enumerate(names)])
    return CognitiveMap(names, Links.from_unsorted(row_numbers[down], across, matrix[down, across]))


def _column_of_names(rows: Cells, side: int, weights: WeightReader) -> int | None:
    """If the row labels in column `side` are codes such as C1, return the adjacent column of full names."""
    if len(rows) > 1 and all(_CODE.fullmatch(name_key(label)) for label in rows.column(side)):
        for column in (side + 1, side - 1)[: 1 + (side > 0)]:
            cells = rows.column(column)
            if len(set(cells)) == len(cells) and not any(map(weights.is_weight, cells)):
                return column
    return None


def _concept_rows(header: list[str], body: Cells, side: int, context: ImportContext) -> Cells:
    weights, known = WeightReader(context), {name_key(cell) for cell in header[side + 1 :] if cell}
    rows: dict[int, list[str]] = {}
    left_out: list[str] = []
    seen: set[str] = set()
    for number, row in body.numbered():
        label, values = row[side], row[side + 1 :]
        is_spare = len(rows) >= len(known) and name_key(label) in seen
        if is_spare and filled_count(values) == 1 and not weights.are_weights(values):
            left_out.append(f"{label} {first_text(values)}")
            continue
        seen.add(name_key(label))
        if name_key(label) not in known:
            # Rows that are set apart below a complete matrix are a legend or a remark.
            apart = len(rows) >= len(known) and number - next(reversed(rows)) > 1 + len(left_out)
            is_total = is_summary(label or first_text(row))
            if apart or is_total or not any(values) or not weights.are_weights(values):
                left_out.append(first_text(row))
                continue
            if not label:
                if len(rows) < len(known):
                    message = _("These weights have no label before them. Name their concept.")
                    raise file_error(body.place, message, row_place(number))
                left_out.append(row_place(number))
                continue
        rows[number] = row
    context.note(_("Rows that are no concepts were left out: {names}."), left_out)
    return body.with_rows(rows)


def _concept_columns(
    header: list[str], rows: Cells, side: int, name_column: int | None, context: ImportContext
) -> list[int]:
    known = {name_key(label) for label in rows.column(side)}
    columns, left_out = [], []
    for column, label in enumerate(header):
        if column > side and name_key(label) in known:
            columns.append(column)
        elif column in (side, name_column) or not (label or any(rows.column(column))):
            continue
        elif column < side or not _is_concept_column(label, rows.column(column), WeightReader(context)):
            left_out.append(label or first_text(rows.column(column)))
        elif label:
            columns.append(column)
        else:
            number, cell = rows.first_filled(column)
            message = _(
                "The cell “{cell}” has no concept above it. "
                "Name its column, and put quotes round a number with a decimal comma."
            )
            raise file_error(rows.place, message.format(cell=cell[:60]), row_place(number))
    context.note(_("Columns that are no concepts were left out: {names}."), left_out)
    if not columns:
        raise no_map_error(rows)
    return columns


def _is_concept_column(label: str, cells: list[str], weights: WeightReader) -> bool:
    """Return whether a matrix column that has no matching row is a concept, and not totals or remarks."""
    if is_summary(label) or role_of(label) in ("notes", "group", "id"):
        return False
    words = [cell for cell in cells if cell.isalpha() and not weights.is_term(cell)]
    return weights.are_weights(cells) and 2 * len(words) <= filled_count(cells)


def _check_labels(rows: Cells, causes: list[str], effects: list[str], context: ImportContext) -> None:
    for labels in (effects, causes):
        seen: set[str] = set()
        for label in labels:
            if name_key(label) in seen:
                message = _("Two rows or two columns are labelled “{name}”. Rename one, or remove it.")
                raise file_error(rows.place, message.format(name=label[:60]))
            seen.add(name_key(label))
    cause_keys, effect_keys = set(map(name_key, causes)), set(map(name_key, effects))
    only_causes = [name for name in causes if name_key(name) not in effect_keys]
    only_effects = [name for name in effects if name_key(name) not in cause_keys]
    for name in only_causes[:HEADER_DEPTH] if only_effects else ():
        # Rows and columns may list different concepts, but two labels that nearly match are a typo.
        if (hint := did_you_mean(name, only_effects)) or len(causes) == len(effects):
            message = _("The row “{name}” has no column of that name. Spell the two alike.")
            hint = hint or " " + _("The column “{name}” has no row.").format(name=only_effects[0][:60])
            number = rows.numbers[causes.index(name)]
            raise file_error(rows.place, message.format(name=name[:60]) + hint, row_place(number))
    context.note(_("These concepts have no row, so they cause nothing: {names}."), only_effects)
    context.note(_("These concepts have no column, so nothing causes them: {names}."), only_causes)


def read_weights(
    block: list[list[str]],
    rows: Sequence[str],
    columns: Sequence[str],
    own_columns: Sequence[int],
    place: str,
    context: ImportContext,
) -> Floats:
    """Parse the cells in `block` as a weight matrix. A diagonal of only marks like “x” is erased in place.

    `own_columns[i]` is the index of the column for the same concept as row `i`.
    """
    diagonal = [
        (row, column) for row, column in zip(block, own_columns, strict=True) if column < len(columns)
    ]
    if len(diagonal) > 1 and all(row[column].casefold() in _CROSSED_OUT for row, column in diagonal):
        context.note(_("The diagonal is crossed out, so no concept acts on itself."))
        for row, column in diagonal:
            row[column] = ""
    if (flat := parse_floats(block)) is not None:
        return flat.reshape(len(rows), len(columns))
    weights = WeightReader(context).read_all(set(chain.from_iterable(block)))
    try:
        flat = np.fromiter(map(weights.__getitem__, chain.from_iterable(block)), float)
    except KeyError as missing:
        cell = missing.args[0]
        down = next(index for index, row in enumerate(block) if cell in row)
        raise weight_error(place, rows[down], columns[block[down].index(cell)], cell) from None
    return flat.reshape(len(rows), len(columns))


def are_codes(labels: Sequence[str]) -> bool:
    """Return whether the labels are consecutive codes, such as 1, 2, 3 or C0, C1, C2."""
    numbers = [int(code[1]) if (code := _CODE.fullmatch(name_key(label))) else -1 for label in labels]
    return len(labels) > 1 and numbers in (list(range(len(labels))), list(range(1, len(labels) + 1)))


def no_map_error(cells: Cells) -> FileError:
    message = _(
        "No map was found. It needs a matrix with the same concepts along its top and its side, "
        "or a list of links headed Source, Target and Weight."
    )
    return NotAMapError(cells.place, message)
