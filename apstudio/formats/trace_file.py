"""A run, clock by clock, as CSV, NPZ or VCD. Clocks are written as they come, so any number of them fits."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from vcd import VCDWriter

from apstudio.formats.cells.formulas import guarded
from apstudio.formats.files import AnyPath, file_error, write_file
from apstudio.formats.projects.array_spool import ArraySpool
from apstudio.i18n import _

_WIDEST_VECTOR = 1024


class Track(NamedTuple):
    """One output of one node."""

    name: str
    width: int
    numbers: bool = False
    """Whether it gives a number for each neuron, and not a set of neurons that fire."""
    neuron_names: tuple[str, ...] = ()


class Sample(NamedTuple):
    output: NDArray[Any]
    """The neurons that fire, or each neuron's number."""
    firing: int
    best: str | None
    overlap: float


class Frame(NamedTuple):
    clock: int
    raised: Mapping[str, str]
    """The signals of this clock, each with what it carries."""
    samples: Mapping[int, Sample]
    """By the track's number. The first frame has them all, and later ones those that changed."""


class Recording(NamedTuple):
    tracks: Sequence[Track]
    signals: Sequence[str]
    """All that can be raised."""
    frames: Iterable[Frame]


def write_trace(path: AnyPath, recording: Recording) -> None:
    """The suffix chooses the format. A file that is there is replaced only by a whole one."""
    write = _WRITERS.get(Path(path).suffix.lower())
    if write is None:
        raise file_error(path, _("A trace is written as .csv, .npz or .vcd. End its name with one of these."))
    write_file(path, lambda file: write(file, recording))


def _write_csv(file: BinaryIO, recording: Recording) -> None:
    # Without the byte order mark, Excel does not read the file as UTF-8.
    text = io.TextIOWrapper(file, "utf-8-sig", "backslashreplace", newline="")
    table, tracks = csv.writer(text), recording.tracks
    table.writerow(["clock", "signals", *(column for track in tracks for column in _columns(track))])
    cells = [""] * len(tracks)
    for frame in recording.frames:
        for number, sample in frame.samples.items():
            cells[number] = _csv_line(_cells(tracks[number], sample))
        signals = "; ".join(f"{name}: {load}" if load else name for name, load in frame.raised.items())
        text.write(",".join((_csv_line((frame.clock, signals)), *cells)) + "\r\n")
    text.detach()


def _csv_line(cells: Iterable[object]) -> str:
    """Quoting is most of the cost, so a node's cells are quoted once for all the clocks that repeat them."""
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


def _columns(track: Track) -> list[str]:
    outputs = [f"{track.name}[{name}]" for name in track.neuron_names]
    whole = f"{track.name}.values" if track.numbers else f"{track.name}.active"
    return [f"{track.name}.count", f"{track.name}.best", f"{track.name}.overlap", *(outputs or [whole])]


def _cells(track: Track, sample: Sample) -> list[object]:
    output = sample.output.tolist()
    # In brackets, so that no locale reads “12 345” or “12,345” as one number.
    outputs = output if track.neuron_names else [json.dumps(output, separators=(",", ":"))]
    best = ("", "") if sample.best is None else (guarded(sample.best), round(sample.overlap, 6))
    return [sample.firing, *best, *outputs]


def _write_npz(file: BinaryIO, recording: Recording) -> None:
    # Beside the trace, since the usual folder for temporary files may be in memory.
    with TemporaryFile(dir=Path(file.name).parent) as scratch:
        spool, tracks = ArraySpool(scratch), recording.tracks
        clocks = spool.array("clock", np.int64)
        signals = spool.array("signals", np.bool_, len(recording.signals))
        columns = [
            (
                spool.array(f"{track.name}.count", np.int32),
                spool.array(f"{track.name}.best", np.int32),
                spool.array(f"{track.name}.overlap", np.float64),
                spool.array(f"{track.name}.values", np.float64, track.width)
                if track.numbers
                else spool.array(f"{track.name}.active", np.int32),
            )
            for track in tracks
        ]
        place = {name: number for number, name in enumerate(recording.signals)}
        names: dict[str, int] = {}
        for frame in recording.frames:
            raised = bytearray(len(place))
            for name in frame.raised:
                raised[place[name]] = True
            clocks.set(frame.clock)
            signals.set(raised)
            for number, sample in frame.samples.items():
                best = -1 if sample.best is None else names.setdefault(sample.best, len(names))
                values = sample.firing, best, sample.overlap, sample.output
                for column, value in zip(columns[number], values, strict=True):
                    column.set(value)
            spool.next_row()
        texts = {"signal_names": recording.signals, "names": list(names)}
        texts |= {f"{track.name}.names": track.neuron_names for track in tracks if track.neuron_names}
        spool.write(file, {name: np.array(listed, np.str_) for name, listed in texts.items()})


def _write_vcd(file: BinaryIO, recording: Recording) -> None:
    text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="\n")
    dump: VCDWriter | None = None
    for frame in recording.frames:
        if dump is None:
            dump = VCDWriter(text, "1 s", "", "One second stands for one clock.", init_timestamp=frame.clock)
            wires = {
                name: dump.register_var("signals", word, "wire", 1, 0)
                for name, word in zip(recording.signals, _words(recording.signals), strict=True)
            }
            probes = [_Probe(dump, track) for track in recording.tracks]
            before: Mapping[str, str] = {}
        for name in (*before, *frame.raised):
            dump.change(wires[name], frame.clock, name in frame.raised)
        for number, sample in frame.samples.items():
            probes[number].change(frame.clock, sample)
        before = frame.raised
    if dump:
        dump.close(frame.clock + 1)
    text.detach()


class _Probe:
    """The variables of one track in a value change dump."""

    def __init__(self, dump: VCDWriter, track: Track) -> None:
        self._dump, self._track = dump, track
        scope = ("nodes", *track.name.split("."))
        self._summary = [
            dump.register_var(scope, name, kind)
            for name, kind in (("count", "integer"), ("best", "string"), ("overlap", "real"))
        ]
        self._levels = [
            dump.register_var((*scope, "values"), word, "real") for word in _words(track.neuron_names)
        ]
        fits = 0 < track.width <= _WIDEST_VECTOR
        self._vector = dump.register_var(scope, "active", "wire", track.width) if fits else None

    def change(self, clock: int, sample: Sample) -> None:
        values: tuple[float | str, ...] = sample.firing, sample.best or "", sample.overlap
        for variable, value in zip(self._summary, values, strict=True):
            self._dump.change(variable, clock, value)
        for variable, level in zip(self._levels, sample.output.tolist() if self._levels else (), strict=True):
            self._dump.change(variable, clock, level)
        if self._vector:
            active = np.flatnonzero(sample.output > 0) if self._track.numbers else sample.output
            self._dump.change(self._vector, clock, sum(1 << neuron for neuron in active.tolist()))


def _words(names: Iterable[str]) -> list[str]:
    """Distinct identifiers: the format has no room for spaces or brackets in a name."""
    words: dict[str, None] = {}
    for number, name in enumerate(names):
        word = re.sub(r"\W+", "_", name).strip("_")
        word = word if word[:1].isalpha() else f"_{word}"
        while word in words:
            word += f"_{number}"
        words[word] = None
    return list(words)


_WRITERS: dict[str, Callable[[BinaryIO, Recording], None]] = {
    ".csv": _write_csv,
    ".npz": _write_npz,
    ".vcd": _write_vcd,
}
