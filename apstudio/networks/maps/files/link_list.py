"""A map as a list of links, a row each, or as a survey with a column for each link."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from apstudio.formats.files import file_error
from apstudio.formats.grid import row_place
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.cells import HEADER_DEPTH, Cells, filled_count, is_summary, role_of
from apstudio.networks.maps.files.findings import Findings, check_counts, listed
from apstudio.networks.maps.files.weights import Weights, are_signs, plain_number, refusal
from apstudio.networks.maps.names import name_key

_ARROW = re.compile(r"(.{1,200}?) ?(?:-{1,2}>|→|=>) ?(.{1,200}?)(?: ?\(([+\-−])\))?")
_UNDIRECTED = {"Undirected", "undirected", "Mutual", "mutual"}
_UNTICKED = {"", "0", "0.0", "0,0", "false", "no", "ложь", "нет"}


class Said(NamedTuple):
    """One link, as one row gives it. Without an effect it only names a concept."""

    place: str
    cause: str
    effect: str
    weight: float
    note: str = ""


@dataclass(frozen=True)
class _Layout:
    header: list[str]
    body: Cells
    roles: dict[str, int]

    def cells(self, role: str) -> list[str]:
        return self.body.column(self.roles[role]) if role in self.roles else [""] * len(self.body)


def headed_links(cells: Cells, findings: Findings) -> list[CognitiveMap]:
    """One map, or one for each expert. None of them unless a header names the causes and the effects."""
    for top, roles in cells.headers():
        if "cause" in roles and "effect" in roles:
            header, body = cells.rows[top], cells.below(top)
            ends = roles["cause"], roles["effect"]
            # A matrix may have concepts called Source and Target.
            beside = {name_key(row[column]) for row in body.rows for column in range(min(ends))}
            if not all(name_key(header[end]) in beside for end in ends):
                layout = _Layout(header, body, roles)
                return _expert_a_column(layout, findings) or _listed(layout, findings)
    return []


def _expert_a_column(layout: _Layout, findings: Findings) -> list[CognitiveMap]:
    """Weights under Expert 1, Expert 2 and so on. An empty cell is a link that the expert did not draw."""
    header, roles = layout.header, layout.roles
    experts = [at for at, cell in enumerate(header) if role_of(cell.rstrip("0123456789")) == "expert"]
    if len(experts) < 2 or "weight" in roles:
        return []
    check_counts(layout.body.place, maps=len(experts))
    shared = [at for at in range(len(header)) if at not in experts]
    common = {role: shared.index(at) for role, at in roles.items() if at in shared}
    maps = []
    for expert in experts:
        rows = [[*(row[at] for at in shared), row[expert] or "0"] for row in layout.body.rows]
        own = _Layout(
            [header[at] for at in (*shared, expert)],
            Cells(layout.body.place, rows, layout.body.numbers),
            common | {"weight": len(shared)},
        )
        maps += [chart.replace(name=header[expert]) for chart in _listed(own, findings)]
    return maps


def bare_links(cells: Cells, findings: Findings) -> list[CognitiveMap]:
    """Cause, effect and perhaps weight, under no header or an unknown one."""
    weights = Weights(findings)
    top = next((index for index, row in enumerate(cells.rows) if filled_count(row) > 1), 0)
    body = _split_at_arrows(cells.below(top - 1))
    if len(used := body.used_columns()) not in (2, 3):
        return []
    roles = dict(zip(("cause", "effect", "weight"), used, strict=False))
    if len(used) == 3 and not weights.mostly(body.column(used[2])) and weights.mostly(body.column(used[1])):
        roles = dict(zip(("cause", "weight", "effect"), used, strict=True))
        used = [roles[role] for role in ("cause", "effect", "weight")]
    header = [str(column + 1) if column in used else "" for column in range(len(body.rows[0]))]
    first = [body.rows[0][column] for column in used]
    first_recurs = any(row[column] in first[:2] for row in body.rows[1:] for column in used[:2])
    has_header = len(used) == 3 and all(first) and not first_recurs and not weights.mostly(first[2:])
    if has_header:
        header, body = body.rows[0], body.below(0)
    layout = _Layout(header, body, roles)
    causes, effects = layout.cells("cause"), layout.cells("effect")
    if not body or not all(causes) or not weights.mostly(layout.cells("weight")):
        return []
    if all(_plain_id(end).isdecimal() for end in causes + effects):
        fits = _are_numbered_links(layout)
    else:
        # Any table of two texts and a number looks the same, but there the columns share no names.
        chained = not set(map(name_key, causes)).isdisjoint(map(name_key, effects))
        sure = chained and first_recurs if len(used) == 2 else chained or not has_header
        fits = sure and not weights.mostly(effects)
    if fits and has_header:
        findings.note(_("These columns were read as cause, effect and weight: {names}."), first)
    return _listed(layout, findings) if fits else []


def survey(cells: Cells, findings: Findings) -> list[CognitiveMap]:
    """FCMpy's layout: columns headed like `Rain -> Crops (+)`, and a row of answers for each expert."""
    for top, header in enumerate(cells.rows[:HEADER_DEPTH]):
        links = {column: link for column, cell in enumerate(header) if (link := _ARROW.fullmatch(cell))}
        if 2 * len(links) >= filled_count(header) > 1 and links and len(links) + len(cells) - top > 2:
            body = cells.below(top)
            if not any(_ARROW.fullmatch(cell) for row in body.rows for cell in row[: min(links) + 1]):
                break
    else:
        return []
    check_counts(cells.place, maps=len(body))
    others = [column for column in body.used_columns() if column not in links]
    findings.note(_("Columns were left out: {names}."), (header[column] for column in others[1:]))
    weights = Weights(findings).of({row[column] for row in body.rows for column in links})
    maps = []
    for expert, (number, row) in enumerate(zip(body.numbers, body.rows, strict=True), 1):
        said = []
        for column, link in links.items():
            if (weight := weights.get(row[column])) is None:
                raise refusal(cells.place, str(number), header[column], row[column])
            signed = -abs(weight) if link[3] in ("-", "−") else weight
            said.append(Said(row_place(number), link[1], link[2], signed))
        name = (row[others[0]] if others else "") or _("Expert {number}").format(number=expert)
        maps.append(map_of_links(said, cells.place, findings).replace(name=name))
    return maps


