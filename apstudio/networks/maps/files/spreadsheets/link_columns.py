"""Finds a list of links in a sheet, and decides which columns hold the causes, effects, weights and signs."""

import re
from dataclasses import dataclass, replace

from apstudio.formats.cells.options import AmbiguityError
from apstudio.formats.cells.sheets import filled_count, row_place
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import name_key
from apstudio.networks.maps.files.context import ImportContext, format_names
from apstudio.networks.maps.files.spreadsheets.cells import Cells, normalize_header, role_of
from apstudio.networks.maps.files.weights import (
    SEVERAL_NUMBERS,
    SIGN_LETTERS,
    YES_NO,
    WeightReader,
    are_signs,
    parse_float,
)

ARROW = re.compile(r"(.{1,200}?) ?(?:-{1,2}>|→|=>) ?(.{1,200}?)(?: ?\(([+\-−])\))?")

_ROLE_OPTIONS = {"cause": "source", "effect": "target", "weight": "weight", "sign": "sign"}
_ID_HEADER = re.compile(r"(.*[\W_]|edge|link|row)?(id|index)|[№#n]|unnamed.*")
_WEIGHT_HEADER = re.compile(r"weight|value|strength|influence|impact|effect|coef|вес|сила|значени|влияни")
_SIGN_HEADER = re.compile(
    r"sign\b|polar|negative|positive|inhibit|type|kind|relation|interaction|effect|influence|direction|label"
    r"|colou?r|цвет"
    r"|знак|полярн|тип|вид|связ|характер|влияни|направлен"
)
# These headers name the causes only beside another column of concepts. Followed by and Used by do not.
_CAUSE_HEADER = re.compile(
    r"(influenced|affected|caused|driven|determined|impacted|regulated|controlled|preceded|triggered|produced"
    r"|activated|inhibited|increased|decreased|reduced|explained|predicted)by"
    r"|dependson|dueto|resultsfrom|independent.*|parents?|inputs?|start|antecedent"
    r"|зависитот|подвлиянием|обусловлен.?|начало"
)
_NO_SIGNS = {"", "-", "–", "—", "directed", "undirected", "mutual"}


@dataclass(frozen=True)
class LinkTable:
    """A list of links in a sheet. `roles` gives the column for "cause", "effect", "weight" and so on."""

    header: list[str]
    """The cells of the header row, or the columns' numbers as text if the list has no header."""
    body: Cells
    roles: dict[str, int]
    header_row: int = 0

    def column(self, role: str) -> list[str]:
        return self.body.column(self.roles[role]) if role in self.roles else [""] * len(self.body)

    def unassigned(self) -> list[int]:
        """Return the columns that have a header but hold no cause, effect, weight or other known role."""
        return [at for at, cell in enumerate(self.header) if cell and at not in self.roles.values()]

    def label(self, column: int) -> str:
        """Return the column's header, or its number if the header is empty or repeated."""
        name = self.header[column]
        return name if name and self.header.count(name) == 1 else str(column + 1)


def find_headed_list(cells: Cells, context: ImportContext) -> LinkTable | None:
    """Return the list of links under a header such as From and To, or None if there is no such header."""
    options, weights = context.options, WeightReader(context)
    for top in cells.header_candidates(options.header):
        header, body = cells.rows[top], cells.below(top)
        roles: dict[str, int] = {}
        for at, role in enumerate(map(role_of, header[:100])):
            # If From and To name the two concepts, a column headed Effect may hold the links' signs.
            if role in ("cause", "effect", "weight", "sign", "expert", "notes") and (
                role not in roles or (role == "effect" and weights.are_weights(body.column(roles[role])))
            ):
                roles[role] = at
        keys = list(map(name_key, header))
        for role, chosen in (("cause", options.source), ("effect", options.target)):
            if chosen and name_key(chosen) in keys and not chosen.isdecimal():
                roles.setdefault(role, keys.index(name_key(chosen)))
        if "cause" in roles and "effect" in roles:
            ends = roles["cause"], roles["effect"]
            # A matrix may have concepts called Source and Target.
            beside = {name_key(row[at]) for row in body.rows for at in range(min(ends))}
            if not all(keys[end] in beside for end in ends):
                return LinkTable(header, body.unmerged(), roles, cells.numbers[top])
    return None


