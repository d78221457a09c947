"""Explains why a neuron of a coder or a field fired or stayed silent."""

from collections.abc import Sequence

import numpy as np

from apstudio.i18n import _
from apstudio.model.actions import Action, Neurons
from apstudio.model.elements import Link
from apstudio.runtime.explanation import Cause, Explanation
from apstudio.runtime.fields.arrays import Fields
from apstudio.runtime.fields.commands import CommandCompiler
from apstudio.runtime.fields.drivers import LinkSource

_MAX_ASSEMBLIES_NAMED = 4


class NeuronExplainer:
    """Explains the output of one neuron of a coder or a field at the present clock."""

    def __init__(
        self, fields: Fields, compiler: CommandCompiler, node: str, neuron: int, actions: Sequence[Action]
    ) -> None:
        self._fields, self._compiler, self._actions = fields, compiler, actions
        self._node, self._neuron, self._fired = node, neuron, neuron in fields.active(node)
        self._clock = fields.clock

    def explain(self, sources: Sequence[LinkSource], previous: Neurons) -> Explanation:
        """Explain the neuron, given what the links brought to its field and the field's previous output."""
        kind, verbs = self._fields.project.node(self._node).kind, {action.verb for action in self._actions}
        if not kind.inputs:
            return self._explain_coder()
        excited, inhibited = self._input_causes(sources)
        if "reset" in verbs:
            return Explanation("reset", _("It is silent because the whole field was reset."))
        if inhibited:
            text = _("It is silent because it was inhibited, which wins over all else.")
            return Explanation("inhibited", text, (*inhibited, *excited))
        keeps = kind.name == "buffer" or "hold" in verbs
        kept = [Cause(_("It fired a clock before."), self._node, self._neuron, self._clock - 1)]
        causes = (*excited, *(kept if keeps and self._neuron in previous else ()))
        if causes and not self._fired:
            text = _(
                "It was dropped by normalization: {count} other neurons ranked higher as representatives."
            )
            return Explanation("dropped", text.format(count=self._fields.count(self._node)), causes)
        if excited:
            return Explanation("forced", _("It fires because it was forced."), causes)
        if causes and kind.name == "buffer":
            return Explanation("kept", _("It fires because the buffer kept it."), causes)
        if causes:
            return Explanation("kept", _("It fires because the field was held."), causes)
        if keeps:
            return Explanation("no_input", _("It is silent: it did not fire before, and nothing excited it."))
        if kind.name == "difference":
            return Explanation("no_input", _("It is silent: nothing excited it in this clock."))
        return self._explain_recall(previous)

    def _explain_coder(self) -> Explanation:
        causes = tuple(
            Cause(_("“{name}” was presented.").format(name=name))
            for action in self._actions
            for name, neurons in self._compiler.presented(action, self._clock)
            if self._neuron in neurons
        )
        if not causes:
            text = _("It is silent: nothing that was presented in this clock holds it.")
            return Explanation("not_presented", text)
        return Explanation("presented", _("It fires because it is a part of what was presented."), causes)

    def _input_causes(self, sources: Sequence[LinkSource]) -> tuple[list[Cause], list[Cause]]:
        """Return two lists: the links and actions that excited the neuron, and those that inhibited it."""
        found: tuple[list[Cause], list[Cause]] = [], []
        for source in sources:
            for sender in source.neurons[source.arriving == self._neuron].tolist():
                found[source.link.effect == "inhibit"].append(_link_cause(source.link, sender, source.clock))
        for action in self._actions:
            if action.verb in ("force", "suppress") and self._neuron in self._compiler.given_neurons(action):
                text = _("The action {verb} named it.").format(verb=action.verb)
                found[action.verb == "suppress"].append(Cause(text))
        return found

    def _explain_recall(self, previous: Neurons) -> Explanation:
        total = int(self._fields.synaptic_sums(self._node, previous)[self._neuron])
        threshold = self._fields.threshold(self._node)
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


def _link_cause(link: Link, neuron: int, clock: int) -> Cause:
    text = (
        _("Neuron {neuron} of “{source}” excited it through the link {link}.")
        if link.effect == "excite"
        else _("Neuron {neuron} of “{source}” inhibited it through the link {link}.")
    )
    return Cause(text.format(neuron=neuron, source=link.source, link=link), link.source, neuron, clock)