def map_of_links(
    said: Iterable[Said], source: str, findings: Findings, concepts: Sequence[str] = ()
) -> CognitiveMap:
    by_key = {name_key(name): name for name in concepts}
    by_spelling = {"": ""}
    links: dict[tuple[str, str], Said] = {}
    repeated = []
    for link in said:
        for end in (link.cause, link.effect):
            if end not in by_spelling:
                by_spelling[end] = by_key.setdefault(name_key(end), end)
                check_counts(source, concepts=len(by_key))
        if not (link.effect and link.weight):
            continue
        first = links.setdefault((by_spelling[link.cause], by_spelling[link.effect]), link)
        if first.weight != link.weight:
            message = _(
                "The link from “{cause}” to “{effect}” is given twice, as {first:g} and {second:g}. Keep one."
            ).format(cause=link.cause[:60], effect=link.effect[:60], first=first.weight, second=link.weight)
            raise file_error(source, message, link.place)
        if first is not link:
            repeated.append(f"{link.cause} → {link.effect}")
    findings.note(_("Links that are given twice count once: {names}."), repeated)
    respelled = (spelling for spelling, name in by_spelling.items() if spelling != name)
    findings.note(_("Read as a concept that differs only in case or spacing: {names}."), respelled)
    return CognitiveMap.from_links(
        ((*ends, link.weight) for ends, link in links.items()),
        by_key.values(),
        link_notes={ends: link.note for ends, link in links.items() if link.note},
    )


def _split_at_arrows(body: Cells) -> Cells:
    """`Rain -> Crops` in the first cell as two cells."""
    links = list(takewhile(bool, (_ARROW.fullmatch(row[0]) for row in body.rows)))
    if len(links) < len(body):
        return body
    rows = [
        [link[1], link[2], *(row[1:] or [link[3] or ""])]
        for link, row in zip(links, body.rows, strict=True)
        if link
    ]
    return Cells(body.place, rows, body.numbers)