def find_headerless_list(cells: Cells, context: ImportContext, required: bool) -> LinkTable | None:
    """Read cells with no From and To header as links, with the columns cause, effect and perhaps weight.

    Return None if the cells look more like a matrix or a data table, unless a list of links is `required`.
    """
    weights, has_header = WeightReader(context), context.options.header
    starts = cells.header_candidates(has_header or None)
    top = next((index for index in starts if filled_count(cells.rows[index]) > 1), 0)
    body = _split_at_arrows(cells.below(top - 1).unmerged())
    used = body.used_columns()
    if len(used) == 4 and _has_row_numbers(body, used, weights):
        del used[0]
    if len(used) < 2 or (len(used) > 4 and not required):
        return None
    if (
        len(used) > 2
        and not weights.are_weights(body.column(used[2]))
        and weights.are_weights(body.column(used[1]))
    ):
        used[1:3] = used[2], used[1]
    roles = dict(zip(("cause", "effect", "weight")[: 3 if len(used) == 3 else 2], used, strict=False))
    first = [spell_out_signs(body.column(at))[0] if at in used[2:] else body.rows[0][at] for at in used]
    first_recurs = any(row[at] in first[:2] for row in body.rows[1:] for at in used[:2])
    in_doubt = False
    if has_header is None:
        has_header = all(first) and not first_recurs and not any(map(weights.is_weight, first[2:]))
        in_doubt = has_header and len(used) == 2 and not any(map(role_of, first))
        has_header &= len(body) > 1
    if has_header:
        if _is_effect_first(*first[:2]):
            roles |= {"cause": used[1], "effect": used[0]}
            first[:2] = first[1], first[0]
        table = LinkTable(body.rows[0], body.below(0), roles, body.numbers[0])
    else:
        table = LinkTable([str(at + 1) if at in used else "" for at in range(len(body.rows[0]))], body, roles)
    if not (required or _looks_like_links(table, weights)):
        return None
    if in_doubt and has_header:
        context.record(layout="links")
        message = _("{names} may be a header or the first link.").format(names=format_names(first))
        raise AmbiguityError(cells.place, message, "header", [table.header_row, False])
    if has_header and not required:
        context.note(_("These columns were read as cause, effect and weight: {names}."), first)
    return table


def _is_effect_first(first: str, second: str) -> bool:
    """Return whether the headers of two columns of concepts show that the effects are in the first."""
    if role_of(second) == "cause" or _CAUSE_HEADER.fullmatch(normalize_header(second)):
        return role_of(first) != "cause"
    return role_of(first) == "effect" and role_of(second) not in ("effect", "end")


def _has_row_numbers(body: Cells, used: list[int], weights: WeightReader) -> bool:
    """Return whether the columns `used` start with the row numbers of R or pandas, and then two of names."""
    corner, *numbers = body.column(used[0])
    names = (cell for at in used[1:3] for cell in body.column(at)[1:])
    return not corner and all(map(str.isdecimal, numbers)) and not any(map(weights.is_weight, names))


def _split_at_arrows(body: Cells) -> Cells:
    """Split a first column of cells like `Rain -> Crops` in two."""
    rows = []
    for row in body.rows:
        if not (link := ARROW.fullmatch(row[0])):
            return body
        rows.append([link[1], link[2], *(row[1:] or [link[3] or ""])])
    return replace(body, rows=rows)


def normalize_id(name: str) -> str:
    """Return “1” for “1.0”, which is how NumPy and pandas write a concept's number."""
    number = parse_float(name) if "." in name else None
    return str(int(number)) if number is not None and number.is_integer() else name


