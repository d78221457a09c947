"""The maps in the sheets of one file: one a sheet, or a sheet of concepts beside a sheet of links."""

import re
from collections import Counter

from apstudio.errors import suggestion
from apstudio.formats.cells.grid import Sheet
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.findings import Findings, NotAMapError, check_counts
from apstudio.networks.maps.files.layouts.cells import Cells
from apstudio.networks.maps.files.layouts.link_list import bare_links, headed_links, survey
from apstudio.networks.maps.files.layouts.matrix import labelled_matrix, stacked_matrices
from apstudio.networks.maps.files.layouts.plain_matrix import plain_matrix
from apstudio.networks.maps.files.weights import positions_in
from apstudio.networks.maps.names import name_key

_CONCEPT_SHEET = re.compile(r"nodes?|concepts?|vertices|elements|factors|узлы|вершины|концепты|факторы")
_UNNAMED_SHEET = re.compile(r"(sheet|лист|tabelle|feuil|hoja)\d*|edges?|links?|connections|связи|р[её]бра")


def maps_in_sheets(sheets: list[Sheet], findings: Findings) -> list[CognitiveMap]:
    shown = [sheet for sheet in sheets if not sheet.hidden] or sheets
    hidden = [sheet.name for sheet in sheets if sheet.hidden] if shown is not sheets else []
    findings.note(_("Hidden sheets were left out: {names}."), hidden)
    check_counts(sheets[0].source_name, maps=len(shown))
    found: list[tuple[Sheet, CognitiveMap]] = []
    refusals: list[tuple[Sheet, NotAMapError]] = []
    legend: _ConceptList | None = None
    for sheet in shown:
        findings.sheet = sheet.name if len(shown) > 1 else ""
        cells, noted = Cells.of(sheet), len(findings.notes)
        may_be_legend = legend is None and len(shown) > 1
        signs_needed = 1 if _CONCEPT_SHEET.fullmatch(name_key(sheet.name)) else 2
        if may_be_legend and (legend := _ConceptList.within(cells, signs_needed)):
            continue
        try:
            found += [(sheet, chart) for chart in _maps_in(cells, findings)]
        except NotAMapError as refusal:
            del findings.notes[noted:]
            if not (may_be_legend and (legend := _ConceptList.within(cells, 1))):
                refusals.append((sheet, refusal))
        check_counts(sheet.source_name, maps=len(found))
    if not found:
        raise refusals[0][1]
    for sheet, reason in refusals:
        findings.sheet = sheet.name
        findings.note(_("The sheet was left out. {reason}").format(reason=reason.reason))
    findings.sheet = ""
    maps = []
    for sheet, chart in found:
        own_name = len(found) > 1 or not _UNNAMED_SHEET.fullmatch(name_key(sheet.name))
        named = chart.replace(name=chart.name or (sheet.name if own_name else ""))
        maps.append(legend.applied(named, sheet.place, findings) if legend else named)
    return maps


def _maps_in(cells: Cells, findings: Findings) -> list[CognitiveMap]:
    """The surest signs come first: those of a list, then labels that match, and last the mere shape."""
    if not cells:
        raise file_error(cells.place, _("There is nothing in it. A map needs a matrix or a list of links."))
    if maps := headed_links(cells, findings) or survey(cells, findings) or bare_links(cells, findings):
        return maps
    if maps := stacked_matrices(cells, findings):
        return maps
    if chart := labelled_matrix(cells, findings):
        return [chart]
    try:
        return [plain_matrix(cells, findings)]
    except NotAMapError:
        if chart := labelled_matrix(cells.last_column_first(), findings):
            return [chart]
        raise


class _ConceptList:
    """A row for each concept, with the code by which other sheets may call it."""

    def __init__(self, place: str, records: list[dict[str, str]], unused: list[str]) -> None:
        self._place = place
        self._records = records
        self._unused = unused

    @classmethod
    def within(cls, cells: Cells, least_roles: int) -> "_ConceptList | None":
        for top, roles in cells.headers():
            if roles.keys() >= {"cause", "effect"}:
                break
            if roles.keys() & {"id", "name"} and len(roles) >= least_roles:
                kept: dict[str, int] = {
                    role: roles[role] for role in ("id", "name", "group", "notes", "x", "y") if role in roles
                }
                records = [{role: row[at] for role, at in kept.items()} for row in cells.below(top).rows]
                named = [record for record in records if record.get("id") or record.get("name")]
                unused = [cell for at, cell in enumerate(cells.rows[top]) if cell and at not in kept.values()]
                if named and labelled_matrix(cells, Findings({})) is None:
                    return cls(cells.place, named, unused)
        return None

    def applied(self, chart: CognitiveMap, place: str, findings: Findings) -> CognitiveMap:
        """The map with these concepts, in this order, and what is known of them."""
        keys = self._keys(chart)
        if not any(name_key(concept) in keys for concept in chart.concepts):
            findings.note(_("A list that names none of the concepts was left out: {names}."), [self._place])
            return chart
        check_counts(self._place, concepts=len(keys))
        strangers = [concept for concept in chart.concepts if name_key(concept) not in keys]
        names = [record.get("name") or record["id"] for record in self._records]
        if strangers and list(keys) != list(map(name_key, names)):
            message = _("“{name}” is not on the sheet of concepts. Add it there, or correct it.")
            raise file_error(place, message.format(name=strangers[0][:60]) + suggestion(strangers[0], keys))
        findings.note(_("These are not on the sheet of concepts, and were added: {names}."), strangers)
        findings.note(_("Columns of the sheet of concepts were left out: {names}."), self._unused)
        names = findings.distinct(names + strangers)
        number_of = {key: number for number, key in enumerate([*keys, *map(name_key, strangers)])}
        numbers = [number_of[name_key(concept)] for concept in chart.concepts]
        renamed = {concept: names[number] for concept, number in zip(chart.concepts, numbers, strict=True)}
        records = dict(zip(names, self._records, strict=False))
        return chart.replace(
            concepts=names,
            links=chart.links.renumbered(numbers),
            link_notes={(renamed[a], renamed[b]): note for (a, b), note in chart.link_notes.items()},
            positions=positions_in(records),
            groups={name: record.get("group", "") for name, record in records.items()},
            notes={name: record.get("notes", "") for name, record in records.items()},
        )

    def _keys(self, chart: CognitiveMap) -> dict[str, None]:
        """The codes or the names, whichever the map uses."""
        used = set(map(name_key, chart.concepts))
        choices = (
            [name_key(record.get(first) or record.get(second, "")) for record in self._records]
            for first, second in (("id", "name"), ("name", "id"))
        )
        keys = max(choices, key=lambda keys: len(used.intersection(keys)))
        repeated, times = Counter(keys).most_common(1)[0]
        if times > 1 and used.intersection(keys):
            message = _("More than one concept is called “{name}”, so its links are in doubt. Rename one.")
            raise file_error(self._place, message.format(name=repeated[:60]))
        return dict.fromkeys(keys)
