"""Writes a trace, the clock-by-clock log of a run, as CSV, NPZ or VCD. Its length is not limited."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike, NDArray
from vcd import VCDWriter

from apstudio.formats.cells.writing import csv_text, escape_formula
from apstudio.formats.files import AnyPath, file_error, write_file
from apstudio.i18n import _

_MAX_BYTES_WAITING = 16 * 2**20
_MAX_VCD_WIDTH = 1024


class TraceTrack(NamedTuple):
    """One output port of one node in a trace."""

    name: str
    width: int
    real_valued: bool = False
    """True if the port outputs a number for each neuron, and false if it outputs a set of firing neurons."""
    neuron_names: tuple[str, ...] = ()


class TraceSample(NamedTuple):
    output: NDArray[Any]
    """The indices of the firing neurons or, for a real-valued port, the value of each neuron."""
    firing: int
    best: str | None
    overlap: float


class TraceFrame(NamedTuple):
    clock: int
    signals: Mapping[str, str]
    """Maps the name of each control signal of this clock, such as "present(CU)", to its arguments as text."""
    samples: Mapping[int, TraceSample]
    """The samples by index in `TraceData.tracks`. Frames after the first hold only those that changed."""


class TraceData(NamedTuple):
    tracks: Sequence[TraceTrack]
    signals: Sequence[str]
    frames: Iterable[TraceFrame]


def write_trace(path: AnyPath, trace: TraceData) -> None:
    """Write the trace atomically, in the format that the path's suffix names."""
    write = _WRITERS.get(Path(path).suffix.lower())
    if write is None:
        raise file_error(path, _("A trace is written as .csv, .npz or .vcd. End its name with one of these."))
    write_file(path, lambda file: write(file, trace))


def _write_csv(file: BinaryIO, trace: TraceData) -> None:
    # Without the byte order mark, Excel does not read the file as UTF-8.
    text = io.TextIOWrapper(file, "utf-8-sig", "backslashreplace", newline="")
    table, tracks = csv.writer(text), trace.tracks
    table.writerow(["clock", "signals", *(column for track in tracks for column in _csv_columns(track))])
    cells = [""] * len(tracks)
    for frame in trace.frames:
        for number, sample in frame.samples.items():
            cells[number] = _csv_line(_csv_cells(tracks[number], sample))
        signals = "; ".join(f"{name}: {args}" if args else name for name, args in frame.signals.items())
        text.write(",".join((_csv_line((frame.clock, signals)), *cells)) + "\r\n")
    text.detach()


def _csv_line(cells: Iterable[object]) -> str:
    """Return the cells as one CSV line with no line ending. This is slow, so callers reuse the result."""
    return csv_text([cells]).removesuffix("\r\n")


def _csv_columns(track: TraceTrack) -> list[str]:
    outputs = [f"{track.name}[{name}]" for name in track.neuron_names]
    whole = f"{track.name}.values" if track.real_valued else f"{track.name}.active"
    return [f"{track.name}.count", f"{track.name}.best", f"{track.name}.overlap", *(outputs or [whole])]


def _csv_cells(track: TraceTrack, sample: TraceSample) -> list[object]:
    output = sample.output.tolist()
    # The list is in brackets, so that no locale reads “12 345” or “12,345” as one number.
    outputs = output if track.neuron_names else [json.dumps(output, separators=(",", ":"))]
    best = ("", "") if sample.best is None else (escape_formula(sample.best), round(sample.overlap, 6))
    return [sample.firing, *best, *outputs]


def _write_npz(file: BinaryIO, trace: TraceData) -> None:
    # The scratch file goes beside the trace, since the usual temporary folder may be in memory.
    with TemporaryFile(dir=Path(file.name).parent) as scratch:
        spool, tracks = _ArraySpool(scratch), trace.tracks
        clocks = spool.array("clock", np.int64)
        signals = spool.array("signals", np.bool_, len(trace.signals))
        columns = [
            (
                spool.array(f"{track.name}.count", np.int32),
                spool.array(f"{track.name}.best", np.int32),
                spool.array(f"{track.name}.overlap", np.float64),
                spool.array(f"{track.name}.values", np.float64, track.width)
                if track.real_valued
                else spool.array(f"{track.name}.active", np.int32),
            )
            for track in tracks
        ]
        place = {name: number for number, name in enumerate(trace.signals)}
        names: dict[str, int] = {}
        for frame in trace.frames:
            raised = bytearray(len(place))
            for name in frame.signals:
                raised[place[name]] = True
            clocks.set(frame.clock)
            signals.set(raised)
            for number, sample in frame.samples.items():
                best = -1 if sample.best is None else names.setdefault(sample.best, len(names))
                values = sample.firing, best, sample.overlap, sample.output
                for column, value in zip(columns[number], values, strict=True):
                    column.set(value)
            spool.next_row()
        texts = {"signal_names": trace.signals, "names": list(names)}
        texts |= {f"{track.name}.names": track.neuron_names for track in tracks if track.neuron_names}
        spool.write(file, {name: np.array(listed, np.str_) for name, listed in texts.items()})