def _looks_like_links(table: LinkTable, weights: WeightReader) -> bool:
    causes, effects, strengths = map(table.column, ("cause", "effect", "weight"))
    others = [strengths, *map(table.body.column, table.unassigned())]
    if (
        not causes
        or not all(causes)
        or not all(weights.are_weights(spell_out_signs(each)) for each in others)
    ):
        return False
    # A table of observations repeats its rows, but a list gives each link once.
    if len(set(zip(causes, effects, strict=True))) * 2 < len(causes):
        return False
    ends = set(map(normalize_id, causes + effects))
    if not all(map(str.isdecimal, ends)):
        # Any table of two texts and a number has this shape, but only in a list of links do the two columns
        # share names.
        chained = not set(map(name_key, causes)).isdisjoint(map(name_key, effects))
        has_names = not weights.are_weights(effects) and not weights.are_weights(causes)
        return (chained or ("weight" in table.roles and not table.header_row)) and has_names
    if len(others) > 1 or ends <= {"0", "1"} or (table.header_row and set(causes).isdisjoint(effects)):
        return False
    if not all(strengths) if "weight" in table.roles else table.header_row:
        return False
    columns = [table.body.column(at) for at in table.roles.values()]
    if len(causes) != len(columns):
        return True
    if any(normalize_id(column[index]) == "0" for index, column in enumerate(columns)):
        return False
    if all(cell.lstrip("+-−").isdecimal() for column in columns for cell in column):
        message = _("These numbers may be a matrix or a list of links.")
        raise AmbiguityError(table.body.place, message, "layout", ["matrix", "links"])
    return True


def apply_column_options(table: LinkTable, context: ImportContext) -> LinkTable:
    """Replace the guessed columns of cause, effect, weight and sign with any that the user chose."""
    roles = dict(table.roles)
    context.record(layout="links", header=table.header_row or False)
    for option in _ROLE_OPTIONS.values():
        context.choices.setdefault(option, list(map(table.label, table.body.used_columns())))
    for role, option in _ROLE_OPTIONS.items():
        if (chosen := getattr(context.options, option)) is False and role in ("weight", "sign"):
            roles.pop(role, None)
        elif chosen:
            column = table.body.find_column(table.header, chosen)
            roles = {other: at for other, at in roles.items() if at != column} | {role: column}
    for role, other in (("cause", "effect"), ("effect", "cause")):
        # Choosing the guessed target as the source swaps the two.
        roles.setdefault(role, table.roles[other])
    if len({roles["cause"], roles["effect"], roles.get("weight", -1), roles.get("sign", -2)}) < 4 or (
        context.options.source and context.options.source == context.options.target
    ):
        raise file_error(table.body.place, _("One column cannot have two roles. Choose another."))
    context.record(source=table.label(roles["cause"]), target=table.label(roles["effect"]))
    return replace(table, roles=roles)


def assign_weight_columns(table: LinkTable, context: ImportContext) -> LinkTable:
    """Return the table with its columns of weights and signs chosen. Raise `AmbiguityError` if in doubt."""
    options, reader, header, body = context.options, WeightReader(context), table.header, table.body
    roles = dict(table.roles)
    if any(notes := table.column("notes")) and all(map(reader.is_weight, notes)):
        del roles["notes"]
    cells = {at: column for at in replace(table, roles=roles).unassigned() if any(column := body.column(at))}
    signs = [at for at, column in cells.items() if _holds_signs(header[at], column)]
    if len(signs) == 1 and "sign" not in roles and options.sign is None:
        roles["sign"] = signs[0]
        del cells[signs[0]]
        context.note(_("The signs of the links were taken from {names}."), [header[signs[0]]])
    numeric = [at for at, column in cells.items() if _holds_weights(header[at], column, reader)]
    if options.weight is None:
        rivals = numeric
        if "weight" in roles:
            # Gephi and others fill Weight with ones when the real weights are in another column.
            is_filler = set(map(normalize_id, table.column("weight"))) <= {"", "1"}
            rivals = [roles["weight"]] + [
                at
                for at in numeric
                if _WEIGHT_HEADER.search(header[at].casefold()) or (is_filler and set(cells[at]) != {"1"})
            ]
        if len(rivals) > 1:
            message = _("The weights may be in any of the columns {names}.")
            raise _column_error(table, message, "weight", rivals)
        if rivals and "weight" not in roles:
            if "sign" in roles and not _WEIGHT_HEADER.search(header[rivals[0]].casefold()):
                raise _column_error(table, _("The column {names} may hold the weights."), "weight", rivals)
            roles["weight"] = rivals[0]
            del cells[rivals[0]]
            context.note(_("The weights of the links were taken from {names}."), [header[rivals[0]]])
    table = replace(table, roles=roles)
    is_signed = "sign" in roles or _has_negatives(table.column("weight"), reader)
    if options.sign is None and options.weight is not False and not is_signed:
        doubtful = [
            at
            for at, column in cells.items()
            if at in signs
            or (at in numeric and _has_negatives(column, reader))
            or _could_hold_signs(header[at], column, "weight" in roles)
        ]
        if doubtful:
            raise _column_error(table, _("The signs of the links may be in {names}."), "sign", doubtful)
    context.record(**{role: role in roles and table.label(roles[role]) for role in ("weight", "sign")})
    return table


