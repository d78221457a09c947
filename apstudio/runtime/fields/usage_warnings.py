"""Warns of common mistakes in driving fields, such as a cue to a field that has learned nothing."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import networkx as nx
import numpy as np

from apstudio.i18n import N_
from apstudio.model.control_signals import ClockSignals
from apstudio.model.elements import Link
from apstudio.runtime.fields.arrays import Fields
from apstudio.runtime.history import History
from apstudio.runtime.kernels import layout

NOT_NORMALIZED = N_(
    "“{id}” learned a pattern that was not normalized. It has more than m neurons, so it cannot be recalled "
    "whole. Normalize the buffer in a clock before it is sent."
)
FADING = N_(
    "The object in “{id}” fades while it is decoded: recall replaces the neurons that were silenced. "
    "Hold “{id}” in every clock of the decoding."
)
NOTHING_LEARNED = N_(
    "A cue reached “{id}”, which has learned nothing, so nothing can be recalled. Teach it first."
)
_MAX_CLOCKS_BACK = 200
# Two unthinned parts together have nearly twice an assembly's neurons. A smaller excess may be intended.
_UNNORMALIZED_SIZE = 1.8


class SignalSummary(NamedTuple):
    """The facts about one clock's actions that `MistakeDetector` needs, computed once for speed."""

    is_empty: bool
    held: frozenset[str]
    renewed: frozenset[str]
    """The IDs of the nodes that are reset, forced or sent to over an excitatory link in this clock."""
    inhibiting: tuple[Link, ...]

    @classmethod
    def of(cls, signals: ClockSignals) -> "SignalSummary":
        opened, actions = signals
        renewed = [action.node for action in actions if action.verb in ("reset", "force")]
        return cls(
            not (opened or actions),
            frozenset([action.node for action in actions if action.verb == "hold"]),
            frozenset(renewed + [link.target for link in opened if link.effect == "excite"]),
            tuple([link for link in opened if link.effect == "inhibit"]),
        )


def is_unnormalized(fields: Fields, node: str, history: History) -> bool:
    """Return whether the field's pattern came from a buffer that held far more neurons than one assembly."""
    if fields.table["regulator"].item(fields.index_of[node]) == layout.FIXED:
        return False
    for signals in _recent_signals(history):
        sources = [link.source for link in fields.links_into(node, signals) if link.effect == "excite"]
        # A buffer is judged by its own assembly size, which the user may have raised on purpose.
        if any(_is_overfull_buffer(fields, source, fields.count(node)) for source in sources):
            return True
        if node not in SignalSummary.of(signals).held:
            break
    return False


def _is_overfull_buffer(fields: Fields, node: str, sent: int) -> bool:
    field = fields.table[fields.index_of[node]]
    # The buffer may have been reset as it sent, and then only the field shows how much it held.
    held = fields.count(node) or sent
    return bool(field["role"] == layout.BUFFER and held >= _UNNORMALIZED_SIZE * field["assembly"])


def _recent_signals(history: History) -> Iterator[ClockSignals]:
    return islice(reversed(history.signals), _MAX_CLOCKS_BACK)


class MistakeDetector:
    """Checks each clock for common mistakes, such as a cue to an untaught field, and records warnings."""

    def __init__(self, fields: Fields) -> None:
        self._fields, project = fields, fields.project
        roles = fields.table["role"]
        self._associative = {
            node for node, row in fields.index_of.items() if roles[row] == layout.ASSOCIATIVE
        }
        # A field that is always linked to other fields may serve as a relay, which need not learn.
        from_fields = [link for link in project.always_open if project.node(link.source).kind.inputs]
        relays = {end for link in from_fields for end in (link.source, link.target)}
        self._recalling = self._associative - relays
        self._closes_loop: dict[int, bool] = {}
        self.decoding: set[str] = set()
        """The fields being decoded (read part by part): held in every clock since a part was inhibited."""
        self._released: set[str] = set()
        """The fields whose `hold` ended during decoding. That is a mistake if decoding then goes on."""
        self.cued_untaught: set[str] = set()
        """The fields that got a cue before learning anything, and have not recalled since they learned."""

    def is_provisional(self, warning: str) -> bool:
        """Return whether this is the warning of an untaught field, which later learning may withdraw."""
        return warning == NOTHING_LEARNED

    def reset(self) -> None:
        self.cued_untaught.clear()
        self.decoding.clear()
        self._released.clear()

    def check(self, signals: SignalSummary, settling: str | None, history: History) -> None:
        fields = self._fields
        if not self.decoding <= signals.held:
            self._released |= self.decoding - signals.held - signals.renewed
            self.decoding &= signals.held
        for link in signals.inhibiting:
            if link.target not in signals.renewed and self._is_for_decoding(link):
                self._check_decoding(link, signals, history)
        if self.cued_untaught and (settling or signals.is_empty):
            self.cued_untaught -= {node for node in fields.memories if fields.count(node)}
        if len(fields.memories) == len(self._associative):
            return
        if settling:
            if settling in self._associative and settling not in signals.held:
                self._check_cue(settling)
        elif signals.is_empty and history.signals and any(history.signals[-1]):
            for node in sorted(self._recalling.difference(fields.memories)):
                self._check_cue(node)

    def _check_cue(self, node: str) -> None:
        if node not in self._fields.memories and self._fields.count(node):
            self.cued_untaught.add(node)
            self._fields.warnings.append((node, NOTHING_LEARNED))

    def _is_for_decoding(self, link: Link) -> bool:
        """Return whether an inhibitory link leads back to an associative field that excites its source.

        Such a loop decodes a composite pattern, by silencing each part once it is recognized.
        """
        if link.serial not in self._closes_loop:
            links = self._fields.project.links
            graph = nx.DiGraph([(each.source, each.target) for each in links if each.effect == "excite"])
            self._closes_loop[link.serial] = (
                link.target in self._associative
                and link.target in graph
                and link.source in nx.descendants(graph, link.target)
            )
        return self._closes_loop[link.serial]

    def _check_decoding(self, link: Link, signals: SignalSummary, history: History) -> None:
        node = link.target
        opened = _links_since_cue(node, history)
        if node in signals.held:
            self.decoding.add(node)
            if node not in self._released:
                return
            self._released.remove(node)
            fades = any(each.target == node and each.effect == "inhibit" for each in opened)
        else:
            fades = any(each.source == node and each.effect == "excite" for each in opened)
        if fades and self._silences_a_part(link):
            self._fields.warnings.append((node, FADING))

    def _silences_a_part(self, link: Link) -> bool:
        """Return whether an inhibitory link is active but spares some of its target's firing neurons.

        That is how the parts of a composite pattern are read. Silencing them all gets the next best assembly.
        """
        fields = self._fields
        silenced = fields.shifted(fields.active(link.source), link)
        return len(silenced) > 0 and not np.isin(fields.active(link.target), silenced).all()


def _links_since_cue(node: str, history: History) -> Iterator[Link]:
    """Yield the links that were opened in the recent clocks since the field was last reset or cued."""
    for signals in _recent_signals(history):
        if node in SignalSummary.of(signals).renewed:
            return
        yield from signals.opened