def _plain_id(end: str) -> str:
    """NumPy and pandas write the concept 1 as 1.0."""
    number = plain_number(end) if "." in end else None
    return str(int(number)) if number is not None and number.is_integer() else end


def _are_numbered_links(layout: _Layout) -> bool:
    """Rather than a small matrix of whole numbers."""
    ends = set(map(_plain_id, layout.cells("cause") + layout.cells("effect")))
    if ends <= {"0", "1"} or ("weight" in layout.roles and not all(layout.cells("weight"))):
        return False
    columns = [layout.body.column(column) for column in layout.roles.values()]
    could_be_matrix = len(layout.body) == len(columns)
    return not could_be_matrix or all(_plain_id(column[index]) != "0" for index, column in enumerate(columns))


def _listed(layout: _Layout, findings: Findings) -> list[CognitiveMap]:
    layout = _without_totals(layout, findings)
    body = layout.body
    weights = _weights(layout, findings)
    by_expert: dict[str, list[Said]] = defaultdict(list)
    both_ways = _undirected(body, findings)
    columns = map(layout.cells, ("cause", "effect", "notes", "expert"))
    expert, lone = "", []
    for number, weight, cause, effect, note, named in zip(body.numbers, weights, *columns, strict=True):
        if not (cause or effect or weight):
            continue
        if not cause or (weight and not effect):
            message = _("A link needs both a cause and an effect. Fill in the missing one.")
            raise file_error(body.place, message, row_place(number))
        if not effect:
            lone.append(cause)
        expert = named or expert
        link = Said(row_place(number), _plain_id(cause), _plain_id(effect), weight, note)
        by_expert[expert].append(link)
        if number in both_ways and effect not in ("", cause):
            by_expert[expert].append(link._replace(cause=link.effect, effect=link.cause))
    if not by_expert:
        raise file_error(body.place, _("The list of links has a header and no links. Add a row for each."))
    check_counts(body.place, maps=len(by_expert))
    linked = {end for said in by_expert.values() for link in said if link.effect for end in link[1:3]}
    findings.note(
        _("Rows with one name were read as concepts without links: {names}."),
        (name for name in lone if name not in linked),
    )
    return [map_of_links(said, body.place, findings).replace(name=name) for name, said in by_expert.items()]


def _undirected(body: Cells, findings: Findings) -> set[int]:
    """The rows that say so, as Gephi's and Kumu's do."""
    rows = zip(body.numbers, body.rows, strict=True)
    numbers = [number for number, row in rows if not _UNDIRECTED.isdisjoint(row[2:])]
    findings.note(_("Undirected links run both ways: {names}."), map(row_place, numbers))
    return set(numbers)


def _without_totals(layout: _Layout, findings: Findings) -> _Layout:
    """And without the header, where lists were pasted one below another."""
    body, cause, effect = layout.body, layout.roles["cause"], layout.roles["effect"]
    rows, totals = {}, []
    for number, row in zip(body.numbers, body.rows, strict=True):
        if not row[effect] and filled_count(row) > 1 and is_summary(row[cause]):
            totals.append(row[cause])
        elif row != layout.header:
            rows[number] = row
    findings.note(_("Rows that are no links were left out: {names}."), totals)
    return _Layout(layout.header, Cells(body.place, list(rows.values()), list(rows)), layout.roles)


def _weights(layout: _Layout, findings: Findings) -> list[float]:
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


def _column(layout: _Layout, column: int, reader: Weights) -> list[float]:
    cells = layout.body.column(column)
    weights = reader.of(set(cells))
    for number, row, cell in zip(layout.body.numbers, layout.body.rows, cells, strict=True):
        if cell not in weights:
            link = f"{number} ({row[layout.roles['cause']]} → {row[layout.roles['effect']]})"
            raise refusal(layout.body.place, link, layout.header[column], cell)
    return [weights[cell] for cell in cells]


def _ticked(layout: _Layout, terms: list[int], reader: Weights) -> list[float]:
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