def _column_error(table: LinkTable, message: str, option: str, columns: list[int]) -> AmbiguityError:
    labels = list(map(table.label, columns))
    values = [*labels, False] if option == "sign" or len(labels) == 1 else labels
    return AmbiguityError(table.body.place, message.format(names=format_names(labels)), option, values)


def _holds_signs(header: str, cells: list[str]) -> bool:
    """Return whether a column holds the signs of links, such as + and −.

    A column of dashes alone may be just blanks, so it counts only under a header such as Type.
    """
    has_more_than_dashes = any(cell.strip("-–—") for cell in cells)
    return are_signs(spell_out_signs(cells)) and (has_more_than_dashes or role_of(header) == "group")


def spell_out_signs(cells: list[str]) -> list[str]:
    """Replace S (same) and O (opposite), as causal loop diagrams write signs, with + and -.

    A column that holds anything else is left as it is, since an O there is more likely a typo for 0.
    """
    signs = SIGN_LETTERS | {"": ""}
    return [signs[cell.lower()] for cell in cells] if set(map(str.lower, cells)) <= set(signs) else cells


def _holds_weights(header: str, cells: list[str], reader: WeightReader) -> bool:
    is_index = len(cells) > 2 and cells in ([str(n + start) for n in range(len(cells))] for start in (0, 1))
    is_flag = all(cell.casefold() in YES_NO for cell in cells if cell)
    if not _WEIGHT_HEADER.search(folded := header.casefold()) and (
        is_index or is_flag or _ID_HEADER.fullmatch(folded) or _NO_SIGNS.issuperset(cells)
    ):
        return False
    return reader.are_weights(cells) or any(map(SEVERAL_NUMBERS.fullmatch, cells[:20]))


def _has_negatives(cells: list[str], reader: WeightReader) -> bool:
    return any(map(reader.is_negative, set(cells)))


def _could_hold_signs(header: str, cells: list[str], has_weights: bool) -> bool:
    """Return whether a column may give the links' signs in words that are not recognised, like “hinders”."""
    kinds = {cell.casefold() for cell in cells} - _NO_SIGNS
    if any(are_signs([kind]) for kind in kinds):
        return True
    if _SIGN_HEADER.search(header.casefold()):
        return 2 <= len(kinds) <= 4 or (len(kinds) == 1 and not all(cells))
    return len(kinds) == 2 and not has_weights and not _ID_HEADER.fullmatch(header.casefold())


def check_headers(table: LinkTable) -> None:
    """Raise `FileError` for a filled column with no header, as an unquoted decimal comma produces."""
    body, start = table.body, min(table.roles["cause"], table.roles["effect"])
    for at in body.used_columns():
        if at > start and not table.header[at] and at not in table.roles.values():
            number, cell = body.first_filled(at)
            message = _(
                "The cell “{cell}” has no header above it. "
                "Head its column, and put quotes round a number with a decimal comma."
            )
            raise file_error(body.place, message.format(cell=cell[:60]), row_place(number))
