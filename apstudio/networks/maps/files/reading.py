"""From a file or pasted text to maps. The kind is told by the content, whatever the file is called."""

import io
import json
import math
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from xml.etree.ElementTree import ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from apstudio.errors import ModelError
from apstudio.formats.cells import grid
from apstudio.formats.cells.formulas import unguarded
from apstudio.formats.cells.workbook import is_workbook
from apstudio.formats.files import AnyPath, file_error, read_bytes
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.findings import Findings, ImportNote, MapImport, check_counts
from apstudio.networks.maps.files.graphml import read_graphml
from apstudio.networks.maps.files.layouts.plain_matrix import numbered_names
from apstudio.networks.maps.files.layouts.sheets import maps_in_sheets
from apstudio.networks.maps.files.mental_modeler import map_in_tree, tree_of
from apstudio.networks.maps.files.weights import checked_scale, refusal
from apstudio.networks.maps.names import distinct_names

Scale = Mapping[str, float]

_XML = re.compile(r"<(\?xml|!--|!DOCTYPE|html|mentalmodeler|graphml)", re.IGNORECASE)
_JSON = re.compile(r'\{\s*("[^"\n]*"\s*:|\})')
_NEXT_BRACKET = re.compile(r"(?<=[\d.][])}]), ?(?=[\[({])")
_LEADING_COMMENTS = re.compile(r"(?:[#%] [^\n,;\t]*\n)+")
_XML_DECLARATION = re.compile(r"^<\?xml[^>]*>")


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
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        return _maps_in_array(data, source)
    if is_workbook(data):
        return maps_in_sheets(grid.sheets_in(data, source), findings)
    return _maps_in_text(grid.decoded_text(data, source), source, findings)


def _maps_in_text(text: str, source: str, findings: Findings) -> list[CognitiveMap]:
    start = text.lstrip()
    if _XML.match(start):
        return [_map_in_xml(_XML_DECLARATION.sub("", start), source, findings)]
    if _JSON.match(start):
        try:
            tree = json.loads(start, strict=False)
        except (ValueError, RecursionError) as error:
            raise _damaged(source, error) from error
        return [map_in_tree(tree, source, findings)]
    if start.startswith(("[", "(", "{")):
        text = _NEXT_BRACKET.sub("\n", text)
    elif comments := _LEADING_COMMENTS.match(text):
        # Their words would pass for cells where spaces divide the columns. The rows keep their numbers.
        findings.note(_("Comments were left out: {names}."), comments[0].splitlines())
        text = "\n" * comments[0].count("\n") + text[comments.end() :]
    sheet = grid.Sheet(source, grid.parse_grid(text, source, wide=True))
    if "'" in text:
        sheet = replace(sheet, grid=[list(map(unguarded, row)) for row in sheet.grid])
    return maps_in_sheets([sheet], findings)


def _map_in_xml(text: str, source: str, findings: Findings) -> CognitiveMap:
    try:
        root = ElementTree.fromstring(text)
    except (ParseError, DefusedXmlException) as error:
        raise _damaged(source, error) from error
    kind = root.tag.rpartition("}")[2].casefold()
    if kind == "graphml":
        return read_graphml(text.encode(), source, findings)
    if kind == "mentalmodeler":
        return map_in_tree(tree_of(root), source, findings)
    raise file_error(source, _("This is neither GraphML nor Mental Modeler's XML. Save it as xlsx or CSV."))


def _damaged(source: str, error: Exception) -> Exception:
    message = _("The file is damaged or cut short ({reason}). Save it again.")
    return file_error(source, message.format(reason=f"{error!s:.120}"))


def _maps_in_array(data: bytes, source: str) -> list[CognitiveMap]:
    """One square matrix, or a stack of them with one for each expert."""
    file, npy = io.BytesIO(data), np.lib.format
    try:
        first_version = npy.read_magic(file) == (1, 0)
        shape, _order, dtype = (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(
            file
        )
        if dtype.kind not in "biuf" or len(shape) not in (2, 3) or shape[-1] != shape[-2] or min(shape) < 1:
            message = _("The array holds {kind} in the shape {shape}. A map is a square matrix of numbers.")
            raise file_error(source, message.format(kind=dtype.name, shape=shape))
        grid.check_cells(source, math.prod(shape))
        stack = np.load(io.BytesIO(data), allow_pickle=False).astype(float).reshape(-1, *shape[-2:])
    except (ValueError, EOFError, SyntaxError, TokenError) as error:
        raise _damaged(source, error) from error
    check_counts(source, maps=len(stack))
    names = numbered_names(shape[-1])
    for expert, row, column in np.argwhere(~np.isfinite(stack))[:1]:
        raise refusal(source, names[row], names[column], str(stack[expert, row, column]))
    return [CognitiveMap(names, matrix) for matrix in stack]
