"""Whether synapses fit in this computer's memory. Allocation is lazy, so it would not tell."""

from collections.abc import Iterable

from apstudio.i18n import _
from apstudio.model.elements import Node
from apstudio.model.fields import ASSOCIATIVE, synapse_bits

_ALWAYS_FITS = 2**28


def room_refusal(neurons: int, learning: Iterable[Node]) -> str | None:
    """Why these nodes cannot all learn, or None if they can."""
    fields = [node for node in learning if node.kind is ASSOCIATIVE]
    needed = sum(map(synapse_bits, fields)) * neurons * neurons // 8
    if needed <= _ALWAYS_FITS:
        return None
    import psutil

    if needed <= (installed := psutil.virtual_memory().total):
        return None
    message = _(
        "The synapses of {fields} need {needed:,.1f} GB, and this computer has {installed:,.1f} GB. "
        "Lower “neurons”."
    )
    names = ", ".join(node.id for node in fields[:5]) + ("…" if fields[5:] else "")
    return message.format(fields=names, needed=needed / 1e9, installed=installed / 1e9)
