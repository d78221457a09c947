"""Holds the non-empty rows of a sheet, and recognises column headers such as From, To and Weight."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from apstudio.errors import FileError
from apstudio.formats.cells.options import find_column
from apstudio.formats.cells.sheets import Sheet, check_cell_count, filled_count
from apstudio.formats.cells.workbook import Merges, fill_merged
from apstudio.i18n import _
from apstudio.networks.maps.files.context import NotAMapError

HEADER_DEPTH = 30
"""A header is looked for among this many non-empty rows at the top of a sheet."""

_CONCEPT = r"(node|concept|factor|variable|component|vertex|id|name|label|концепт|фактор|вершина)?s?"
_ROLES = {
    "cause": rf"{_CONCEPT}(source|from|cause|causal|src|origin|sender|influencing){_CONCEPT}"
    rf"|{_CONCEPT}(influencer|driver|predictor){_CONCEPT}"
    rf"|{_CONCEPT}(источник|причина|от|из|откуда|влияющий){_CONCEPT}|(vertex|node)1"
    r"|(что|кто)(влияет|воздействует)|причины|отчегозависит"
    r"|(влияющ|воздействующ|независим)\w\w(факторы?|переменн\w\w)?",
    "effect": rf"{_CONCEPT}(target|to|effect|dst|dest|destination|receiver|influenced|affected){_CONCEPT}"
    rf"|{_CONCEPT}(outcome|consequence){_CONCEPT}"
    rf"|{_CONCEPT}(цель|следствие|при[её]мник|к|в|до|куда|зависимый){_CONCEPT}|(vertex|node)2"
    r"|на(что|кого)(влияет|воздействует)|(по)?следстви[яе]|чтозависит|зависим\w\w(факторы?|переменн\w\w)?",
    "weight": r"(edge|link|causal)?(weight|w|value|influence|strength|impact)s?"
    r"|(вес|сила|значение|влияние)(связи|влияния)?",
    "sign": r"sign|polarity|знак|полярность",
    "expert": r"(expert|participant|respondent|stakeholder|эксперт|участник|респондент)(id|name)?",
    "notes": r"notes?|comments?|description|примечани[ея]|комментарий|описание",
    "id": r"(node|concept|factor)?(id|code|key|no|number)|код|номер|обозначение",
    "name": r"(node|concept|factor|variable|component)s?(name|label)?|names?|labels?"
    r"|название|имя|наименование|концепт|фактор|понятие|вершина",
    "group": r"group|category|type|cluster|группа|категория|тип",
    "end": r"parent|child|head|tail|start|end|input|output|antecedent|consequent|(in)?dependent|response"
    r"|(var|variable|concept|factor|концепт|фактор)[12ab]|результат|начало|конец",
    "x": r"x",
    "y": r"y",
}
_ROLE = re.compile("|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items()))
_SUMMARY = re.compile(
    r"(row|column|col|grand)?(totals?|sums?|mean|average)|(in|out)?degree|centrality|od|id|σ"
    r"|(initial|activation)(state|value|vector|level)?s?|итого|всего|сумма|среднее|центральность"
    r"|начальн(ое|ые|ый)(значени[ея]|состояни[ея]|вектор|уровень)"
)
_ASIDES = re.compile(r"\(.*|[\W_]")
_OPENERS, _CLOSERS = tuple("([{"), tuple(")]}")


@dataclass(frozen=True)
class Cells:
    """The filled part of a sheet: rows of equal length, with the empty rows left out."""

    place: str
    rows: list[list[str]]
    numbers: list[int]
    """The number of each row, as a spreadsheet shows it."""
    merges: Merges = field(default_factory=dict)

    @classmethod
    def from_sheet(cls, sheet: Sheet, missing: Collection[str] = ()) -> "Cells":
        grid = _strip_brackets(sheet.grid)
        if missing:
            grid = [["" if cell in missing else cell for cell in row] for row in grid]
        filled = {number: row for number, row in enumerate(grid, 1) if any(row) and not _is_comment(row)}
        width = max(map(len, filled.values()), default=0)
        check_cell_count(sheet.place, width * len(filled))
        rows = [row + [""] * (width - len(row)) for row in filled.values()]
        return cls(sheet.place, rows, list(filled), sheet.merges)

    def __len__(self) -> int:
        return len(self.rows)

    def numbered(self) -> Iterator[tuple[int, list[str]]]:
        return zip(self.numbers, self.rows, strict=True)

    def with_rows(self, rows: Mapping[int, list[str]]) -> "Cells":
        """Return a copy whose rows are `rows`, a mapping from each row's number in the sheet to its cells."""
        return Cells(self.place, list(rows.values()), list(rows))

    def below(self, index: int) -> "Cells":
        return replace(self, rows=self.rows[index + 1 :], numbers=self.numbers[index + 1 :])

    def unmerged(self) -> "Cells":
        """Return a copy in which each merged cell is repeated in all the rows that it spans."""
        return self.with_rows(fill_merged(dict(self.numbered()), self.merges)) if self.merges else self

    def with_column_first(self, column: int) -> "Cells":
        rows = [[row[column], *row[:column], *row[column + 1 :]] for row in self.rows]
        return Cells(self.place, rows, self.numbers)

    def blocks(self) -> list["Cells"]:
        """Return the groups of consecutive rows that empty rows separate in the sheet."""
        gaps = (at for at in range(1, len(self)) if self.numbers[at] > self.numbers[at - 1] + 1)
        cuts = pairwise((0, *gaps, len(self)))
        return [Cells(self.place, self.rows[start:end], self.numbers[start:end]) for start, end in cuts]

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def used_columns(self) -> list[int]:
        return [index for index, column in enumerate(zip(*self.rows, strict=True)) if any(column)]

    def first_filled(self, column: int) -> tuple[int, str]:
        """Return the row number and the text of the column's first filled cell."""
        return next((number, row[column]) for number, row in self.numbered() if row[column])

    def find_column(self, header: Sequence[str], name: str) -> int:
        """Return the index of the column that `name` gives, by its header or by its number from 1."""
        try:
            return find_column(header, name, "")
        except FileError as error:
            raise NotAMapError(self.place, str(error)) from None

    def find_label_column(self, name: str) -> int:
        """Return the index of a column, given its number from 1 or the text of a cell near its top."""
        headers = (row for row in self.rows[:HEADER_DEPTH] if not name.isdecimal() and name in row)
        return self.find_column(next(headers, [""] * len(self.rows[0])), name)

    def header_candidates(self, header: int | None) -> Sequence[int]:
        """Return the indexes of the rows that may be the header.

        `header` is the user's choice: a row's number in the sheet, False for no header, or None to try the
        first rows.
        """
        if header is None:
            return range(min(len(self), HEADER_DEPTH))
        if header and header not in self.numbers:
            message = _("Row {number} is empty, so it is no header.")
            raise NotAMapError(self.place, message.format(number=header))
        return [self.numbers.index(header)] if header else []


def role_of(header: str) -> str:
    """Return what a column with this header holds, such as "cause" for From, or "" if that is unknown."""
    match = _ROLE.fullmatch(normalize_header(header))
    return (match.lastgroup or "") if match else ""


def is_summary(label: str) -> bool:
    """Return whether the label names a row or column of statistics, such as totals, and not a concept."""
    return bool(_SUMMARY.fullmatch(normalize_header(label)))


def normalize_header(header: str) -> str:
    return _ASIDES.sub("", header[:80].casefold())


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith("# ") and filled_count(row) == 1


def _strip_brackets(grid: list[list[str]]) -> list[list[str]]:
    """Turn rows copied from a program, such as `('Rain', 'Crops', 1),`, into plain cells."""

    def is_bracketed(row: list[str]) -> bool:
        filled = [cell for cell in row if cell]
        return filled[0].startswith(_OPENERS) and filled[-1].rstrip(",;").endswith(_CLOSERS)

    sample = [row for row in grid[:HEADER_DEPTH] if any(row)]
    if 2 * sum(map(is_bracketed, sample)) <= len(sample):
        return grid
    return [[cell.strip("()[]{},; ").strip("'\"") for cell in row] for row in grid]
