"""A sweep's CSV file, which is also all that resuming needs.

Each row ends in a check: the plan's fingerprint and a sum of the row's cells. So a file is taken up, and
written over, only if this very sweep wrote every row of it.
"""

import csv
import io
import json
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from apstudio.analysis.sweep.cells import cell_of, value_in
from apstudio.analysis.sweep.plan import CHECK, CLOCKS, ERROR, OWN_COLUMNS, WARNING, Plan
from apstudio.analysis.sweep.point import Outcome
from apstudio.errors import FileError
from apstudio.formats.files import file_error, reading, unwritable, write_file
from apstudio.i18n import _

_LONGEST_CELL = 2**31 - 1


def columns_of(plan: Plan, outcomes: Mapping[int, Outcome]) -> list[str]:
    """In an order that does not depend on which point finished first."""
    names = dict.fromkeys(name for point in sorted(outcomes) for name in outcomes[point])
    results = (name for name in names if name not in OWN_COLUMNS)
    own = (CLOCKS, WARNING, ERROR) if WARNING in names else (CLOCKS, ERROR)
    return [*(axis.column for axis in plan.axes), *results, *own]


def csv_lines(plan: Plan, outcomes: Mapping[int, Outcome]) -> Iterator[str]:
    columns = columns_of(plan, outcomes)
    yield _line([*map(cell_of, columns), CHECK])
    for point in sorted(outcomes):
        yield _row(plan, columns, point, outcomes[point])


def write_csv(path: Path, plan: Plan, outcomes: Mapping[int, Outcome]) -> None:
    def write(file: BinaryIO) -> None:
        # Without the byte order mark, Excel does not read the file as UTF-8.
        file.write("\ufeff".encode())
        file.writelines(line.encode() for line in csv_lines(plan, outcomes))

    write_file(path, write)


class SweepFile:
    """Rows are added as they finish, and put in the grid's order at the end."""

    def __init__(self, path: Path, plan: Plan) -> None:
        self.path = path
        self._plan = plan
        self._columns: list[str] = []
        self._as_left: tuple[int, int] | None = None

    def take_up(self) -> dict[int, Outcome]:
        """The rows that it holds. A file that is anything else is refused."""
        with _writing(self.path):
            self._as_left = self._stamp()
            if self._as_left is None:
                return {}
            if not self.path.is_file():
                raise self._refusal(_("This is not a plain file."))
        csv.field_size_limit(_LONGEST_CELL)
        with reading(self.path) as file, io.TextIOWrapper(file, "utf-8-sig", "replace", newline="") as text:
            try:
                return dict(self._rows(csv.reader(text)))
            except (csv.Error, ValueError, KeyError):
                raise self._refusal(_("This file is not as a sweep wrote it.")) from None

    def add(self, point: int, outcomes: Mapping[int, Outcome]) -> None:
        if not outcomes[point].keys() <= set(self._columns):
            self.rewrite(outcomes)
            return
        with self._untouched(), self.path.open("ab") as file:
            file.write(_row(self._plan, self._columns, point, outcomes[point]).encode())

    def rewrite(self, outcomes: Mapping[int, Outcome]) -> None:
        with self._untouched():
            write_csv(self.path, self._plan, outcomes)
            self._columns = columns_of(self._plan, outcomes)

    def _rows(self, reader: Iterator[list[str]]) -> Iterator[tuple[int, Outcome]]:
        header, axes = next(reader, None), self._plan.axes
        if header is None:
            return
        if header[-2:] != [ERROR, CHECK] or CLOCKS not in header:
            raise ValueError
        columns = [value_in(cell) for cell in header[:-1]]
        places = [{cell_of(value): place for place, value in enumerate(axis.values)} for axis in axes]
        rows = filter(any, reader)
        for row in rows:
            if self._is_cut_short(row, len(header), places) and next(rows, None) is None:
                return
            cells = dict(zip(columns, row[:-1], strict=True))
            if not row[-1].startswith(self._plan.fingerprint):
                raise self._refusal(_("This file holds a sweep of another project, procedure or grid."))
            if row[-1] != _check(self._plan, cells):
                raise ValueError
            point = 0
            for axis, place in zip(axes, places, strict=True):
                point = point * len(axis.values) + place[cells.pop(axis.column)]
            yield point, {name: value_in(cell) for name, cell in cells.items() if cell}

    def _is_cut_short(self, row: list[str], width: int, places: list[dict[str, int]]) -> bool:
        """Whether it is the beginning of a row of this sweep, as a crash can leave at the file's end."""
        fingerprint = self._plan.fingerprint
        if len(row) >= width:
            is_short = len(row) == width and len(row[-1]) < len(_check(self._plan, {}))
            if not (is_short and fingerprint.startswith(row[-1][: len(fingerprint)])):
                return False
        for cell, known in zip(row, places, strict=False):
            if not any(each.startswith(cell.rstrip("\N{REPLACEMENT CHARACTER}")) for each in known):
                return False
        with self.path.open("rb") as file:
            file.seek(-1, os.SEEK_END)
            return file.read() != b"\n"

    @contextmanager
    def _untouched(self) -> Iterator[None]:
        with _writing(self.path):
            if self._stamp() != self._as_left:
                raise self._refusal(_("Something else has changed this file during the sweep."))
            try:
                yield
            finally:
                self._as_left = self._stamp()

    def _stamp(self) -> tuple[int, int] | None:
        status = self.path.stat() if self.path.exists() else None
        return (status.st_size, status.st_mtime_ns) if status else None

    def _refusal(self, reason: str) -> FileError:
        return file_error(
            self.path, reason + " " + _("It is left alone. Choose another name, or move it away.")
        )


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unwritable(path, error) from error


def _row(plan: Plan, columns: list[str], point: int, outcome: Outcome) -> str:
    cells = {name: cell_of(value) for name, value in (plan.values(point) | outcome).items()}
    return _line([*(cells.get(name, "") for name in columns), _check(plan, cells)])


def _check(plan: Plan, cells: Mapping[str, str]) -> str:
    filled = sorted((cell_of(name), cell) for name, cell in cells.items() if cell)
    return f"{plan.fingerprint}-{zlib.crc32(json.dumps(filled).encode()):08x}"


def _line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()
