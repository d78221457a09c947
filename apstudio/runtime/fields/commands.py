"""Translates the actions of one time step into the integer arrays that the compiled kernel takes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.model.actions import NO_NEURONS, Action, Neurons, pattern_indices
from apstudio.model.control_signals import ClockSignals
from apstudio.model.elements import Link, shift_offset
from apstudio.model.project import Project, validate_sizes
from apstudio.runtime import rng
from apstudio.runtime.fields.masks import Masks
from apstudio.runtime.fields.usage_warnings import SignalSummary
from apstudio.runtime.kernels import layout
from apstudio.runtime.kernels.learning import CERTAIN

_VERBS = {
    "force": layout.FORCE,
    "suppress": layout.SUPPRESS,
    "reset": layout.RESET,
    "hold": layout.HOLD,
    "normalize": layout.NORMALIZE,
}
_EFFECTS = {"excite": layout.EXCITE, "inhibit": layout.INHIBIT}
_UNDISTORTED = (1, 0)
"""The `part` and `noise` arguments of `present` that leave a mask unchanged."""
_NO_ROWS = np.empty((0, 4), np.int64)

Row = tuple[int, int, int, int]


@dataclass
class ClockCommands:
    """One clock's actions as integer arrays for the kernel, and the work that Python must do besides."""

    signals: ClockSignals
    presented: NDArray[np.int64]
    others: NDArray[np.int64]
    neurons: Neurons
    names: tuple[str, ...]
    learning_actions: tuple[Action, ...]
    """The clock's `learn` and `forget` actions, for which Python allocates synapses and keeps labels."""
    limits: dict[str, int]
    normalizes: bool
    is_random: bool
    """Whether a `present` action draws a random part or noise, so these commands cannot be reused."""
    needs_python: bool
    """Whether the clock has work that the kernel cannot do, such as recording a new name or a label."""
    may_warn: bool
    """Whether to check the clock for users' mistakes: it has no actions, or opens an inhibitory link."""

    @cached_property
    def summary(self) -> SignalSummary:
        return SignalSummary.of(self.signals)


class CommandCompiler:
    def __init__(self, project: Project, index_of: dict[str, int], masks: Masks) -> None:
        self._project, self._index_of, self._masks = project, index_of, masks
        self._driven = {node.id: bool(node.kind.inputs) for node in project.nodes if node.kind.driver}
        """For each node that has a `Driver`, whether the node has inputs."""

    def always_open(self) -> NDArray[np.int64]:
        return _table(self._link_rows(self._project.always_open))

    def compile(self, signals: ClockSignals, clock: int) -> ClockCommands:
        presented: list[Row] = []
        others = self._link_rows(signals.opened)
        patterns: list[Neurons] = []
        names: list[str] = []
        learning: list[Action] = []
        limits: dict[str, int] = {}
        filled, normalizes, is_random = 0, False, False
        # The links that have no row lead to components or drivers.
        on_other_nodes = len(others) < len(signals.opened)
        for action in signals.on_nodes:
            verb, node, details = action
            if (index := self._index_of.get(node)) is None or node in self._driven:
                on_other_nodes = True
                continue
            if verb == "present":
                start = filled
                for name, neurons in self.presented(action, clock):
                    names.append(name)
                    patterns.append(neurons)
                    filled += len(neurons)
                presented.append((layout.FORCE, index, start, filled))
                is_random |= details[1:] != _UNDISTORTED
            elif verb in ("force", "suppress"):
                patterns.append(self.given_neurons(action))
                start, filled = filled, filled + len(patterns[-1])
                others.append((_VERBS[verb], index, start, filled))
            elif verb in ("learn", "forget"):
                learning.append(action)
                if verb == "learn":
                    others.append((layout.LEARN, index, round(details[0] * CERTAIN), 0))
            elif verb == "limit":
                if reason := validate_sizes(self._project.neurons, details[0]):
                    raise ActionError(reason)
                others.append((layout.LIMIT, index, details[0], 0))
                limits[node] = details[0]
            else:
                others.append((_VERBS[verb], index, 0, 0))
                normalizes |= verb == "normalize"
        return ClockCommands(
            signals,
            _table(presented),
            _table(others),
            np.concatenate(patterns) if patterns else NO_NEURONS,
            tuple(names),
            tuple(learning),
            limits,
            normalizes,
            is_random,
            needs_python=bool(names or learning or normalizes or is_random or on_other_nodes),
            may_warn=not any(signals) or "inhibit" in [link.effect for link in signals.opened],
        )

    def with_outputs(self, commands: ClockCommands, outputs: Mapping[str, Neurons]) -> ClockCommands:
        """Return a copy of the commands that also makes each node in `outputs` fire the given neurons."""
        presented, others = commands.presented.tolist(), commands.others.tolist()
        filled = len(commands.neurons)
        for node, neurons in outputs.items():
            start, filled = filled, filled + len(neurons)
            rows = others if self._driven[node] else presented
            rows.append((layout.FORCE, self._index_of[node], start, filled))
        neurons = np.concatenate((commands.neurons, *outputs.values()))
        return replace(commands, presented=_table(presented), others=_table(others), neurons=neurons)

    def presented(self, action: Action, clock: int) -> list[tuple[str, Neurons]]:
        """Return each name of a `present` action, with the neurons that the coder fires for it in a clock."""
        names, part, noise = action.details
        if scale := self._masks.scales.get(action.node):
            names = map(scale.name_of, names)
        if (part, noise) == _UNDISTORTED:
            return [(name, self._masks.of(name)) for name in names]
        return [(name, self._distort(name, part, noise, clock)) for name in names]

    def given_neurons(self, action: Action) -> Neurons:
        """Return the neurons that a `force` or `suppress` action lists."""
        return pattern_indices(np.frombuffer(*action.details), self._project.neurons)

    def _link_rows(self, links: Iterable[Link]) -> list[Row]:
        index_of, size = self._index_of, self._project.neurons
        return [
            (
                _EFFECTS[link.effect],
                index_of[link.target],
                index_of[link.source],
                shift_offset(link.shift, size),
            )
            for link in links
            if link.source in index_of and link.target not in self._driven
        ]

    def _distort(self, name: str, part: float, noise: float, clock: int) -> Neurons:
        neurons, key = self._masks.of(name), f"{self._project.seed}:present:{clock}:{name}"
        if part < 1:
            neurons = rng.part_of(key, neurons, part)
        if noise > 0:
            neurons = rng.with_noise(key, neurons, noise, self._project.neurons)
        return neurons


def _table(rows: list[Row]) -> NDArray[Any]:
    return np.array(rows, np.int64) if rows else _NO_ROWS
