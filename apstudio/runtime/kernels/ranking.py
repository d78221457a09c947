"""Kernels that choose the neurons with the highest scores, for recall and for thinning."""

from apstudio.runtime.kernels.bits import (
    NONE,
    ONE,
    clear,
    complement,
    copy,
    count,
    count_common,
    unite_shifted,
)
from apstudio.runtime.kernels.jit import BitRows, Bits, Int32Array, inner


@inner
def narrow(chosen: Bits, tied: Bits, vacancies: int, plane: Bits) -> tuple[int, bool]:
    """Do one step of a top-k selection by bit planes: rank the `tied` neurons by one bit of their scores.

    `plane` holds that bit. If at least `vacancies` tied neurons have it, only they stay tied. Otherwise they
    move to `chosen`. Return the vacancies left, and whether the neurons still tied have the bit.
    """
    ahead = count_common(tied, plane)
    if ahead >= vacancies:
        for word in range(len(tied)):
            tied[word] &= plane[word]
        return vacancies, True
    if ahead:
        for word in range(len(tied)):
            chosen[word] |= tied[word] & plane[word]
            tied[word] &= ~plane[word]
    return vacancies - ahead, False


@inner
def choose_lowest(chosen: Bits, tied: Bits, vacancies: int) -> None:
    for word in range(len(tied)):
        rest = tied[word]
        while rest != NONE and vacancies:
            chosen[word] |= rest & ~(rest - ONE)
            rest &= rest - ONE
            vacancies -= 1


@inner
def thin(pattern: Bits, assembly: int, subtractive: int, shifts: Int32Array, scratch: BitRows) -> None:
    """Reduce the pattern to `assembly` neurons in place, by context-dependent thinning."""
    neurons = len(shifts) + 1
    if count(pattern) <= assembly:
        return
    context, tied, plane = scratch[0], scratch[1], scratch[2]
    copy(context, pattern)
    if subtractive:
        complement(context, pattern, pattern, neurons)
    copy(tied, pattern)
    clear(pattern)
    vacancies = assembly
    for index in range(len(shifts)):
        clear(plane)
        unite_shifted(plane, context, shifts[index] % neurons, neurons)
        vacancies, only_those_ahead = narrow(pattern, tied, vacancies, plane)
        if only_those_ahead and count(tied) == vacancies:
            break
    choose_lowest(pattern, tied, vacancies)
