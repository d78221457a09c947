"""Reads cognitive maps from a file or from pasted text, detecting the format from the content."""

import io
import json
import math
import re
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree
from numpy.lib.format import MAGIC_PREFIX

from apstudio.errors import ModelError, did_you_mean
from apstudio.formats.cells import sheets
from apstudio.formats.cells.options import MAP_OPTIONS, ReadOptions
from apstudio.formats.cells.workbook import is_workbook
from apstudio.formats.cells.writing import unescape_formula
from apstudio.formats.files import AnyPath, as_file_errors, read_bytes, require_path
from apstudio.i18n import N_, _
from apstudio.networks.maps.cognitive_map import CognitiveMap, distinct_names
from apstudio.networks.maps.files.context import (
    LAYOUTS,
    ImportContext,
    ImportNote,
    MapImport,
    NotAMapError,
    check_counts,
)
from apstudio.networks.maps.files.gexf import read_gexf
from apstudio.networks.maps.files.graphml import read_graphml
from apstudio.networks.maps.files.mental_modeler import read_mental_modeler, xml_to_json
from apstudio.networks.maps.files.pajek import read_pajek
from apstudio.networks.maps.files.spreadsheets.plain_matrix import numbered_names
from apstudio.networks.maps.files.spreadsheets.sheets import maps_in_sheets
from apstudio.networks.maps.files.weights import validate_scale, weight_error

Scale = Mapping[str, float]


_NEXT_BRACKET = re.compile(r"(?<=[\d.][])}]), ?(?=[\[({])")
_LEADING_COMMENTS = re.compile(r"(?:[#%] [^\n,;\t]*\n)+")
_HEAD_LENGTH = 4096
_XML_DECLARATION = re.compile(r"^<\?xml[^>]*>")
_XML = r"<(\?xml|!--|!DOCTYPE|html|mentalmodeler|graphml|gexf|xmile|mxfile|[\w:]+\s[^>]*xmlns)"
_JSON = r'\{\s*("[^"\n]*"\s*:|\})|\[\s*\{\s*"[^"\n]*"\s*:'
_PAJEK = r"((%|\*network)[^\r\n]*[\r\n]\s*)*\*vertices\s"
_OTHER_TOOLS_KEYS = {"links", "edges", "connections", "relations", "relationships", "weights", "matrix"}
_RETYPE = N_("List its links in a spreadsheet, under the headers From, To and Weight, and import that.")
_EXPORT = N_("Open it in a graph editor such as Gephi, yEd or Cytoscape, and export it as GraphML.")
# Each unsupported format has a name, a pattern for the start of its text, and advice on converting it.
_UNSUPPORTED_TEXTS = (
    ("Vensim", r"\{UTF-8\}|(?s:.*?)^\\\\\\---///|[^~]*=[^~]*^\t~[^~]*~[^~|]*\|", _RETYPE),
    ("Loopy", r'(https?://\S*loopy\S*data=)?\[\[\[\d+(,-?[\d.]+){3},("|%22)', _RETYPE),
    ("GML", r"((Creator|Version|#)[^\n]*\n\s*)*graph\s*\[", _EXPORT),
    ("Graphviz DOT", r'((//|#)[^\n]*\n\s*)*(strict\s+)?(di)?graph(\s+(\w+|"[^"]*"))?\s*\{', _EXPORT),
    ("UCINET DL", r"dl[\s,]+n[rc]?\s*=", _EXPORT),
    ("Netdraw VNA", r"\*node data", _EXPORT),
    ("GDF", r"nodedef>", _EXPORT),
    ("Tulip", r"\(tlp\s", _EXPORT),
    ("Mermaid", r"(flowchart|graph) +(TB|TD|BT|LR|RL)\s*[\n;]", _RETYPE),
)
_UNSUPPORTED_XML_ROOTS = {
    "xmile": ("Stella (XMILE)", _RETYPE),
    "insightmakermodel": ("Insight Maker", _RETYPE),
    "mxfile": ("draw.io", _RETYPE),
    "mxgraphmodel": ("draw.io", _RETYPE),
    "cmap": ("CmapTools (CXL)", _RETYPE),
    "svg": ("SVG", _RETYPE),
    "html": ("HTML", _RETYPE),
    "graph": ("XGMML", _EXPORT),
}


