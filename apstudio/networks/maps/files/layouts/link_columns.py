"""The columns of a list of links, and the weights that they give."""

from collections import Counter
from dataclasses import dataclass

from apstudio.formats.cells.grid import row_place
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps.files.findings import Findings, listed
from apstudio.networks.maps.files.layouts.cells import Cells, role_of
from apstudio.networks.maps.files.weights import Weights, are_signs, refusal

_UNTICKED = {"", "0", "0.0", "0,0", "false", "no", "ложь", "нет"}


@dataclass(frozen=True)
class ListLayout:
    header: list[str]
    body: Cells
    roles: dict[str, int]

    def cells(self, role: str) -> list[str]:
        return self.body.column(self.roles[role]) if role in self.roles else [""] * len(self.body)


def row_weights(layout: ListLayout, findings: Findings) -> list[float]:
    """For each row: from a column of weights, of signs or both, or from a tick under one of several terms."""
    reader, header, body, roles = Weights(findings), layout.header, layout.body, dict(layout.roles)
    taken = {roles.get(role) for role in ("cause", "effect", "weight", "sign", "expert", "notes")}
    spare = [column for column, cell in enumerate(header) if cell and column not in taken]
    for column in set(body.used_columns()) - taken - set(spare):
        if column > min(roles["cause"], roles["effect"]):
            number, row = next(each for each in zip(body.numbers, body.rows, strict=True) if each[1][column])
            message = _(
                "The cell “{cell}” has no header above it. "
                "Head its column, and put quotes round a number with a decimal comma."
            )
            raise file_error(body.place, message.format(cell=row[column][:60]), row_place(number))
    signed = [each for each in spare if _holds_signs(header[each], body.column(each), reader)]
    if len(signed) == 1 and "weight" in roles and "sign" not in roles:
        roles["sign"] = signed[0]
        spare.remove(signed[0])
        findings.note(_("The signs of the links were taken from {names}."), [header[signed[0]]])
    terms = [column for column in spare if reader.is_term(header[column])]
    if "weight" in roles or len(terms) < 2:
        terms = []
    if not terms and roles.keys().isdisjoint(("weight", "sign")):
        after = [column for column in spare if column > roles["cause"] and column != roles.get("id")]
        likely = [each for each in after if any(body.column(each)) and reader.mostly(body.column(each))]
        if len(likely) > 1:
            message = _("The weights may be in any of the columns {names}. Head one of them Weight.")
            raise file_error(body.place, message.format(names=listed(header[each] for each in likely)))
        if likely:
            roles["weight"] = likely[0]
    unused = (header[column] for column in spare if column not in terms and column != roles.get("weight"))
    findings.note(_("Columns were left out: {names}."), unused)
    if terms:
        weights = _ticked(layout, terms, reader)
    elif "weight" in roles:
        weights = _column(layout, roles["weight"], reader)
        rows = zip(body.numbers, body.rows, strict=True)
        blank = (
            row_place(number) for number, row in rows if row[roles["effect"]] and not row[roles["weight"]]
        )
        findings.note(_("Links without a weight were left out: {names}."), blank)
    else:
        weights = [float(bool(effect)) for effect in layout.cells("effect")]
        if "sign" not in roles:
            findings.note(_("There is no column of weights, so every link has the weight 1."))
    if "sign" in roles:
        signs = _column(layout, roles["sign"], reader)
        return [-abs(weight) if sign < 0 else weight for weight, sign in zip(weights, signs, strict=True)]
    return weights


def _holds_signs(header: str, cells: list[str], reader: Weights) -> bool:
    """A column of nothing but dashes is an empty one, unless it is headed Type or the like."""
    has_more_than_dashes = any(cell.strip("-–—") for cell in cells)
    return (
        are_signs(cells)
        and not reader.is_term(header)
        and (has_more_than_dashes or role_of(header) == "group")
    )


def _column(layout: ListLayout, column: int, reader: Weights) -> list[float]:
    cells = layout.body.column(column)
    weights = reader.of(set(cells))
    for number, row, cell in zip(layout.body.numbers, layout.body.rows, cells, strict=True):
        if cell not in weights:
            link = f"{number} ({row[layout.roles['cause']]} → {row[layout.roles['effect']]})"
            raise refusal(layout.body.place, link, layout.header[column], cell)
    return [weights[cell] for cell in cells]


def _ticked(layout: ListLayout, terms: list[int], reader: Weights) -> list[float]:
    headers = [layout.header[column].strip("+ ").upper() for column in terms]
    if twice := [header for header, times in Counter(headers).items() if times > 1]:
        message = _("More than one column is headed {names}. Give each term its sign, as in −H and +H.")
        raise file_error(layout.body.place, message.format(names=listed(twice)))
    answers = []
    for number, row in zip(layout.body.numbers, layout.body.rows, strict=True):
        ticks = [column for column in terms if row[column].casefold() not in _UNTICKED]
        if len(ticks) > 1:
            message = _("More than one term is marked: {names}. Keep one.")
            names = listed(layout.header[column] for column in ticks)
            raise file_error(layout.body.place, message.format(names=names), row_place(number))
        # Under a term without a sign, −1 marks a negative link.
        answers.append(
            (layout.header[ticks[0]], row[ticks[0]].startswith(("-", "−"))) if ticks else ("", False)
        )
    weights = reader.of({term for term, _negative in answers}, in_terms=True)
    return [-abs(weights[term]) if negative else weights[term] for term, negative in answers]
