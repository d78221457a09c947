"""A map as a list of links, a row each, or as a survey with a column for each link."""

import re
from collections import defaultdict
from itertools import takewhile

from apstudio.formats.cells.grid import row_place
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.findings import Findings, check_counts
from apstudio.networks.maps.files.given_links import GivenLink, map_of_links
from apstudio.networks.maps.files.layouts.cells import HEADER_DEPTH, Cells, filled_count, is_summary, role_of
from apstudio.networks.maps.files.layouts.link_columns import ListLayout, row_weights
from apstudio.networks.maps.files.weights import Weights, plain_number, refusal
from apstudio.networks.maps.names import name_key

_ARROW = re.compile(r"(.{1,200}?) ?(?:-{1,2}>|→|=>) ?(.{1,200}?)(?: ?\(([+\-−])\))?")
_UNDIRECTED = {"Undirected", "undirected", "Mutual", "mutual"}


def headed_links(cells: Cells, findings: Findings) -> list[CognitiveMap]:
    """One map, or one for each expert. None of them unless a header names the causes and the effects."""
    for top, roles in cells.headers():
        if "cause" in roles and "effect" in roles:
            header, body = cells.rows[top], cells.below(top)
            ends = roles["cause"], roles["effect"]
            # A matrix may have concepts called Source and Target.
            beside = {name_key(row[column]) for row in body.rows for column in range(min(ends))}
            if not all(name_key(header[end]) in beside for end in ends):
                layout = ListLayout(header, body, roles)
                return _expert_a_column(layout, findings) or _listed(layout, findings)
    return []


def _expert_a_column(layout: ListLayout, findings: Findings) -> list[CognitiveMap]:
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
        own = ListLayout(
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
    layout = ListLayout(header, body, roles)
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
        given = []
        for column, link in links.items():
            if (weight := weights.get(row[column])) is None:
                raise refusal(cells.place, str(number), header[column], row[column])
            signed = -abs(weight) if link[3] in ("-", "−") else weight
            given.append(GivenLink(row_place(number), link[1], link[2], signed))
        name = (row[others[0]] if others else "") or _("Expert {number}").format(number=expert)
        maps.append(map_of_links(given, cells.place, findings).replace(name=name))
    return maps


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


def _are_numbered_links(layout: ListLayout) -> bool:
    """Rather than a small matrix of whole numbers."""
    ends = set(map(_plain_id, layout.cells("cause") + layout.cells("effect")))
    if ends <= {"0", "1"} or ("weight" in layout.roles and not all(layout.cells("weight"))):
        return False
    columns = [layout.body.column(column) for column in layout.roles.values()]
    if len(layout.body) != len(columns):
        return True
    if any(_plain_id(column[index]) == "0" for index, column in enumerate(columns)):
        return False
    if all(cell.lstrip("+-−").isdecimal() for column in columns for cell in column):
        message = _(
            "These numbers may be a matrix or a list of links. "
            "Label the rows and the columns, or head the columns Source, Target and Weight."
        )
        raise file_error(layout.body.place, message)
    return True


def _listed(layout: ListLayout, findings: Findings) -> list[CognitiveMap]:
    layout = _without_totals(layout, findings)
    body = layout.body
    weights = row_weights(layout, findings)
    by_expert: dict[str, list[GivenLink]] = defaultdict(list)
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
        link = GivenLink(row_place(number), _plain_id(cause), _plain_id(effect), weight, note)
        by_expert[expert].append(link)
        if number in both_ways and effect not in ("", cause):
            by_expert[expert].append(link._replace(cause=link.effect, effect=link.cause))
    if not by_expert:
        raise file_error(body.place, _("The list of links has a header and no links. Add a row for each."))
    check_counts(body.place, maps=len(by_expert))
    linked = {end for given in by_expert.values() for link in given if link.effect for end in link[1:3]}
    findings.note(
        _("Rows with one name were read as concepts without links: {names}."),
        (name for name in lone if name not in linked),
    )
    return [map_of_links(given, body.place, findings).replace(name=name) for name, given in by_expert.items()]


def _undirected(body: Cells, findings: Findings) -> set[int]:
    """The rows that say so, as Gephi's and Kumu's do."""
    rows = zip(body.numbers, body.rows, strict=True)
    numbers = [number for number, row in rows if not _UNDIRECTED.isdisjoint(row[2:])]
    findings.note(_("Undirected links run both ways: {names}."), map(row_place, numbers))
    return set(numbers)


def _without_totals(layout: ListLayout, findings: Findings) -> ListLayout:
    """And without the header, where lists were pasted one below another."""
    body, cause, effect = layout.body, layout.roles["cause"], layout.roles["effect"]
    rows, totals = {}, []
    for number, row in zip(body.numbers, body.rows, strict=True):
        if not row[effect] and filled_count(row) > 1 and is_summary(row[cause]):
            totals.append(row[cause])
        elif row != layout.header:
            rows[number] = row
    findings.note(_("Rows that are no links were left out: {names}."), totals)
    return ListLayout(layout.header, Cells(body.place, list(rows.values()), list(rows)), layout.roles)
