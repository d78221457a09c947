"""Writing a map as CSV, xlsx, GraphML or a Mental Modeler file."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from apstudio.errors import FileError
from apstudio.formats.cells.writing import Row, sheet_name, write_csv, write_xlsx
from apstudio.formats.files import AnyPath, file_error, require_path, write_file
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.graphml import write_graphml
from apstudio.networks.maps.files.mental_modeler import dropped_by_mmp, scaling_note, write_mmp

# With more concepts than this, a matrix would exceed the reader's limits, so a list of links is written.
_WIDEST_MATRIX = 1_500
_CONCEPT_SHEET = "Concepts"
_LONGEST_CELL = 32_767


class ExportWarning(UserWarning):
    """Warns that a file format cannot hold some part of the map that is written."""


def write_map(cognitive_map: CognitiveMap, path: AnyPath, *, warn: bool = True) -> None:
    """Write the map in the format that the name ends with: `.graphml`, `.xlsx`, `.csv` or `.mmp`.

    Only GraphML keeps everything. Unless `warn` is false, an `ExportWarning` names what another format would
    drop, before the file is written.
    """
    if not isinstance(cognitive_map, CognitiveMap):
        raise FileError(_("Give the map first and the path second: apstudio.write_map(map, path)."))
    write = _WRITERS.get(require_path(path).suffix.casefold())
    if write is None:
        raise file_error(
            path, _("End the name with .graphml, which keeps the whole map, or with .xlsx, .csv or .mmp.")
        )
    if not cognitive_map.concepts:
        raise file_error(path, _("The map has no concepts, so there is nothing to write."))
    if warn and (warning := export_warning(cognitive_map, path)):
        warnings.warn(f"{path}: {warning}", ExportWarning, stacklevel=2)
    write_file(path, lambda file: write(cognitive_map, file))


def export_warning(cognitive_map: CognitiveMap, path: AnyPath) -> str:
    """Return a sentence on what the map would lose in the format of `path`, or "" if it loses nothing."""
    suffix = Path(path).suffix.casefold()
    if suffix not in (".csv", ".xlsx", ".mmp"):
        return ""
    parts: dict[str, object] = {
        _("the experts' maps ({count:,})").format(count=len(cognitive_map.experts)): cognitive_map.experts,
        _("the method of merging"): cognitive_map.pooling.non_defaults(),
        _("the expert's weight"): cognitive_map.credibility != 1,
        _("the expert's group"): cognitive_map.expert_group,
        _("the recoding of names"): cognitive_map.recoding,
    }
    if suffix == ".mmp":
        parts |= dropped_by_mmp(cognitive_map)
    else:
        scenarios = cognitive_map.scenarios
        parts[_("the scenarios ({count:,})").format(count=len(scenarios))] = scenarios
        parts[_("its inference settings")] = cognitive_map.recipe.non_defaults()
        parts[_("the description")] = cognitive_map.description
        parts[_("the notes on links")] = cognitive_map.link_notes
    if suffix == ".csv":
        parts[_("the notes on concepts")] = cognitive_map.notes
        parts[_("the groups")] = cognitive_map.groups
        parts[_("the positions")] = cognitive_map.positions
    elif suffix == ".xlsx":
        too_long = any(len(note) > _LONGEST_CELL for note in cognitive_map.notes.values())
        parts[_("the ends of notes that are too long for a cell")] = too_long
    dropped = ", ".join(part for part, present in parts.items() if present)
    message = _("A {suffix} file drops {parts}. A .graphml file keeps everything.")
    warning = message.format(suffix=suffix, parts=dropped) if dropped else ""
    return f"{scaling_note(cognitive_map)} {warning}".strip() if suffix == ".mmp" else warning


def _rows(cognitive_map: CognitiveMap) -> Iterator[Row]:
    if len(cognitive_map.concepts) > _WIDEST_MATRIX:
        yield "Source", "Target", "Weight"
        yield from ((name,) for name in cognitive_map.concepts)
        yield from cognitive_map.named_links()
        return
    # Text in the top-left cell tells a reader that the first row holds labels, even if they are numbers.
    yield "Cause \\ effect", *cognitive_map.concepts
    for name, weights in zip(cognitive_map.concepts, cognitive_map.weights, strict=True):
        yield name, *(int(weight) if weight.is_integer() else weight for weight in weights.tolist())


def _write_xlsx(cognitive_map: CognitiveMap, file: BinaryIO) -> None:
    is_reserved = sheet_name(cognitive_map.name).casefold() == _CONCEPT_SHEET.casefold()
    sheets = [("" if is_reserved else cognitive_map.name, _rows(cognitive_map))]
    if cognitive_map.positions or cognitive_map.groups or cognitive_map.notes:
        sheets.append((_CONCEPT_SHEET, _concept_rows(cognitive_map)))
    write_xlsx(sheets, file)


def _concept_rows(cognitive_map: CognitiveMap) -> Iterator[Row]:
    yield "Name", "Group", "Notes", "X", "Y"
    for name in cognitive_map.concepts:
        group, notes = cognitive_map.groups.get(name, ""), cognitive_map.notes.get(name, "")
        yield name, group, notes, *cognitive_map.positions.get(name, ())


_WRITERS: dict[str, Callable[[CognitiveMap, BinaryIO], None]] = {
    ".csv": lambda cognitive_map, file: write_csv(_rows(cognitive_map), file),
    ".mmp": write_mmp,
    ".xlsx": _write_xlsx,
    ".graphml": write_graphml,
}