def read_maps(
    path: AnyPath, *, transpose: bool = False, scale: Scale | None = None, **options: Any
) -> list[CognitiveMap]:
    """Read a map for each sheet, expert or file. What is left out or renamed gives an `ImportNote` warning.

    `transpose` takes columns as the causes, and `scale` gives terms other strengths, as in `{"VH": 0.9}`.
    The other keywords, listed in `MAP_OPTIONS`, replace the reader's guesses. A file with two likely
    readings raises a `FileError` that names the option to give.
    """
    found = import_maps(path, transpose=transpose, scale=scale, **options)
    for note in found.notes:
        warnings.warn(f"{path}: {note}", ImportNote, stacklevel=2)
    return found.maps


def import_maps(
    path: AnyPath, *, transpose: bool = False, scale: Scale | None = None, **options: Any
) -> MapImport:
    """Read the cognitive maps in a file, and return them with a record of how the file was read."""
    context = ImportContext(validate_scale(scale), ReadOptions.from_keywords(options, MAP_OPTIONS))
    return import_source(require_path(path), context, transpose)


def import_pasted(
    text: str, *, transpose: bool = False, scale: Scale | None = None, **options: Any
) -> MapImport:
    """Read maps as `import_maps` does, but from text, such as cells copied from a spreadsheet."""
    context = ImportContext(validate_scale(scale), ReadOptions.from_keywords(options, MAP_OPTIONS))
    return import_source(text, context, transpose)


def import_source(content: Path | str, context: ImportContext, transpose: bool = False) -> MapImport:
    """Read the cognitive maps in a file (a `Path`) or in pasted text (a `str`).

    The options that the reader guesses are recorded in `context`, even if it then raises `FileError`.
    """
    context.source = str(content) if isinstance(content, Path) else _("Pasted cells")
    with as_file_errors(ModelError, context.source):
        if (layout := context.options.layout) not in (None, *LAYOUTS):
            message = _("The layout must be matrix, links or survey.")
            raise ModelError(message + did_you_mean(str(layout), LAYOUTS))
        if isinstance(content, Path):
            name, maps = content.stem, _maps_in_bytes(read_bytes(content, sheets.MAX_BYTES), context)
        else:
            name, maps = _("Pasted map"), _maps_in_text(content, context)
    names = distinct_names(each.name or name for each in maps)
    maps = [each.replace(name=own_name) for each, own_name in zip(maps, names, strict=True)]
    return MapImport(
        [each.transposed() for each in maps] if transpose else maps,
        list(dict.fromkeys(context.notes)),
        dict(sorted(context.terms.items(), key=lambda term: term[1])),
        replace(context.options, **context.used),
    )


def _maps_in_bytes(data: bytes, context: ImportContext) -> list[CognitiveMap]:
    if data.startswith(MAGIC_PREFIX):
        return _read_array(data, context)
    if is_workbook(data):
        return maps_in_sheets(sheets.parse_sheets(data, context.source), context)
    encoding = context.options.encoding or sheets.detect_encoding(data, context.source)
    context.record(encoding=encoding)
    return _maps_in_text(sheets.decode_text(data, context.source, encoding), context)


def _maps_in_text(text: str, context: ImportContext) -> list[CognitiveMap]:
    if maps := _read_text_format(text, context):
        return maps
    if text.lstrip().startswith(("[", "(", "{")):
        text = _NEXT_BRACKET.sub("\n", text)
    elif comments := _LEADING_COMMENTS.match(text):
        # Leading comments are blanked, or their words would be read as cells where spaces divide the columns.
        context.note(_("Comments were left out: {names}."), comments[0].splitlines())
        text = "\n" * comments[0].count("\n") + text[comments.end() :]
    sheet = sheets.parse_sheet(text, context.source, context.options, wide=True)
    if sheet.kinds:
        message = _("This is a table in Weka's ARFF format, not a map. Import it as a table.")
        raise NotAMapError(context.source, message)
    context.record(separator=sheet.options.separator)
    if "'" in text:
        sheet = replace(sheet, grid=[list(map(unescape_formula, row)) for row in sheet.grid])
    return maps_in_sheets([sheet], context)


