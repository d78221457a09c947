"""Builds a `Snapshot` of a simulation."""

from collections import defaultdict

from apstudio.runtime.unit import Unit
from apstudio.simulation.live.snapshot import Activity, Snapshot, TraceRequest
from apstudio.simulation.live.trace_builder import TraceBuilder
from apstudio.simulation.live.watches import evaluate_watches
from apstudio.simulation.simulation import Simulation

_LINES_SHOWN = 2000
_MIN_OVERLAP = 0.08
_SILENT = Activity(0)


class SnapshotBuilder:
    def __init__(self) -> None:
        self._trace_builder = TraceBuilder()

    def build(self, simulation: Simulation, request: TraceRequest, running: bool) -> Snapshot:
        engine, earliest = simulation.engine, simulation.earliest
        signals = engine.history.signals_at(engine.clock)
        verbs: dict[str, dict[str, None]] = defaultdict(dict)
        for action in signals.on_nodes if signals else ():
            verbs[action.node][action.verb] = None
        activity = {
            node: _activity(unit, node, tuple(verbs.get(node, ()))) for node, unit in engine.units.items()
        }
        carrying = [link for link in engine.always_open if activity[link.source].count]
        charts = defaultdict(list)
        for series, x, y in simulation.points:
            charts[series].append((x, y))
        return Snapshot(
            status="paused",
            clock=engine.clock,
            earliest=earliest,
            latest=simulation.latest,
            activity=activity,
            open_links=frozenset(link.serial for link in (*carrying, *(signals.opened if signals else ()))),
            procedure=simulation.procedure,
            line=simulation.line,
            failure=simulation.failure.message if simulation.failure else None,
            watches=evaluate_watches(simulation),
            states={node: component.state for node, component in engine.components.states.items()},
            names=tuple(engine.fields.masks.known.assemblies),
            output=tuple(simulation.output[-_LINES_SHOWN:]),
            lines_printed=len(simulation.output),
            warnings=tuple(simulation.warnings),
            charts={series: tuple(points) for series, points in charts.items()},
            learned=frozenset(node for node, unit in engine.units.items() if unit.has_learned(node)),
            revisions=frozenset(engine.revisions.present.values()),
            trace=self._trace_builder.trace(simulation, request, running),
        )


def _activity(unit: Unit, node: str, verbs: tuple[str, ...]) -> Activity:
    count = unit.count(node)
    if not count and not verbs:
        return _SILENT
    return Activity(count, tuple(unit.leaders(node, _MIN_OVERLAP)[:3]), verbs)
