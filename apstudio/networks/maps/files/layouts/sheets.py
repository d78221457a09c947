"""The maps in the sheets of one file: one a sheet, or a sheet of concepts beside a sheet of links."""

import re
from collections import Counter
from dataclasses import replace

from apstudio.errors import FileError, did_you_mean
from apstudio.formats.cells.grid import Sheet, find_sheet
from apstudio.formats.cells.options import AmbiguityError
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.findings import LAYOUTS, ImportContext, NotAMapError, check_counts
from apstudio.networks.maps.files.layouts.cells import HEADER_DEPTH, Cells
from apstudio.networks.maps.files.layouts.link_columns import find_headed_list, find_headerless_list
from apstudio.networks.maps.files.layouts.link_list import read_link_list, read_survey
from apstudio.networks.maps.files.layouts.matrix import labelled_matrix, no_map, stacked_matrices
from apstudio.networks.maps.files.layouts.plain_matrix import plain_matrix
from apstudio.networks.maps.files.weights import positions_in
from apstudio.networks.maps.names import name_key

_CONCEPT_SHEET = re.compile(r"nodes?|concepts?|vertices|elements|factors|узлы|вершины|концепты|факторы")
_UNNAMED_SHEET = re.compile(r"(sheet|лист|tabelle|feuil|hoja)\d*|edges?|links?|connections|связи|р[её]бра")


def maps_in_sheets(sheets: list[Sheet], findings: ImportContext) -> list[CognitiveMap]:
    """Read the maps of every sheet, or of the sheet that the options name. Other sheets get a note."""
    options, wanted = findings.options, findings.wanted
    findings.choices |= {"sheet": [sheet.name for sheet in sheets if sheet.name], "layout": list(LAYOUTS)}
    shown = [sheet for sheet in sheets if not sheet.hidden] or sheets
    chosen = [find_sheet(sheets, options.sheet)] if options.sheet else shown
    if not options.sheet and len(shown) < len(sheets):
        findings.note(
            _("Hidden sheets were left out: {names}."), (each.name for each in sheets if each.hidden)
        )
    check_counts(sheets[0].source_name, maps=len(shown))
    found: list[tuple[Sheet, CognitiveMap]] = []
    failures: list[tuple[Sheet, FileError]] = []
    doubts: list[FileError] = []
    legend: _ConceptList | None = None
    has_labelled_map = False
    for sheet in (each for each in sheets if not each.hidden or each in chosen):
        findings.sheet = sheet.name if len(chosen) > 1 else ""
        cells, noted, used = Cells.of(sheet, options.missing or ()), len(findings.notes), dict(findings.used)
        may_be_legend = legend is None and len(shown) > 1 and chosen != [sheet]
        least_roles = 1 if _CONCEPT_SHEET.fullmatch(name_key(sheet.name)) else 2
        if (may_be_legend and (legend := _ConceptList.within(cells, least_roles))) or sheet not in chosen:
            continue
        maps = None
        findings.choices.setdefault("names", [str(at + 1) for at in cells.used_columns()[:HEADER_DEPTH]])
        try:
            maps = _read_labelled(cells, findings)
            has_labelled_map |= bool(maps)
            found += [(sheet, each) for each in maps or _read_by_shape(cells, findings)]
        except FileError as error:
            # Skipping a faulty sheet that is plainly a map would silently lose an expert, so it is an error
            # unless other sheets were asked for.
            if not isinstance(error, NotAMapError) and (not wanted or sheet.name in wanted):
                if maps is None or sheet.name in wanted:
                    raise
                doubts.append(error)
            del findings.notes[noted:]
            if len(chosen) > 1:
                findings.used = used
            if not (
                may_be_legend
                and isinstance(error, NotAMapError)
                and (legend := _ConceptList.within(cells, 1))
            ):
                failures.append((sheet, error))
        check_counts(sheet.source_name, maps=len(found))
    if not found or (doubts and not has_labelled_map):
        raise doubts[0] if doubts else failures[0][1]
    for sheet, failure in failures:
        findings.sheet = sheet.name
        reason = str(failure).removeprefix(f"{sheet.place}: ")
        findings.note(_("The sheet was left out. {reason}").format(reason=reason))
    findings.sheet = ""
    named_maps = []
    for sheet, cognitive_map in found:
        own_name = len(found) > 1 or not _UNNAMED_SHEET.fullmatch(name_key(sheet.name))
        named = cognitive_map.replace(name=cognitive_map.name or (sheet.name if own_name else ""))
        named_maps.append(legend.applied(named, sheet.place, findings) if legend else named)
    return named_maps


