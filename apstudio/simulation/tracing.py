"""Writes a trace of what fired at each time step, while a procedure runs or from the history."""

from collections.abc import Iterable, Iterator
from time import perf_counter

from apstudio.errors import Error
from apstudio.formats.files import AnyPath
from apstudio.formats.trace_file import TraceData, TraceFrame, TraceSample, TraceTrack, write_trace
from apstudio.model.control_signals import describe_signals, format_link_action
from apstudio.program.builtins.queries import MIN_RECOGNIZED_OVERLAP
from apstudio.runtime.engine import Engine
from apstudio.simulation.simulation import Simulation

_BATCH_SECONDS = 0.25
_BATCH_BYTES = 32 * 2**20


def proceed_with_trace(sim: Simulation, path: AnyPath) -> None:
    """Run the current procedure to its end and write a trace of it, even if the procedure fails."""
    reader, failures = _FrameReader(sim.engine), list[Error]()

    def frames() -> Iterator[TraceFrame]:
        yield reader.frame()
        while sim.procedure and not failures:
            before = sim.clock
            try:
                sim.proceed(1)
            except Error as error:
                failures.append(error)
            if sim.clock > before:
                yield reader.frame()

    write_trace(path, reader.trace_data(frames()))
    if failures:
        raise failures[0]


class _FrameReader:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._ports = [(node, port) for node in engine.project.nodes for port in node.kind.outputs]
        self._seen: dict[str, object] = {}
        self._names_known = 0

    def trace_data(self, frames: Iterable[TraceFrame]) -> TraceData:
        project, tracks = self._engine.project, []
        for node, port in self._ports:
            unit, is_main = self._engine.unit(node.id), port is node.kind.outputs[0]
            name = node.id if is_main else f"{node.id}.{port.name}"
            names = tuple(unit.neuron_names(node.id)) if is_main else ()
            tracks.append(TraceTrack(name, unit.width(node.id, port.name), unit.graded, names))
        signals = [f"{verb}({node.id})" for node in project.nodes for verb in node.kind.actions]
        return TraceData(tracks, [*signals, *dict.fromkeys(map(format_link_action, project.links))], frames)

    def frame(self) -> TraceFrame:
        engine = self._engine
        signals = engine.history.signals_at(engine.clock)
        # A new name or label can change the best match of an output that has not changed.
        if self._names_known != (known := len(engine.fields.masks.known.assemblies)):
            self._names_known = known
            self._seen.clear()
        for action in signals.on_nodes if signals else ():
            if action.verb in ("learn", "forget"):
                self._seen.pop(action.node, None)
        changed = {node for node in engine.units if self._has_changed(node)}
        samples = {
            number: self._sample(node.id, port.name, port is node.kind.outputs[0])
            for number, (node, port) in enumerate(self._ports)
            if node.id in changed
        }
        return TraceFrame(engine.clock, describe_signals(signals) if signals else {}, samples)

    def _has_changed(self, node: str) -> bool:
        before = self._seen.get(node)
        self._seen[node] = self._engine.unit(node).version(node)
        return self._seen[node] != before

    def _sample(self, node: str, port: str, is_main: bool) -> TraceSample:
        unit = self._engine.unit(node)
        best_matches = unit.best_matches(node, MIN_RECOGNIZED_OVERLAP) if is_main else []
        return TraceSample(*unit.sample(node, port), *(best_matches[0] if best_matches else (None, 0.0)))


class HistoryReader(_FrameReader):
    """Reads a run's history in batches, for a trace file. The run must stay paused until the last one."""

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim.engine)
        self._clocks = range(sim.earliest, sim.latest + 1)
        self._read = 0

    @property
    def share_read(self) -> float:
        return self._read / len(self._clocks)

    def next_batch(self, sim: Simulation) -> list[TraceFrame]:
        """Return the frames of the next clocks, or an empty list once all are read."""
        frames: list[TraceFrame] = []
        if left := self._clocks[self._read :]:
            with sim.engine.visiting(left[0]):
                size, deadline = 0, perf_counter() + _BATCH_SECONDS
                for clock in left:
                    sim.engine.seek(clock)
                    frames.append(self.frame())
                    size += sum(sample.output.nbytes for sample in frames[-1].samples.values())
                    if size > _BATCH_BYTES or perf_counter() > deadline:
                        break
        self._read += len(frames)
        return frames
