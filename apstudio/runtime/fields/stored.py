"""The assemblies that a field was taught, each under the best name that the run has for it."""

from typing import NamedTuple

import numpy as np

from apstudio.i18n import _
from apstudio.model.actions import Neurons
from apstudio.runtime.fields.arrays import Fields


class Stored(NamedTuple):
    name: str
    neurons: Neurons


def stored_in(fields: Fields, node: str) -> list[Stored]:
    fields.associative(node)
    if (memory := fields.memories.get(node)) is None:
        return []
    labels = {neurons.tobytes(): label for label, neurons in sorted(memory.labels.assemblies.items())}
    names = {neurons.tobytes(): name for name, neurons in fields.masks.known.assemblies.items()} | labels
    unnamed = _("learned at clock {clock}")
    return [
        Stored(
            names.get(pattern) or unnamed.format(clock=memory.taught.get(pattern)),
            np.frombuffer(pattern, np.int32),
        )
        for pattern in {**memory.taught, **labels}
    ]
