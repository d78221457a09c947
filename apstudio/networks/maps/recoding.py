"""Tables of old and new concept names (recodings), which can be saved and applied to other maps."""

from collections.abc import Mapping
from pathlib import Path

from apstudio.errors import ModelError
from apstudio.formats.cells.headers_and_totals import cell_at, used_columns
from apstudio.formats.cells.options import GUESS, ReadOptions
from apstudio.formats.cells.sheets import read_sheets, row_place
from apstudio.formats.cells.workbook import fill_merged
from apstudio.formats.cells.writing import ResultTable, unescape_formula
from apstudio.formats.files import AnyPath, file_error
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap, name_key
from apstudio.networks.maps.merging import join_concepts

# The headers are not translated, so that a file reads the same in any language.
_HEADERS = "Name", "Joined as"


def recode(
    cognitive_map: CognitiveMap, recoding: Mapping[str, str], combine: str = "mean", self_loops: bool = False
) -> CognitiveMap:
    """Return the map with its concepts renamed and merged by the recoding. Unknown names are ignored."""
    return join_concepts(cognitive_map, resolve_recoding(cognitive_map, recoding), combine, self_loops)


def resolve_recoding(cognitive_map: CognitiveMap, recoding: Mapping[str, str]) -> dict[str, str]:
    """Return the new name of each of the map's recoded concepts, following chains such as A → B → C."""
    by_key = {name_key(old): new for old, new in recoding.items()}
    names = {}
    for concept in cognitive_map.concepts:
        name, seen = concept, set()
        while (key := name_key(name)) in by_key:
            if key in seen:
                raise ModelError(_("The recoding of “{name}” goes round in a circle.").format(name=concept))
            seen.add(key)
            if name_key(name := by_key[key]) == key:
                break
        if name != concept:
            names[concept] = name
    return names


def new_self_loops(cognitive_map: CognitiveMap, recoding: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return the links, of the map or of any expert, that the recoding would turn into self-loops."""
    names = resolve_recoding(cognitive_map, recoding)
    links = (link[:2] for each in (cognitive_map, *cognitive_map.experts) for link in each.named_links())
    return [
        (cause, effect)
        for cause, effect in dict.fromkeys(links)
        if cause != effect and name_key(names.get(cause, cause)) == name_key(names.get(effect, effect))
    ]


def write_recoding(recoding: Mapping[str, str], path: AnyPath) -> None:
    """Write the recoding as `.csv` or `.xlsx`."""
    ResultTable(_("Recoding"), _HEADERS, list(recoding.items())).save(path)


def read_recoding(path: AnyPath, options: ReadOptions = GUESS) -> dict[str, str]:
    """Read a table with a name and its new name in each row. A name with no new name stays as it is."""
    return read_pairs(path, _HEADERS, options)


def read_pairs(path: AnyPath, headers: tuple[str, str], options: ReadOptions = GUESS) -> dict[str, str]:
    """Read a table's two columns with these headers, or their translations, as keys and values.

    A table without those headers must have just two columns.
    """
    sheet = read_sheets(Path(path), options)[0]
    grid = sheet.grid
    start, columns = 0, used_columns(grid)
    spellings = [{name_key(header), name_key(_(header))} for header in headers]
    for number, row in enumerate(grid, 1):
        keys = list(map(name_key, row))
        found = [keys.index(key) for each in spellings for key in sorted(each.intersection(keys))[:1]]
        if len(found) == 2:
            start, columns = number, found
            break
    if len(columns) != 2:
        message = _("The table must have two columns: {first} and {second}.")
        raise file_error(path, message.format(first=headers[0], second=headers[1]))
    body = fill_merged(dict(enumerate(grid[start:], start + 1)), sheet.merges)
    pairs: dict[str, tuple[str, str]] = {}
    for number, row in body.items():
        name, value = (unescape_formula(cell_at(row, at)) for at in columns)
        if name and value and name_key(pairs.setdefault(name_key(name), (name, value))[1]) != name_key(value):
            message = _("“{name}” is given two different values.").format(name=name[:60])
            raise file_error(path, message, row_place(number))
    return dict(pairs.values())
