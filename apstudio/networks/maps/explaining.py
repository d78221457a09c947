"""Why? for a concept: which causes gave it this level."""

import numpy as np

from apstudio.i18n import _
from apstudio.networks.maps.inference import Stepper
from apstudio.networks.maps.wording import number_text
from apstudio.runtime.behaviour import State
from apstudio.runtime.explanation import Account, Cause

_MAX_CAUSES = 12


def account_of(
    stepper: Stepper, node: str, concept: int, clock: int, before: State, told: State, after: State
) -> Account:
    """`told` is the state from which the clock stepped: `before`, with this clock's actions applied."""
    chart, recipe, links = stepper.chart, stepper.recipe, stepper.chart.links
    facts = {"name": chart.concepts[concept], "level": number_text(after["levels"][concept])}
    if not np.isnan(after["clamps"][concept]):
        return Account("clamped", _("“{name}” is clamped at {level}.").format(**facts))
    if concept in stepper.frozen:
        return Account("frozen", _("“{name}” has no causes and is frozen at {level}.").format(**facts))

    levels, incoming = told["levels"], links.effects == concept
    inputs = 2 * levels - 1 if recipe.rule == "rescale" else levels
    terms = [
        (cause, weight, _("“{name}” at {level}, through a link of {weight}, gives {share}."))
        for cause, weight in zip(
            links.causes[incoming].tolist(), links.weights[incoming].tolist(), strict=True
        )
    ]
    if recipe.rule != "kosko":
        terms.append((concept, 1.0, _("Its own level of {level} gives {share}.")))
    terms.sort(key=lambda term: -abs(inputs[term[0]] * term[1]))
    causes = []
    for cause, weight, text in terms[:_MAX_CAUSES]:
        text = text.format(
            name=chart.concepts[cause],
            level=number_text(levels[cause]),
            weight=number_text(weight, signed=True),
            share=number_text(inputs[cause] * weight, signed=True),
        )
        if not np.isnan(told["clamps"][cause]):
            causes.append(Cause(text, node, cause, clock))
        elif levels[cause] == before["levels"][cause]:
            causes.append(Cause(text, node, cause, clock - 1))
        else:
            causes.append(Cause(text + " " + _("That is its starting level.")))
    if rest := terms[_MAX_CAUSES:]:
        share = number_text(sum(inputs[cause] * weight for cause, weight, _text in rest), signed=True)
        text = _("The weaker causes ({count}) give {share} together.")
        causes.append(Cause(text.format(count=len(rest), share=share)))

    total = round(float(stepper.sums(levels)[concept]), 12)
    if not terms:
        reason, text = "no_causes", _("“{name}” has no causes, and a sum of 0 gives {level}.")
    elif recipe.squash == "trivalent" and not after["levels"][concept]:
        reason, text = "undetermined", _("“{name}” is undetermined: its causes sum to 0.")
    else:
        reason, text = "summed", _("“{name}” is at {level} because its causes sum to {sum}.")
    return Account(reason, text.format(**facts, sum=number_text(total, signed=True)), tuple(causes), total)
