"""The filled part of a sheet, and the words by which people head its columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from apstudio.formats.cells.grid import Sheet, check_cells

HEADER_DEPTH = 30
"""How many filled rows of titles may stand above a header."""

_CONCEPT = r"(node|concept|factor|variable|component|vertex|id|name|label|концепт|фактор|вершина)?s?"
_ROLES = {
    "cause": rf"{_CONCEPT}(source|from|cause|causal|src|origin|sender|influencing){_CONCEPT}"
    rf"|{_CONCEPT}(источник|причина|от|из|откуда|влияющий){_CONCEPT}|vertex1",
    "effect": rf"{_CONCEPT}(target|to|effect|dst|dest|destination|receiver|influenced|affected){_CONCEPT}"
    rf"|{_CONCEPT}(цель|следствие|при[её]мник|к|в|до|куда|зависимый){_CONCEPT}|vertex2",
    "weight": r"(edge|link|causal)?(weight|w|value|influence|strength|impact)s?"
    r"|(вес|сила|значение|влияние)(связи|влияния)?",
    "sign": r"sign|polarity|знак|полярность",
    "expert": r"(expert|participant|respondent|stakeholder|эксперт|участник|респондент)(id|name)?",
    "notes": r"notes?|comments?|description|примечани[ея]|комментарий|описание",
    "id": r"(node|concept|factor)?(id|code|key|no|number)|код|номер|обозначение",
    "name": r"(node|concept|factor|variable|component)s?(name|label)?|names?|labels?"
    r"|название|имя|наименование|концепт|фактор|понятие|вершина",
    "group": r"group|category|type|cluster|группа|категория|тип",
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
    """A rectangle without empty rows."""

    place: str
    rows: list[list[str]]
    numbers: list[int]
    """Of each row, as a spreadsheet shows them."""

    @classmethod
    def of(cls, sheet: Sheet) -> "Cells":
        grid = _unbracketed(sheet.grid)
        filled = {number: row for number, row in enumerate(grid, 1) if any(row) and not _is_comment(row)}
        width = max(map(len, filled.values()), default=0)
        check_cells(sheet.place, width * len(filled))
        return cls(sheet.place, [row + [""] * (width - len(row)) for row in filled.values()], list(filled))

    def __len__(self) -> int:
        return len(self.rows)

    def below(self, index: int) -> "Cells":
        return Cells(self.place, self.rows[index + 1 :], self.numbers[index + 1 :])

    def last_column_first(self) -> "Cells":
        last = self.used_columns()[-1]
        return Cells(self.place, [[row[last], *row[:last]] for row in self.rows], self.numbers)

    def blocks(self) -> list["Cells"]:
        """The parts that empty rows divide it into."""
        gaps = (at for at in range(1, len(self)) if self.numbers[at] > self.numbers[at - 1] + 1)
        cuts = pairwise((0, *gaps, len(self)))
        return [Cells(self.place, self.rows[start:end], self.numbers[start:end]) for start, end in cuts]

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def used_columns(self) -> list[int]:
        return [index for index, column in enumerate(zip(*self.rows, strict=True)) if any(column)]

    def headers(self) -> Iterator[tuple[int, dict[str, int]]]:
        """Each row that might be a header, with the first column of each role that it names."""
        for index, row in enumerate(self.rows[:HEADER_DEPTH]):
            roles = [(role_of(cell), column) for column, cell in enumerate(row[:HEADER_DEPTH]) if cell]
            yield index, {role: column for role, column in reversed(roles) if role}


def role_of(header: str) -> str:
    match = _ROLE.fullmatch(_bare(header))
    return (match.lastgroup or "") if match else ""


def is_summary(label: str) -> bool:
    """Whether it labels figures about the concepts, such as totals, and is no concept itself."""
    return bool(_SUMMARY.fullmatch(_bare(label)))


def _bare(header: str) -> str:
    return _ASIDES.sub("", header[:80].casefold())


def filled_count(row: Sequence[str]) -> int:
    return len(row) - row.count("")


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith("# ") and filled_count(row) == 1


def _unbracketed(grid: list[list[str]]) -> list[list[str]]:
    """Rows copied from a program, such as `('Rain', 'Crops', 1),` or `[0, 1],`, as plain cells."""

    def is_bracketed(row: list[str]) -> bool:
        filled = [cell for cell in row if cell]
        return filled[0].startswith(_OPENERS) and filled[-1].rstrip(",;").endswith(_CLOSERS)

    sample = [row for row in grid[:HEADER_DEPTH] if any(row)]
    if 2 * sum(map(is_bracketed, sample)) <= len(sample):
        return grid
    return [[cell.strip("()[]{},; ").strip("'\"") for cell in row] for row in grid]
