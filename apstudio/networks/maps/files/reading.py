"""Reading maps from a file or from pasted text. The content decides the format."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.lib.format import MAGIC_PREFIX

from apstudio.errors import ModelError, did_you_mean
from apstudio.formats.cells import grid
from apstudio.formats.cells.formulas import unescape_formula
from apstudio.formats.cells.options import MAP_OPTIONS, ReadOptions
from apstudio.formats.cells.workbook import is_workbook
from apstudio.formats.files import AnyPath, file_error, read_bytes
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.context import LAYOUTS, ImportContext, ImportNote, MapImport, NotAMapError
from apstudio.networks.maps.files.file_formats import read_array, read_text_format
from apstudio.networks.maps.files.layouts.sheets import maps_in_sheets
from apstudio.networks.maps.files.weights import validate_scale
from apstudio.networks.maps.names import distinct_names

Scale = Mapping[str, float]


_NEXT_BRACKET = re.compile(r"(?<=[\d.][])}]), ?(?=[\[({])")
_LEADING_COMMENTS = re.compile(r"(?:[#%] [^\n,;\t]*\n)+")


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
    """Read maps as `read_maps` does, and return them with the notes, terms and options of the reading."""
    context = ImportContext(validate_scale(scale), ReadOptions.from_keywords(options, MAP_OPTIONS))
    return import_source(Path(path), context, transpose)


def import_pasted(
    text: str, *, transpose: bool = False, scale: Scale | None = None, **options: Any
) -> MapImport:
    context = ImportContext(validate_scale(scale), ReadOptions.from_keywords(options, MAP_OPTIONS))
    return import_source(text, context, transpose)


def import_source(content: Path | str, context: ImportContext, transpose: bool = False) -> MapImport:
    """Read the maps in a file or pasted text. Even if that fails, `context` has the options guessed."""
    context.source = str(content) if isinstance(content, Path) else _("Pasted cells")
    try:
        if (layout := context.options.layout) not in (None, *LAYOUTS):
            message = _("The layout must be matrix, links or survey.")
            raise ModelError(message + did_you_mean(str(layout), LAYOUTS))
        if isinstance(content, Path):
            name, maps = content.stem, _maps_in_bytes(read_bytes(content, grid.MAX_BYTES), context)
        else:
            name, maps = _("Pasted map"), _maps_in_text(content, context)
    except ModelError as error:
        raise file_error(context.source, str(error)) from error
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
        return read_array(data, context)
    if is_workbook(data):
        return maps_in_sheets(grid.parse_sheets(data, context.source), context)
    encoding = context.options.encoding or grid.detect_encoding(data, context.source)
    context.record(encoding=encoding)
    return _maps_in_text(grid.decode_text(data, context.source, encoding), context)


def _maps_in_text(text: str, context: ImportContext) -> list[CognitiveMap]:
    if maps := read_text_format(text, context):
        return maps
    if text.lstrip().startswith(("[", "(", "{")):
        text = _NEXT_BRACKET.sub("\n", text)
    elif comments := _LEADING_COMMENTS.match(text):
        # Leading comments are blanked, or their words would be read as cells where spaces divide the columns.
        context.note(_("Comments were left out: {names}."), comments[0].splitlines())
        text = "\n" * comments[0].count("\n") + text[comments.end() :]
    sheet = grid.parse_sheet(text, context.source, context.options, wide=True)
    if sheet.kinds:
        message = _("This is a table in Weka's ARFF format, not a map. Import it as a table.")
        raise NotAMapError(context.source, message)
    context.record(separator=sheet.options.separator)
    if "'" in text:
        sheet = replace(sheet, grid=[list(map(unescape_formula, row)) for row in sheet.grid])
    return maps_in_sheets([sheet], context)
