"""Read the maps in a file's sheets.

A sheet that lists the concepts gives them their names, order, groups, notes and positions in each map.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace

from apstudio.errors import FileError, did_you_mean
from apstudio.formats.cells.options import AmbiguityError
from apstudio.formats.cells.sheets import Sheet, find_sheet
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap, name_key
from apstudio.networks.maps.files.context import LAYOUTS, ImportContext, NotAMapError, check_counts
from apstudio.networks.maps.files.spreadsheets.cells import HEADER_DEPTH, Cells, role_of
from apstudio.networks.maps.files.spreadsheets.link_columns import find_headed_list, find_headerless_list
from apstudio.networks.maps.files.spreadsheets.link_list import read_link_list, read_survey
from apstudio.networks.maps.files.spreadsheets.matrix import (
    no_map_error,
    read_labelled_matrix,
    read_stacked_matrices,
)
from apstudio.networks.maps.files.spreadsheets.plain_matrix import read_plain_matrix
from apstudio.networks.maps.files.weights import positions_in

_CONCEPT_ROLES = ("id", "name", "group", "notes", "x", "y")
_CONCEPT_SHEET = re.compile(r"nodes?|concepts?|vertices|elements|factors|узлы|вершины|концепты|факторы")
_UNNAMED_SHEET = re.compile(r"(sheet|лист|tabelle|feuil|hoja)\d*|edges?|links?|connections|связи|р[её]бра")


def maps_in_sheets(sheets: list[Sheet], context: ImportContext) -> list[CognitiveMap]:
    """Read the cognitive maps in every visible sheet, or only in the sheet that `context.options` names.

    Each sheet that is hidden or holds no map is reported in `context.notes`.
    """
    options, wanted = context.options, context.wanted
    context.choices |= {"sheet": [sheet.name for sheet in sheets if sheet.name], "layout": list(LAYOUTS)}
    shown = [sheet for sheet in sheets if not sheet.hidden] or sheets
    chosen = [find_sheet(sheets, options.sheet)] if options.sheet else shown
    if not options.sheet and len(shown) < len(sheets):
        hidden = (sheet.name for sheet in sheets if sheet.hidden)
        context.note(_("Hidden sheets were left out: {names}."), hidden)
    check_counts(sheets[0].source_name, maps=len(shown))
    found: list[tuple[Sheet, CognitiveMap]] = []
    failures: list[tuple[Sheet, FileError]] = []
    doubts: list[FileError] = []
    legend: _ConceptList | None = None
    has_labelled_map = False
    for sheet in (each for each in sheets if not each.hidden or each in chosen):
        context.sheet = sheet.name if len(chosen) > 1 else ""
        cells = Cells.from_sheet(sheet, options.missing or ())
        noted, used = len(context.notes), dict(context.used)
        may_be_legend = legend is None and len(shown) > 1 and chosen != [sheet]
        min_roles = 1 if _CONCEPT_SHEET.fullmatch(name_key(sheet.name)) else 2
        if (may_be_legend and (legend := _ConceptList.find(cells, min_roles))) or sheet not in chosen:
            continue
        maps = None
        context.choices.setdefault("names", [str(at + 1) for at in cells.used_columns()[:HEADER_DEPTH]])
        try:
            maps = _read_labelled(cells, context)
            has_labelled_map |= bool(maps)
            found += [(sheet, each) for each in maps or _read_by_shape(cells, context)]
        except FileError as error:
            # Skipping a faulty sheet that is plainly a map would silently lose an expert, so it is an error
            # unless other sheets were asked for.
            if not isinstance(error, NotAMapError) and (not wanted or sheet.name in wanted):
                if maps is None or sheet.name in wanted:
                    raise
                doubts.append(error)
            del context.notes[noted:]
            if len(chosen) > 1:
                context.used = used
            may_be_legend &= isinstance(error, NotAMapError)
            if not (may_be_legend and (legend := _ConceptList.find(cells, 1))):
                failures.append((sheet, error))
        check_counts(sheet.source_name, maps=len(found))
    if not found or (doubts and not has_labelled_map):
        raise doubts[0] if doubts else failures[0][1]
    for sheet, failure in failures:
        context.sheet = sheet.name
        reason = str(failure).removeprefix(f"{sheet.place}: ")
        context.note(_("The sheet was left out. {reason}").format(reason=reason))
    context.sheet = ""
    named_maps = []
    for sheet, cognitive_map in found:
        own_name = len(found) > 1 or not _UNNAMED_SHEET.fullmatch(name_key(sheet.name))
        named = cognitive_map.replace(name=cognitive_map.name or (sheet.name if own_name else ""))
        named_maps.append(legend.apply_to(named, sheet.place, context) if legend else named)
    return named_maps


def _read_labelled(cells: Cells, context: ImportContext) -> list[CognitiveMap]:
    """Return the maps in a sheet whose layout is clear from its headers or from the options, or else []."""
    options = context.options
    layout = options.layout or ("links" if options.source or options.target else None)
    if not cells:
        raise NotAMapError(cells.place, _("There is nothing in it. A map needs a matrix or a list of links."))
    if layout in (None, "links"):
        table = find_headed_list(cells, context)
        if table or (layout and (table := find_headerless_list(cells, context, required=True))):
            return read_link_list(table, context)
    if layout in (None, "survey") and (maps := read_survey(cells, context)):
        return maps
    if layout in ("links", "survey"):
        raise no_map_error(cells)
    if layout is None and _may_be_headerless_list(cells, context):
        return []
    if maps := read_stacked_matrices(cells, context):
        return maps
    matrix = read_labelled_matrix(cells, context)
    return [matrix] if matrix else []


def _may_be_headerless_list(cells: Cells, context: ImportContext) -> bool:
    try:
        return find_headerless_list(cells, context, required=False) is not None
    except AmbiguityError:
        return True


def _read_by_shape(cells: Cells, context: ImportContext) -> list[CognitiveMap]:
    if context.options.layout is None and (table := find_headerless_list(cells, context, required=False)):
        return read_link_list(table, context)
    try:
        return [read_plain_matrix(cells, context)]
    except NotAMapError:
        names = context.options.names
        last = cells.find_label_column(names) if names else cells.used_columns()[-1]
        if len(set(labels := list(filter(None, cells.column(last))))) * 2 < len(labels):
            raise  # These are the classes of a table, not the names of concepts.
        moved = replace(context, options=replace(context.options, names=names and "1"), used={})
        if matrix := read_labelled_matrix(cells.with_column_first(last), moved):
            context.record(**moved.used | {"names": str(last + 1)})
            return [matrix]
        raise


@dataclass(frozen=True)
class _ConceptList:
    """A sheet with a row for each concept, and perhaps the codes that other sheets use for the concepts."""

    place: str
    records: list[dict[str, str]]
    unused_columns: list[str]

    @classmethod
    def find(cls, cells: Cells, min_roles: int) -> "_ConceptList | None":
        for top, header in enumerate(cells.rows[:HEADER_DEPTH]):
            found = [role_of(cell) for cell in header[:HEADER_DEPTH]]
            roles = {role: found.index(role) for role in found if role}
            if roles.keys() >= {"cause", "effect"}:
                break
            if roles.keys() & {"id", "name"} and len(roles) >= min_roles:
                kept = {role: at for role, at in roles.items() if role in _CONCEPT_ROLES}
                rows = cells.below(top).unmerged().rows
                records = [{role: row[at] for role, at in kept.items()} for row in rows]
                named = [record for record in records if record.get("id") or record.get("name")]
                unused = [cell for at, cell in enumerate(header) if cell and at not in kept.values()]
                if named and read_labelled_matrix(cells, ImportContext({})) is None:
                    return cls(cells.place, named, unused)
        return None

    def apply_to(self, cognitive_map: CognitiveMap, place: str, context: ImportContext) -> CognitiveMap:
        """Return the map with the names, order, groups, notes and positions from this sheet of concepts."""
        keys = self._keys(cognitive_map)
        if not any(name_key(concept) in keys for concept in cognitive_map.concepts):
            context.note(_("A list that names none of the concepts was left out: {names}."), [self.place])
            return cognitive_map
        check_counts(self.place, concepts=len(keys))
        strangers = [concept for concept in cognitive_map.concepts if name_key(concept) not in keys]
        names = [record.get("name") or record["id"] for record in self.records]
        if strangers and list(keys) != list(map(name_key, names)):
            message = _("“{name}” is not on the sheet of concepts. Add it there, or correct it.")
            raise file_error(place, message.format(name=strangers[0][:60]) + did_you_mean(strangers[0], keys))
        context.note(_("These are not on the sheet of concepts, and were added: {names}."), strangers)
        context.note(_("Columns of the sheet of concepts were left out: {names}."), self.unused_columns)
        names = context.make_unique(names + strangers)
        number_of = {key: number for number, key in enumerate([*keys, *map(name_key, strangers)])}
        numbers = [number_of[name_key(concept)] for concept in cognitive_map.concepts]
        renamed = dict(zip(cognitive_map.concepts, (names[number] for number in numbers), strict=True))
        records = dict(zip(names, self.records, strict=False))
        return cognitive_map.replace(
            concepts=names,
            links=cognitive_map.links.renumbered(numbers),
            link_notes={(renamed[a], renamed[b]): note for (a, b), note in cognitive_map.link_notes.items()},
            positions=positions_in(records),
            groups={name: record.get("group", "") for name, record in records.items()},
            notes={name: record.get("notes", "") for name, record in records.items()},
        )

    def _keys(self, cognitive_map: CognitiveMap) -> dict[str, None]:
        """Return this sheet's concept IDs or names, normalized, whichever best match the map's concepts."""
        used = set(map(name_key, cognitive_map.concepts))
        choices = (
            [name_key(record.get(first) or record.get(second, "")) for record in self.records]
            for first, second in (("id", "name"), ("name", "id"))
        )
        keys = max(choices, key=lambda keys: len(used.intersection(keys)))
        repeated, times = Counter(keys).most_common(1)[0]
        if times > 1 and used.intersection(keys):
            message = _("More than one concept is called “{name}”, so its links are in doubt. Rename one.")
            raise file_error(self.place, message.format(name=repeated[:60]))
        return dict.fromkeys(keys)
