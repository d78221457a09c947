"""Explains why a neuron of a Hopfield net or BAM has its value."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.i18n import N_, _
from apstudio.model.actions import Action
from apstudio.model.elements import shift_offset
from apstudio.model.project import Project
from apstudio.networks.memories.patterns import Signs
from apstudio.runtime.behaviour import LinkInput
from apstudio.runtime.explanation import Cause, Explanation

_MAX_PATTERNS = 3
_MAX_NEURONS = 5
_INPUT_TEXTS = {
    1: N_("What came from outside turned the neuron on."),
    -1: N_("What came from outside turned the neuron off."),
    0: N_("What came from outside adds up to 0 here, so the neuron is unknown."),
}
_SUM_TEXTS = {
    1: ("positive_sum", N_("Its weighted sum was {sum:.4g}, above 0, so the neuron is on.")),
    -1: ("negative_sum", N_("Its weighted sum was {sum:.4g}, below 0, so the neuron is off.")),
    0: ("zero_sum", N_("Its weighted sum was 0, so the neuron stayed as it was.")),
}


def explain_input(
    project: Project,
    place: int,
    sign: int,
    cues: Sequence[tuple[Action, Signs]],
    link_inputs: Sequence[LinkInput],
    clock: int,
) -> Explanation:
    """Explain how this clock's cues and links set the neuron with index `place` in its layer to `sign`."""
    causes = []
    for action, values in cues:
        given, noise, erase, _side = action.details
        text = (
            _("The cue “{name}”, with {noise:.0%} noise and {erase:.0%} erased, gave {value}.")
            if isinstance(given, str)
            else _("A cue, with {noise:.0%} noise and {erase:.0%} erased, gave {value}.")
        )
        causes.append(Cause(text.format(name=given, noise=noise, erase=erase, value=values[place])))
    for link, values in link_inputs:
        origin = (place - shift_offset(link.shift, len(values))) % len(values)
        if link.source_port == "b":
            origin += project.node_settings(project.node(link.source))["neurons"]
        text = _("The link {link} gave {value:g}.").format(link=link, value=values[place])
        causes.append(Cause(text, link.source, origin, clock - 1))
    return Explanation("cued", _(_INPUT_TEXTS[sign]), tuple(causes))


def explain_unchanged(reason: str, text: str, node: str, neuron: int, clock: int) -> Explanation:
    return Explanation(
        reason, text, (Cause(_("The same neuron one clock earlier."), node, neuron, clock - 1),)
    )


def explain_sum(total: float, causes: Sequence[Cause]) -> Explanation:
    reason, text = _SUM_TEXTS[int(np.sign(total))]
    return Explanation(reason, _(text).format(sum=total), tuple(causes), total, 0)


def pattern_causes(names: Sequence[str], terms: NDArray[Any]) -> list[Cause]:
    text = _("The pattern “{name}” added {value:+.4g}.")
    return [
        Cause(text.format(name=names[each], value=terms[each])) for each in _largest(terms, _MAX_PATTERNS)
    ]


def neuron_causes(node: str, weights: NDArray[Any], values: NDArray[Any], clocks: Any) -> list[Cause]:
    """Return a `Cause` for each of the neurons that contribute most to the sum of `weights * values`.

    `clocks` has the clock in which each neuron took its value.
    """
    text = _("Neuron {number} was {value:.4g}, with the weight {weight:.4g}.")
    clocks = np.broadcast_to(clocks, len(values))
    return [
        Cause(
            text.format(number=each, value=values[each], weight=weights[each]), node, each, int(clocks[each])
        )
        for each in _largest(weights * values, _MAX_NEURONS)
    ]


def _largest(terms: NDArray[Any], most: int) -> list[int]:
    return [each for each in np.argsort(-np.abs(terms), kind="stable")[:most].tolist() if terms[each]]