def _read_labelled(cells: Cells, findings: ImportContext) -> list[CognitiveMap]:
    """Read a sheet in the layout that the options name or its headers show.

    Return no maps if neither tells the layout.
    """
    options = findings.options
    layout = options.layout or ("links" if options.source or options.target else None)
    if not cells:
        raise NotAMapError(cells.place, _("There is nothing in it. A map needs a matrix or a list of links."))
    if layout in (None, "links"):
        table = find_headed_list(cells, findings) or (
            layout and find_headerless_list(cells, findings, required=True)
        )
        if table:
            return read_link_list(table, findings)
    if layout in (None, "survey") and (maps := read_survey(cells, findings)):
        return maps
    if layout in ("links", "survey"):
        raise no_map(cells)
    if layout is None and _may_be_bare_list(cells, findings):
        return []
    if maps := stacked_matrices(cells, findings):
        return maps
    matrix = labelled_matrix(cells, findings)
    return [matrix] if matrix else []


def _may_be_bare_list(cells: Cells, findings: ImportContext) -> bool:
    try:
        return find_headerless_list(cells, findings, required=False) is not None
    except AmbiguityError:
        return True


def _read_by_shape(cells: Cells, findings: ImportContext) -> list[CognitiveMap]:
    if findings.options.layout is None and (table := find_headerless_list(cells, findings, required=False)):
        return read_link_list(table, findings)
    try:
        return [plain_matrix(cells, findings)]
    except NotAMapError:
        names = findings.options.names
        last = cells.find_label_column(names) if names else cells.used_columns()[-1]
        if len(set(labels := list(filter(None, cells.column(last))))) * 2 < len(labels):
            raise  # These are the classes of a table, not the names of concepts.
        moved = replace(findings, options=replace(findings.options, names=names and "1"), used={})
        if matrix := labelled_matrix(cells.with_column_first(last), moved):
            findings.record(**moved.used | {"names": str(last + 1)})
            return [matrix]
        raise


class _ConceptList:
    """A sheet with a row for each concept, and perhaps the codes that other sheets use for the concepts."""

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
                if named and labelled_matrix(cells, ImportContext({})) is None:
                    return cls(cells.place, named, unused)
        return None

    def applied(self, cognitive_map: CognitiveMap, place: str, findings: ImportContext) -> CognitiveMap:
        """Return the map with this list's concepts, in its order, and their groups, notes and positions."""
        keys = self._keys(cognitive_map)
        if not any(name_key(concept) in keys for concept in cognitive_map.concepts):
            findings.note(_("A list that names none of the concepts was left out: {names}."), [self._place])
            return cognitive_map
        check_counts(self._place, concepts=len(keys))
        strangers = [concept for concept in cognitive_map.concepts if name_key(concept) not in keys]
        names = [record.get("name") or record["id"] for record in self._records]
        if strangers and list(keys) != list(map(name_key, names)):
            message = _("“{name}” is not on the sheet of concepts. Add it there, or correct it.")
            raise file_error(place, message.format(name=strangers[0][:60]) + did_you_mean(strangers[0], keys))
        findings.note(_("These are not on the sheet of concepts, and were added: {names}."), strangers)
        findings.note(_("Columns of the sheet of concepts were left out: {names}."), self._unused)
        names = findings.distinct(names + strangers)
        number_of = {key: number for number, key in enumerate([*keys, *map(name_key, strangers)])}
        numbers = [number_of[name_key(concept)] for concept in cognitive_map.concepts]
        renamed = {
            concept: names[number] for concept, number in zip(cognitive_map.concepts, numbers, strict=True)
        }
        records = dict(zip(names, self._records, strict=False))
        return cognitive_map.replace(
            concepts=names,
            links=cognitive_map.links.renumbered(numbers),
            link_notes={(renamed[a], renamed[b]): note for (a, b), note in cognitive_map.link_notes.items()},
            positions=positions_in(records),
            groups={name: record.get("group", "") for name, record in records.items()},
            notes={name: record.get("notes", "") for name, record in records.items()},
        )

    def _keys(self, cognitive_map: CognitiveMap) -> dict[str, None]:
        """Return the listed concepts' codes or their names, whichever matches more of the map's concepts."""
        used = set(map(name_key, cognitive_map.concepts))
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
