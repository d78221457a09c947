"""Willshaw's formula for recall errors, for programs to compare with what they measure."""

from decimal import Context, Decimal, localcontext
from math import comb

from apstudio.model.actions import validate_integer

MAX_CUE = 1024
MAX_STORED = 10**12
# The smallest float is about 1e-324, and a power loses as many digits as its exponent has.
_DIGITS_AFTER_POINT = 360


def expected_spurious_neurons(neurons: int, assembly: int, stored: int, cue: int) -> float:
    return (neurons - assembly) * false_firing_probability(neurons, assembly, stored, cue)


def false_firing_probability(neurons: int, assembly: int, stored: int, cue: int) -> float:
    """Return the probability that a neuron outside a stored pattern has synapses from all of a cue.

    This is exact for random patterns (Knoblauch, Palm and Sommer, 2010). It uses decimals because the terms
    alternate in sign and reach 2**cue, which would cancel all the digits of a float.
    """
    stored = validate_integer("stored", stored, 1, MAX_STORED)
    cue = validate_integer("cue", cue, 1, min(assembly, MAX_CUE))
    if stored == 1 or assembly >= neurons:
        return 0.0
    with localcontext(Context(prec=_DIGITS_AFTER_POINT + cue // 3)):
        density = Decimal(assembly) / neurons
        # `missed` is the chance that a pattern which holds the neuron has none of `size` given others.
        total = missed = Decimal(1)
        for size in range(1, cue + 1):
            missed = missed * max(neurons - assembly - size + 1, 0) / (neurons - size)
            total += (-1) ** size * comb(cue, size) * (1 - density * (1 - missed)) ** (stored - 1)
    return max(0.0, float(total))
