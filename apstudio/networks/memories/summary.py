"""What the Memory panel shows of a Hopfield net or BAM: its neurons, energies, outcome and load."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.i18n import N_, _
from apstudio.networks.memories.attractor_memory import AttractorMemory, RecallOutcome
from apstudio.networks.memories.builtins import get_memory
from apstudio.networks.memories.pattern_matrix import PatternMatrix
from apstudio.networks.memories.patterns import Layer
from apstudio.program.builtins.queries import Host
from apstudio.runtime.behaviour import State, distinct_states
from apstudio.text_utils import join_names

_MAX_CLOCKS = 60
_MAX_NAMED = 6
_MAX_SAMPLED_NEURONS = 400
_OUTCOMES = {
    "silent": N_("No cue yet. Choose a pattern and press Recall."),
    "moving": N_("Not at rest yet. Nearest is “{nearest}”, overlap {overlap:.0%}."),
    "pattern": N_("Reached “{name}”."),
    "inverse": N_("Reached the inverse of “{name}”."),
    "spurious": N_("A spurious state. Nearest is “{nearest}”, overlap {overlap:.0%}."),
    "cycle": N_("A cycle of 2 clocks, since clock {start}. Asynchronous updating never cycles."),
}


@dataclass(frozen=True)
class MemoryReport:
    node: str
    clock: int
    layers: tuple[Layer, ...]
    stored: PatternMatrix
    shades: NDArray[Any]
    """Each neuron's value, scaled to the range −1 to 1."""
    energies: tuple[float, ...]
    """The energy at each clock since the last cue or other input, going back 60 clocks at most."""
    outcome: RecallOutcome
    verdict: str
    capacity: float
    unstable: frozenset[str]
    advice: str
    projection_helps: bool


@dataclass(frozen=True)
class WeightSample:
    weights: NDArray[Any]
    steps: tuple[int, int]
    """The strides at which the weight matrix's rows and columns were sampled, or 1 if all are present."""
    paired: bool


def sample_weights(run: Host, node: str) -> WeightSample:
    """Return the memory's weight matrix, or evenly spaced rows and columns of a large one."""
    memory, state = get_memory(run, node)
    rows, columns = (math.ceil(memory.layers[index].size / _MAX_SAMPLED_NEURONS) for index in (0, -1))
    steps = rows, columns
    return WeightSample(memory.weights(memory.stored(state), steps), steps, len(memory.layers) > 1)


def make_report(run: Host, node: str) -> MemoryReport:
    memory, state = get_memory(run, node)
    recent = run.engine.states_between(node, _last_cue_clock(run, node), run.engine.clock)
    distinct, indices = distinct_states(recent)
    energies = list(map(memory.energy, distinct))
    values, outcome, unstable = memory.values(state), memory.outcome(state), memory.unstable(state)
    stored = memory.stored(state)
    projection_helps = bool(unstable) and memory.settings.get("rule", "projection") != "projection"
    return MemoryReport(
        node,
        run.engine.clock,
        memory.layers,
        stored,
        values / (np.abs(values).max() or 1) if values.dtype.kind == "f" else state["signs"],
        tuple(energies[index] for index in indices),
        outcome,
        memory.pattern_error or _describe_outcome(memory, outcome, recent, run.engine.clock),
        memory.capacity,
        frozenset(unstable),
        _stability_advice(memory, len(stored.rows), unstable, projection_helps),
        projection_helps,
    )


def _last_cue_clock(run: Host, node: str) -> int:
    first = max(run.engine.history.earliest, run.engine.clock - _MAX_CLOCKS)
    for clock in range(run.engine.clock, first, -1):
        signals = run.engine.history.signals_at(clock)
        if signals and (
            any(link.target == node for link in signals.opened)
            or any(action.node == node and action.verb != "hold" for action in signals.on_nodes)
        ):
            return clock
    return first


def _describe_outcome(
    memory: AttractorMemory, outcome: RecallOutcome, recent: list[State], clock: int
) -> str:
    overlaps = memory.overlaps(recent[-1])
    if not overlaps:
        return _("Nothing is kept yet. Type some letters, draw a new pattern or import one.")
    nearest = max(overlaps, key=lambda name: abs(overlaps[name]))
    repeats = 0
    for later, earlier in zip(recent[::-1], recent[-3::-1], strict=False):
        if not np.array_equal(later["signs"], earlier["signs"]):
            break
        repeats += 1
    return _(_OUTCOMES[outcome.kind]).format(
        name=outcome.name, nearest=nearest, overlap=overlaps[nearest], start=clock - repeats - bool(repeats)
    )


def _stability_advice(
    memory: AttractorMemory, count: int, unstable: list[str], projection_helps: bool
) -> str:
    overloaded = count > memory.capacity
    if not unstable:
        return _("All are stable, but the load is past capacity. Add neurons.") if overloaded else ""
    if projection_helps:
        text = _("Not stable: {names}. The projection rule keeps them all.")
    elif overloaded:
        text = _("Not stable: {names}. Keep fewer pairs, or enlarge the smaller layer.")
    elif memory.bits:
        text = _("Not stable: {names}. Set the states to −1 and 1, or make the pairs less alike.")
    else:
        text = _("Not stable: {names}. Make the pairs less alike, with about half of the cells on.")
    return text.format(names=join_names([name[:20] for name in unstable], _MAX_NAMED))
