"""A clock's signals compiled into the arrays that the clock kernel takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.model.actions import Action, Neurons, neuron_numbers
from apstudio.model.elements import Link, offset
from apstudio.model.project import Project, size_refusal
from apstudio.model.signals import Signals
from apstudio.runtime import chance
from apstudio.runtime.kernels import layout
from apstudio.runtime.kernels.learning import CERTAIN
from apstudio.runtime.masks import Masks

_VERBS = {
    "force": layout.FORCE,
    "suppress": layout.SUPPRESS,
    "reset": layout.RESET,
    "hold": layout.HOLD,
    "normalize": layout.NORMALIZE,
}
_NO_ROWS = np.empty((0, 4), np.int64)
_NO_NEURONS = np.empty(0, np.int32)

Row = tuple[int, int, int, int]


@dataclass(slots=True)
class Commands:
    presented: NDArray[np.int64]
    others: NDArray[np.int64]
    neurons: Neurons
    names: tuple[str, ...]
    lessons: tuple[Action, ...]
    """The `learn` and `forget` actions, a part of which is done outside the kernel."""
    normalizes: bool
    by_chance: bool
    """It presents a part or noise, drawn for one particular clock."""
    needs_python: bool


class CommandWriter:
    def __init__(self, project: Project, index_of: dict[str, int], masks: Masks) -> None:
        self._project, self._index_of, self._masks = project, index_of, masks

    def always_open(self) -> NDArray[np.int64]:
        links = self._project.always_open
        return _table([self.link_row(link) for link in links if link.source in self._index_of])

    def write(self, signals: Signals, clock: int) -> Commands:
        presented: list[Row] = []
        others = [self.link_row(link) for link in signals.opened if link.source in self._index_of]
        pieces: list[Neurons] = []
        names: list[str] = []
        filled, by_chance = 0, False
        actions = [action for action in signals.on_nodes if action.node in self._index_of]
        for action in actions:
            index = self._index_of[action.node]
            if action.verb == "present":
                names += self.names_in(action)
                by_chance |= action.details[1:] != (1, 0)
            if action.verb == "learn":
                others.append((layout.LEARN, index, round(action.details[0] * CERTAIN), 0))
            elif action.verb == "limit":
                if reason := size_refusal(self._project.neurons, action.details[0]):
                    raise ActionError(reason)
                others.append((layout.LIMIT, index, action.details[0], 0))
            elif action.verb in ("present", "force", "suppress"):
                for piece in self.pieces(action, clock):
                    rows = presented if action.verb == "present" else others
                    rows.append((_VERBS.get(action.verb, layout.FORCE), index, filled, filled + len(piece)))
                    pieces.append(piece)
                    filled += len(piece)
            elif action.verb != "forget":
                others.append((_VERBS[action.verb], index, 0, 0))
        lessons = [action for action in actions if action.verb in ("learn", "forget")]
        normalizes = any(action.verb == "normalize" for action in actions)
        return Commands(
            _table(presented),
            _table(others),
            np.concatenate(pieces) if pieces else _NO_NEURONS,
            tuple(names),
            tuple(lessons),
            normalizes,
            by_chance,
            needs_python=bool(names or lessons or normalizes or by_chance),
        )

    def names_in(self, presenting: Action) -> tuple[str, ...]:
        names: tuple[str, ...] = presenting.details[0]
        scale = self._masks.scales.get(presenting.node)
        return tuple(map(scale.name_of, names)) if scale else names

    def link_row(self, link: Link) -> Row:
        verb = layout.EXCITE if link.effect == "excite" else layout.INHIBIT
        shift = offset(link.shift, self._project.neurons)
        return verb, self._index_of[link.target], self._index_of[link.source], shift

    def pieces(self, action: Action, clock: int) -> list[Neurons]:
        if action.verb != "present":
            return [neuron_numbers(np.frombuffer(action.details[0], np.int32), self._project.neurons)]
        _names, part, noise = action.details
        return [self._distorted(name, part, noise, clock) for name in self.names_in(action)]

    def _distorted(self, name: str, part: float, noise: float, clock: int) -> Neurons:
        if part == 1 and noise == 0:
            return self._masks.of(name)
        neurons, key = self._masks.of(name), f"{self._project.seed}:present:{clock}:{name}"
        if part < 1:
            neurons = chance.part_of(key, neurons, part)
        if noise > 0:
            neurons = chance.with_noise(key, neurons, noise, self._project.neurons)
        return neurons


def _table(rows: list[Row]) -> NDArray[Any]:
    return np.array(rows, np.int64) if rows else _NO_ROWS