def _read_text_format(text: str, context: ImportContext) -> list[CognitiveMap] | None:
    """Read the maps in XML, JSON or Pajek text. Return None for text that should be read as a table."""
    text = text.lstrip()
    head = text[:_HEAD_LENGTH]
    for pattern, read in ((_XML, _read_xml), (_JSON, _read_json), (_PAJEK, read_pajek)):
        if re.match(pattern, head, re.IGNORECASE):
            return read(text, context)
    for name, pattern, advice in _UNSUPPORTED_TEXTS:
        if re.match(pattern, head, re.IGNORECASE | re.MULTILINE):
            raise _unsupported_error(name, advice)
    return None


def _read_xml(text: str, context: ImportContext) -> list[CognitiveMap]:
    try:
        root: Element = ElementTree.fromstring(_XML_DECLARATION.sub("", text))
    except (ParseError, DefusedXmlException, UnicodeError) as error:
        raise _damaged_error(error) from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    tag = root.tag.casefold()
    if tag == "graphml":
        return read_graphml(root, context)
    if tag == "gexf":
        return read_gexf(root, context)
    if tag == "mentalmodeler":
        return [read_mental_modeler(xml_to_json(root), context)]
    if tag in _UNSUPPORTED_XML_ROOTS:
        raise _unsupported_error(*_UNSUPPORTED_XML_ROOTS[tag])
    message = _("This XML is not GraphML, GEXF or Mental Modeler's. Save the map as GraphML, xlsx or CSV.")
    raise ModelError(message)


def _read_json(text: str, context: ImportContext) -> list[CognitiveMap]:
    try:
        tree = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise _damaged_error(error) from error
    # Other tools also have "concepts", but they keep the links beside them and not inside each concept.
    if not isinstance(tree, dict) or "concepts" not in tree or tree.keys() & _OTHER_TOOLS_KEYS:
        message = _("This is the JSON of another tool, and only Mental Modeler's JSON is read.")
        raise ModelError(f"{message} {_(_RETYPE)}")
    return [read_mental_modeler(tree, context)]


def _read_array(data: bytes, context: ImportContext) -> list[CognitiveMap]:
    """Read a NumPy .npy file that holds one square matrix, or a stack of them with one for each expert."""
    file, npy = io.BytesIO(data), np.lib.format
    try:
        is_old = npy.read_magic(file) == (1, 0)
        shape, _order, dtype = npy.read_array_header_1_0(file) if is_old else npy.read_array_header_2_0(file)
        if dtype.kind not in "biuf" or len(shape) not in (2, 3) or shape[-1] != shape[-2] or min(shape) < 1:
            message = _("The array holds {kind} in the shape {shape}. A map is a square matrix of numbers.")
            raise ModelError(message.format(kind=dtype.name, shape=shape))
        sheets.check_cell_count(context.source, math.prod(shape))
        stack = np.load(io.BytesIO(data), allow_pickle=False).astype(float).reshape(-1, *shape[-2:])
    except (ValueError, EOFError, SyntaxError, TokenError) as error:
        raise _damaged_error(error) from error
    check_counts(context.source, maps=len(stack))
    names = numbered_names(shape[-1])
    for expert, row, column in np.argwhere(~np.isfinite(stack))[:1]:
        raise weight_error(context.source, names[row], names[column], str(stack[expert, row, column]))
    return [CognitiveMap(names, matrix) for matrix in stack]


def _unsupported_error(name: str, advice: str) -> ModelError:
    message = _("This file is in the format of {name}, which is not read.").format(name=name)
    return ModelError(f"{message} {_(advice)}")


def _damaged_error(error: Exception) -> ModelError:
    message = _("The file is damaged or cut short ({reason}). Save it again.")
    return ModelError(message.format(reason=f"{error!s:.120}"))
