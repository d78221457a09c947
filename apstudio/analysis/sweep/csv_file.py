"""A sweep's CSV file, from which an interrupted sweep is also resumed.

Each row ends in the plan's fingerprint and a checksum of its cells. A file is resumed or overwritten only if
these show that this same sweep wrote every row.
"""

import csv
import io
import json
import os
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import BinaryIO

from apstudio.analysis.sweep.csv_cells import decode_cell, encode_cell
from apstudio.analysis.sweep.plan import CHECK, CLOCKS, ERROR, OWN_COLUMNS, WARNING, SweepPlan
from apstudio.analysis.sweep.point import Outcome
from apstudio.errors import FileError, FileInUseError
from apstudio.formats.cells.writing import csv_text
from apstudio.formats.files import as_write_errors, file_error, open_for_reading, write_file
from apstudio.i18n import _

_MAX_CELL_LENGTH = 2**31 - 1
_RETRY_SECONDS = 2
_CSV_LIMIT_LOCK = threading.Lock()


def column_names(plan: SweepPlan, outcomes: Mapping[int, Outcome]) -> list[str]:
    """Return the columns of a sweep's CSV file, in an order that is the same whichever run ends first."""
    names = dict.fromkeys(name for point in sorted(outcomes) for name in outcomes[point])
    results = (name for name in names if name not in OWN_COLUMNS)
    own = (CLOCKS, WARNING, ERROR) if WARNING in names else (CLOCKS, ERROR)
    return [*(axis.column for axis in plan.axes), *results, *own]


def csv_lines(plan: SweepPlan, outcomes: Mapping[int, Outcome]) -> Iterator[str]:
    columns = column_names(plan, outcomes)
    yield csv_text([[*map(encode_cell, columns), CHECK]])
    for point in sorted(outcomes):
        yield _format_row(plan, columns, point, outcomes[point])


def write_csv(path: Path, plan: SweepPlan, outcomes: Mapping[int, Outcome]) -> None:
    def write(file: BinaryIO) -> None:
        # Without the byte order mark, Excel does not read the file as UTF-8.
        file.write("\ufeff".encode())
        file.writelines(line.encode() for line in csv_lines(plan, outcomes))

    write_file(path, write)


