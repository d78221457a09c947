"""Checks that a project will fit in memory before it runs and starts to fill its synapses."""

from collections.abc import Iterable

from apstudio.i18n import _
from apstudio.model.elements import Node
from apstudio.model.fields import ASSOCIATIVE, synapse_bits
from apstudio.model.project import Project
from apstudio.text_utils import join_names

MAX_FOOTPRINT = 250 * 10**6

_UNCHECKED_BYTES = 2**28


def validate_footprint(project: Project) -> str | None:
    """Return an error message if the nodes, without any learned synapses, exceed `MAX_FOOTPRINT` bytes."""
    needed = sum(
        node.kind.footprint(project.node_settings(node)) if node.kind.footprint else project.neurons // 8
        for node in project.nodes
    )
    if needed <= MAX_FOOTPRINT:
        return None
    message = _(
        "The nodes need {needed:,} MB before they learn anything, and the limit is {most:,} MB. "
        "Use fewer nodes, neurons or patterns."
    )
    return message.format(needed=needed // 10**6, most=MAX_FOOTPRINT // 10**6)


def validate_synapse_memory(neurons: int, learning: Iterable[Node]) -> str | None:
    """Return an error message if the synapses of these nodes exceed this computer's memory, else None."""
    fields = [node for node in learning if node.kind is ASSOCIATIVE]
    needed = sum(map(synapse_bits, fields)) * neurons * neurons // 8
    if needed <= _UNCHECKED_BYTES:
        return None
    from apstudio.model.system_memory import total_memory

    if needed <= (installed := total_memory()):
        return None
    message = _(
        "The synapses of {fields} need {needed:,.1f} GB, and this computer has {installed:,.1f} GB. "
        "Lower “neurons”."
    )
    names = join_names([node.id for node in fields], 5)
    return message.format(fields=names, needed=needed / 1e9, installed=installed / 1e9)
