"""Explains why a neuron of a coder or a field fired or stayed silent."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from apstudio.i18n import _
from apstudio.model.actions import Neurons
from apstudio.model.elements import Link, shift_offset
from apstudio.model.signals import ClockSignals
from apstudio.runtime.explanation import Cause, Explanation
from apstudio.runtime.fields.arrays import Fields
from apstudio.runtime.fields.commands import CommandCompiler
from apstudio.runtime.kernels import bits, layout
from apstudio.runtime.kernels.clock import deliver
from apstudio.runtime.kernels.recall import SCRATCH_ROWS, sum_synapses

_MAX_ASSEMBLIES_NAMED = 4


def synaptic_sums(fields: Fields, node: str, firing: Neurons) -> NDArray[np.int64]:
    """Return each neuron's input from the `firing` neurons through the field's own synapses."""
    size = fields.project.neurons
    sums = np.zeros(size, np.int64)
    if node in fields.memories:
        packed = np.zeros_like(fields.outputs[0])
        planes = np.zeros((SCRATCH_ROWS, len(packed)), np.uint64)
        bits.add_neurons(packed, firing)
        used = sum_synapses(fields.memories[node].synapses, packed, np.empty(size, np.int32), planes)
        for plane in planes[:used][::-1]:
            sums = 2 * sums + np.unpackbits(plane.view(np.uint8), count=size, bitorder="little")
    return sums


class NeuronExplainer:
    """Explains the output of one neuron of a coder or a field at the present clock."""

    def __init__(
        self,
        fields: Fields,
        compiler: CommandCompiler,
        output_before: Callable[[str], Neurons],
        node: str,
        neuron: int,
        signals: ClockSignals,
    ) -> None:
        self._fields, self._compiler, self._output_before = fields, compiler, output_before
        self._node, self._neuron, self._fired = node, neuron, neuron in fields.active(node)
        self._clock, self._signals, self._actions = fields.clock, signals, signals.actions_for(node)

    def explain(self) -> Explanation:
        role, verbs = self._role(self._node), {action.verb for action in self._actions}
        if role == layout.CODER:
            return self._explain_coder()
        excited, inhibited = self._input_causes()
        if "reset" in verbs:
            return Explanation("reset", _("It is silent because the whole field was reset."))
        if inhibited:
            text = _("It is silent because it was inhibited, which wins over all else.")
            return Explanation("inhibited", text, (*inhibited, *excited))
        previous, keeps = self._output_before(self._node), role == layout.BUFFER or "hold" in verbs
        kept = [Cause(_("It fired a clock before."), self._node, self._neuron, self._clock - 1)]
        causes = (*excited, *(kept if keeps and self._neuron in previous else ()))
        if causes and not self._fired:
            text = _(
                "It was dropped by normalization: {count} other neurons ranked higher as representatives."
            )
            return Explanation("dropped", text.format(count=self._fields.count(self._node)), causes)
        if excited:
            return Explanation("forced", _("It fires because it was forced."), causes)
        if causes:
            text = (
                _("It fires because the buffer kept it.")
                if role == layout.BUFFER
                else _("It fires because the field was held.")
            )
            return Explanation("kept", text, causes)
        if keeps:
            return Explanation("no_input", _("It is silent: it did not fire before, and nothing excited it."))
        if role == layout.DIFFERENCE:
            return Explanation("no_input", _("It is silent: nothing excited it in this clock."))
        return self._explain_recall(previous)

    def _role(self, node: str) -> int:
        return int(self._fields.table["role"][self._fields.index_of[node]])

    def _explain_coder(self) -> Explanation:
        compiler = self._compiler
        names = [
            name
            for action in self._actions
            for name, neurons in zip(
                compiler.names_in(action), compiler.patterns(action, self._clock), strict=True
            )
            if self._neuron in neurons
        ]
        if not names:
            return Explanation(
                "not_presented", _("It is silent: nothing that was presented in this clock holds it.")
            )
        causes = tuple(Cause(_("“{name}” was presented.").format(name=name)) for name in names)
        return Explanation("presented", _("It fires because it is a part of what was presented."), causes)

    def _input_causes(self) -> tuple[list[Cause], list[Cause]]:
        """Return two lists: the links and actions that excited the neuron, and those that inhibited it."""
        found: tuple[list[Cause], list[Cause]] = [], []
        for link in dict.fromkeys((*self._fields.project.always_open, *self._signals.opened)):
            if link.target == self._node and self._reaches(ClockSignals((link,), ()), link.source):
                found[link.effect == "inhibit"].append(self._link_cause(link))
        for action in self._actions:
            if action.verb in ("force", "suppress") and self._reaches(ClockSignals((), (action,)), None):
                text = _("The action {verb} named it.").format(verb=action.verb)
                found[action.verb == "suppress"].append(Cause(text))
        return found

    def _reaches(self, signal: ClockSignals, source: str | None) -> bool:
        fields, table = self._fields, self._fields.table.copy()
        outputs = np.zeros(fields.outputs.shape, np.uint64)
        inboxes = np.zeros((2 * len(table), fields.outputs.shape[1]), np.uint64)
        if source is not None:
            neurons = (
                fields.active(source) if self._sent_at(source) == self._clock else self._output_before(source)
            )
            bits.add_neurons(outputs[fields.index_of[source]], neurons)
            table["count"][fields.index_of[source]] = len(neurons)
        commands = self._compiler.compile(signal, self._clock)
        deliver(commands.others, commands.neurons, table, outputs, inboxes, fields.project.neurons)
        words = inboxes[2 * fields.index_of[self._node] :][:2, self._neuron >> 6]
        return any(word >> (self._neuron & 63) & 1 for word in words.tolist())

    def _sent_at(self, source: str) -> int:
        return self._clock - (self._role(source) != layout.CODER)

    def _link_cause(self, link: Link) -> Cause:
        size = self._fields.project.neurons
        neuron = (self._neuron - shift_offset(link.shift, size)) % size
        text = (
            _("Neuron {neuron} of “{source}” excited it through the link {link}.")
            if link.effect == "excite"
            else _("Neuron {neuron} of “{source}” inhibited it through the link {link}.")
        )
        return Cause(
            text.format(neuron=neuron, source=link.source, link=link),
            link.source,
            neuron,
            self._sent_at(link.source),
        )

    def _explain_recall(self, previous: Neurons) -> Explanation:
        sums, threshold = (
            synaptic_sums(self._fields, self._node, previous),
            self._fields.threshold(self._node),
        )
        total = int(sums[self._neuron])
        if self._fired:
            reason, text = "recalled", _("It was recalled, with sum {sum} against threshold {threshold}.")
        elif threshold == 0:
            reason = "no_room"
            text = _("It is silent: forced neurons left no room for recall. Its sum was {sum}.")
        elif total < threshold:
            reason = "below_threshold"
            text = _("It is silent: its sum {sum} is below the threshold {threshold}.")
        else:
            reason = "lost_tie"
            text = _(
                "It lost a tie: its sum {sum} equals the threshold, but not all such neurons fit. "
                "Those joined to the lowest-numbered of them go first, then those already firing."
            )
        causes = self._sum_causes(previous) if total else ()
        return Explanation(reason, text.format(sum=total, threshold=threshold), causes, total, threshold)

    def _sum_causes(self, previous: Neurons) -> tuple[Cause, ...]:
        onto = self._fields.memories[self._node].block(previous, np.array([self._neuron], np.int32))[:, 0]
        sources, weights = previous[onto > 0], onto[onto > 0]
        shares = [
            (np.isin(sources, stored.neurons), stored.name)
            for stored in self._fields.stored_assemblies(self._node)
            if self._neuron in stored.neurons
        ]
        shares = sorted(shares, key=lambda share: -int(weights[share[0]].sum()))[:_MAX_ASSEMBLIES_NAMED]
        parts = [
            (within, _("{sum} came from firing neurons of “{name}”, such as {neuron}."), name)
            for within, name in shares
        ]
        rest = ~np.any([np.zeros(len(sources), np.bool_), *(within for within, _name in shares)], axis=0)
        parts.append((rest, _("{sum} came from other firing neurons, such as {neuron}."), ""))
        causes = []
        for within, text, name in parts:
            if within.any():
                # Prefer another neuron as the example: following its own synapse would lead in a circle.
                example = int(min(sources[within], key=lambda giver: (giver == self._neuron, giver)))
                wording = text.format(sum=weights[within].sum(), name=name, neuron=example)
                causes.append(Cause(wording, self._node, example, self._clock - 1))
        return tuple(causes)