class SweepFile:
    """The output file of a running sweep. Rows are appended as they finish, and sorted at the end."""

    def __init__(self, path: Path, plan: SweepPlan) -> None:
        self.path = path
        self._plan = plan
        self._columns: list[str] = []
        self._last_stamp: tuple[int, int] | None = None
        self._retry_at: float | None = None

    @property
    def is_behind(self) -> bool:
        """Whether some finished rows are not in the file yet, because another program had it open."""
        return self._retry_at is not None

    def read_outcomes(self) -> dict[int, Outcome]:
        """Return the outcomes already in the file. Raise `FileError` if this sweep did not write it."""
        with as_write_errors(self.path):
            self._last_stamp = self._stamp()
            if self._last_stamp is None:
                return {}
            if not self.path.is_file():
                raise self._error(_("This is not a plain file."))
        with (
            _long_cells_allowed(),
            open_for_reading(self.path) as file,
            io.TextIOWrapper(file, "utf-8-sig", "replace", newline="") as text,
        ):
            try:
                return dict(self._read_rows(csv.reader(text)))
            except (csv.Error, ValueError, KeyError):
                raise self._error(_("This file is not as a sweep wrote it.")) from None

    def add(self, point: int, outcomes: Mapping[int, Outcome]) -> None:
        if self.is_behind or not outcomes[point].keys() <= set(self._columns):
            self.try_rewrite(outcomes)
            return
        with self._postpone_if_in_use(), self._guard_against_changes(), self.path.open("ab") as file:
            file.write(_format_row(self._plan, self._columns, point, outcomes[point]).encode())

    def try_rewrite(self, outcomes: Mapping[int, Outcome]) -> None:
        """Rewrite the file, or postpone that for `_RETRY_SECONDS` while another program has it open."""
        if monotonic() >= (self._retry_at or 0):
            with self._postpone_if_in_use():
                self.rewrite(outcomes)

    def rewrite(self, outcomes: Mapping[int, Outcome]) -> None:
        with self._guard_against_changes():
            write_csv(self.path, self._plan, outcomes)
            self._columns = column_names(self._plan, outcomes)
            self._retry_at = None

    def _read_rows(self, reader: Iterator[list[str]]) -> Iterator[tuple[int, Outcome]]:
        header, axes = next(reader, None), self._plan.axes
        if header is None:
            return
        if header[-2:] != [ERROR, CHECK] or CLOCKS not in header:
            raise ValueError
        columns = [decode_cell(cell) for cell in header[:-1]]
        places = [{encode_cell(value): place for place, value in enumerate(axis.values)} for axis in axes]
        rows = filter(any, reader)
        for row in rows:
            if self._is_truncated(row, len(header), places) and next(rows, None) is None:
                return
            cells = dict(zip(columns, row[:-1], strict=True))
            if not row[-1].startswith(self._plan.fingerprint):
                raise self._error(_("This file holds a sweep of another project, procedure or grid."))
            if row[-1] != _checksum(self._plan, cells):
                raise ValueError
            point = 0
            for axis, place in zip(axes, places, strict=True):
                point = point * len(axis.values) + place[cells.pop(axis.column)]
            yield point, {name: decode_cell(cell) for name, cell in cells.items() if cell}

    def _is_truncated(self, row: list[str], width: int, places: list[dict[str, int]]) -> bool:
        """Return whether a row is the unfinished start of one of this sweep's rows, as a crash can leave."""
        fingerprint = self._plan.fingerprint
        if len(row) >= width:
            is_short = len(row) == width and len(row[-1]) < len(_checksum(self._plan, {}))
            if not (is_short and fingerprint.startswith(row[-1][: len(fingerprint)])):
                return False
        for cell, known in zip(row, places, strict=False):
            if not any(each.startswith(cell.rstrip("\N{REPLACEMENT CHARACTER}")) for each in known):
                return False
        with self.path.open("rb") as file:
            file.seek(-1, os.SEEK_END)
            return file.read() != b"\n"

    @contextmanager
    def _postpone_if_in_use(self) -> Iterator[None]:
        try:
            yield
        except FileInUseError:
            self._retry_at = monotonic() + _RETRY_SECONDS

    @contextmanager
    def _guard_against_changes(self) -> Iterator[None]:
        """Wrap a write to the file. Raise `FileError` first if another program has changed the file."""
        with as_write_errors(self.path):
            if self._stamp() != self._last_stamp:
                raise self._error(_("Something else has changed this file during the sweep."))
            try:
                yield
            finally:
                self._last_stamp = self._stamp()

    def _stamp(self) -> tuple[int, int] | None:
        status = self.path.stat() if self.path.exists() else None
        return (status.st_size, status.st_mtime_ns) if status else None

    def _error(self, reason: str) -> FileError:
        return file_error(
            self.path, reason + " " + _("It is left alone. Choose another name, or move it away.")
        )


@contextmanager
def _long_cells_allowed() -> Iterator[None]:
    """Lift the limit on a cell's length, and then restore it: `csv` has one limit for the whole process."""
    with _CSV_LIMIT_LOCK:
        earlier = csv.field_size_limit(_MAX_CELL_LENGTH)
        try:
            yield
        finally:
            csv.field_size_limit(earlier)


def _format_row(plan: SweepPlan, columns: list[str], point: int, outcome: Outcome) -> str:
    cells = {name: encode_cell(value) for name, value in (plan.values(point) | outcome).items()}
    return csv_text([[*(cells.get(name, "") for name in columns), _checksum(plan, cells)]])


def _checksum(plan: SweepPlan, cells: Mapping[str, str]) -> str:
    filled = sorted((encode_cell(name), cell) for name, cell in cells.items() if cell)
    return f"{plan.fingerprint}-{zlib.crc32(json.dumps(filled).encode()):08x}"