class _SpooledArray:
    """An array built row by row in a temporary file. Each new row is the one last given to `set`."""

    def __init__(self, dtype: DTypeLike, width: int | None) -> None:
        self.dtype, self.width = np.dtype(dtype), width
        self.items = b""
        self.buffer = bytearray()
        self.blocks: list[tuple[int, int]] = []
        """The offset and length of each part of the array that was moved to the temporary file."""

    def set(self, items: Any) -> None:
        self.items = np.asarray(items, self.dtype).tobytes()


class _ArraySpool:
    """Collects arrays a row at a time in the temporary file `scratch`, and then writes them as NPZ."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._arrays: dict[str, _SpooledArray] = {}
        self._rows = self._buffered_bytes = 0

    def array(self, name: str, dtype: DTypeLike, width: int | None = None) -> _SpooledArray:
        """Create an array with `width` columns, or a flat array if `width` is None."""
        self._arrays[name] = _SpooledArray(dtype, width)
        return self._arrays[name]

    def next_row(self) -> None:
        self._rows += 1
        for array in self._arrays.values():
            array.buffer += array.items
            self._buffered_bytes += len(array.items)
        if self._buffered_bytes > _MAX_BYTES_WAITING:
            self._spill()

    def write(self, file: BinaryIO, others: Mapping[str, NDArray[Any]]) -> None:
        self._spill()
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name, array in self._arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    self._copy(array, member)
            for name, whole in others.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, whole)

    def _spill(self) -> None:
        for array in self._arrays.values():
            array.blocks.append((self._scratch.tell(), self._scratch.write(array.buffer)))
            array.buffer.clear()
        self._buffered_bytes = 0

    def _copy(self, array: _SpooledArray, member: IO[bytes]) -> None:
        items = sum(length for _start, length in array.blocks) // array.dtype.itemsize
        shape = (items,) if array.width is None else (self._rows, array.width)
        npy.write_array_header_1_0(member, {"descr": array.dtype.str, "fortran_order": False, "shape": shape})
        for start, length in array.blocks:
            self._scratch.seek(start)
            member.write(self._scratch.read(length))


def _write_vcd(file: BinaryIO, trace: TraceData) -> None:
    text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="\n")
    dump: VCDWriter | None = None
    for frame in trace.frames:
        if dump is None:
            dump = VCDWriter(text, "1 s", "", "One second stands for one clock.", init_timestamp=frame.clock)
            wires = {
                name: dump.register_var("signals", identifier, "wire", 1, 0)
                for name, identifier in zip(trace.signals, _vcd_identifiers(trace.signals), strict=True)
            }
            vcd_tracks = [_VcdTrack(dump, track) for track in trace.tracks]
            before: Mapping[str, str] = {}
        for name in (*before, *frame.signals):
            dump.change(wires[name], frame.clock, name in frame.signals)
        for number, sample in frame.samples.items():
            vcd_tracks[number].change(frame.clock, sample)
        before = frame.signals
    if dump:
        dump.close(frame.clock + 1)
    text.detach()


class _VcdTrack:
    """The variables that describe one output port in a VCD (value change dump) file."""

    def __init__(self, dump: VCDWriter, track: TraceTrack) -> None:
        self._dump, self._track = dump, track
        scope = ("nodes", *track.name.split("."))
        self._summary = [
            dump.register_var(scope, name, kind)
            for name, kind in (("count", "integer"), ("best", "string"), ("overlap", "real"))
        ]
        self._levels = [
            dump.register_var((*scope, "values"), identifier, "real")
            for identifier in _vcd_identifiers(track.neuron_names)
        ]
        fits = 0 < track.width <= _MAX_VCD_WIDTH
        self._vector = dump.register_var(scope, "active", "wire", track.width) if fits else None

    def change(self, clock: int, sample: TraceSample) -> None:
        values: tuple[float | str, ...] = sample.firing, sample.best or "", sample.overlap
        for variable, value in zip(self._summary, values, strict=True):
            self._dump.change(variable, clock, value)
        for variable, level in zip(self._levels, sample.output.tolist() if self._levels else (), strict=True):
            self._dump.change(variable, clock, level)
        if self._vector:
            active = np.flatnonzero(sample.output > 0) if self._track.real_valued else sample.output
            self._dump.change(self._vector, clock, sum(1 << neuron for neuron in active.tolist()))


def _vcd_identifiers(names: Iterable[str]) -> list[str]:
    """Convert names to distinct VCD (value change dump) identifiers, with no spaces or brackets."""
    identifiers: dict[str, None] = {}
    for number, name in enumerate(names):
        identifier = re.sub(r"\W+", "_", name).strip("_")
        identifier = identifier if identifier[:1].isalpha() else f"_{identifier}"
        while identifier in identifiers:
            identifier += f"_{number}"
        identifiers[identifier] = None
    return list(identifiers)


_WRITERS: dict[str, Callable[[BinaryIO, TraceData], None]] = {
    ".csv": _write_csv,
    ".npz": _write_npz,
    ".vcd": _write_vcd,
}
