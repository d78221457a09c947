"""Choosing the highest-ranked neurons, one bit plane at a time. Recall and normalization both do it."""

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
from apstudio.runtime.kernels.jit import BitRows, Bits, Numbers, inner


@inner
def narrow(chosen: Bits, tied: Bits, room: int, plane: Bits) -> tuple[int, bool]:
    """Rank the `tied` neurons by one more bit.

    If those with the bit fill the room, only they stay tied. If not, they are chosen and the others stay.
    Gives the room that is left, and whether those still tied have the bit.
    """
    ahead = count_common(tied, plane)
    if ahead >= room:
        for word in range(len(tied)):
            tied[word] &= plane[word]
        return room, True
    if ahead:
        for word in range(len(tied)):
            chosen[word] |= tied[word] & plane[word]
            tied[word] &= ~plane[word]
    return room - ahead, False


@inner
def choose_lowest(chosen: Bits, tied: Bits, room: int) -> None:
    for word in range(len(tied)):
        rest = tied[word]
        while rest != NONE and room:
            chosen[word] |= rest & ~(rest - ONE)
            rest &= rest - ONE
            room -= 1


@inner
def thin(pattern: Bits, assembly: int, subtractive: int, shifts: Numbers, scratch: BitRows) -> None:
    """Context-dependent thinning, in place."""
    neurons = len(shifts) + 1
    if count(pattern) <= assembly:
        return
    context, tied, plane = scratch[0], scratch[1], scratch[2]
    copy(context, pattern)
    if subtractive:
        complement(context, pattern, pattern, neurons)
    copy(tied, pattern)
    clear(pattern)
    room = assembly
    for index in range(len(shifts)):
        clear(plane)
        unite_shifted(plane, context, shifts[index] % neurons, neurons)
        room, only_those_ahead = narrow(pattern, tied, room, plane)
        if only_those_ahead and count(tied) == room:
            break
    choose_lowest(pattern, tied, room)
