"""From a file or pasted text to maps. The kind is told by the content, whatever the file is called."""

import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from apstudio.errors import ModelError
from apstudio.formats.cells import grid
from apstudio.formats.cells.formulas import unguarded
from apstudio.formats.cells.workbook import is_workbook
from apstudio.formats.files import AnyPath, file_error, read_bytes
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.file_formats import read_binary_format, read_text_format
from apstudio.networks.maps.files.findings import Findings, ImportNote, MapImport
from apstudio.networks.maps.files.layouts.sheets import maps_in_sheets
from apstudio.networks.maps.files.weights import checked_scale
from apstudio.networks.maps.names import distinct_names

Scale = Mapping[str, float]

_NEXT_BRACKET = re.compile(r"(?<=[\d.][])}]), ?(?=[\[({])")
_LEADING_COMMENTS = re.compile(r"(?:[#%] [^\n,;\t]*\n)+")


def read_maps(path: AnyPath, *, transpose: bool = False, scale: Scale | None = None) -> list[CognitiveMap]:
    """One map for each sheet, expert or file. Whatever is left out or renamed is an `ImportNote` warning.

    `transpose` takes columns as the causes, and `scale` gives terms other strengths, as in `{"VH": 0.9}`.
    """
    found = import_maps(path, transpose=transpose, scale=scale)
    for note in found.notes:
        warnings.warn(f"{path}: {note}", ImportNote, stacklevel=2)
    return found.maps


def import_maps(path: AnyPath, *, transpose: bool = False, scale: Scale | None = None) -> MapImport:
    """As `read_maps`, with the notes and the terms given back beside the maps."""
    file, source = Path(path), str(path)
    data = read_bytes(file, grid.MAX_BYTES)
    return _imported(lambda findings: _maps_in(data, source, findings), source, file.stem, transpose, scale)


def import_pasted(text: str, *, transpose: bool = False, scale: Scale | None = None) -> MapImport:
    source = _("Pasted cells")
    return _imported(
        lambda findings: _maps_in_text(text, source, findings), source, _("Pasted map"), transpose, scale
    )


def _imported(
    read: Callable[[Findings], list[CognitiveMap]],
    source: str,
    name: str,
    transpose: bool,
    scale: Scale | None,
) -> MapImport:
    findings = Findings(checked_scale(scale))
    try:
        maps = read(findings)
    except ModelError as error:
        raise file_error(source, str(error)) from error
    names = distinct_names(chart.name or name for chart in maps)
    maps = [chart.replace(name=each) for chart, each in zip(maps, names, strict=True)]
    return MapImport(
        [chart.transposed() for chart in maps] if transpose else maps,
        list(dict.fromkeys(findings.notes)),
        dict(sorted(findings.terms.items(), key=lambda term: term[1])),
    )


def _maps_in(data: bytes, source: str, findings: Findings) -> list[CognitiveMap]:
    if maps := read_binary_format(data, source, findings):
        return maps
    if is_workbook(data):
        return maps_in_sheets(grid.sheets_in(data, source), findings)
    return _maps_in_text(grid.decoded_text(data, source), source, findings)


def _maps_in_text(text: str, source: str, findings: Findings) -> list[CognitiveMap]:
    if maps := read_text_format(text, source, findings):
        return maps
    if text.lstrip().startswith(("[", "(", "{")):
        text = _NEXT_BRACKET.sub("\n", text)
    elif comments := _LEADING_COMMENTS.match(text):
        # Their words would pass for cells where spaces divide the columns. The rows keep their numbers.
        findings.note(_("Comments were left out: {names}."), comments[0].splitlines())
        text = "\n" * comments[0].count("\n") + text[comments.end() :]
    sheet = grid.Sheet(source, grid.parse_grid(text, source, wide=True))
    if "'" in text:
        sheet = replace(sheet, grid=[list(map(unguarded, row)) for row in sheet.grid])
    return maps_in_sheets([sheet], findings)
