"""The data that explains why a neuron fired or stayed silent, or why an assembly won or lost."""

from collections.abc import Mapping
from dataclasses import dataclass

from apstudio.model.elements import Link


@dataclass(frozen=True)
class Cause:
    """One cause of an output. If it names a node and a clock, it can be explained in turn."""

    text: str
    node: str | None = None
    neuron: int | None = None
    clock: int | None = None
    assembly: str | None = None


@dataclass(frozen=True)
class Explanation:
    reason: str
    """A code for programs to test, such as `forced` or `lost_tie`."""
    text: str
    causes: tuple[Cause, ...] = ()
    sum: float | None = None
    threshold: float | None = None


@dataclass(frozen=True, kw_only=True)
class NeuronExplanation(Explanation):
    node: str
    neuron: int
    clock: int
    fired: bool

    def __str__(self) -> str:
        return "\n".join((self.text, *(f"- {cause.text}" for cause in self.causes)))


@dataclass(frozen=True)
class CueSource:
    """The neurons that one link, or a `force` action, contributed to a field's cue."""

    link: Link | None
    clock: int
    """The clock at which the link's source had the output that it sent."""
    assembly: str | None
    """The name of the assembly that was active in the link's source when it sent, or None."""
    neurons: int
    overlaps: Mapping[str, int]
    """How many of the contributed neurons belong to each of the assemblies being compared."""
    sources: tuple["CueSource", ...] = ()
    """If the link's source is a buffer, the links that brought these neurons into that buffer."""


@dataclass(frozen=True, kw_only=True)
class AssemblyExplanation:
    node: str
    clock: int
    name: str | None
    """The assembly that is explained. It is None if the winner was asked for and there is none."""
    winner: str | None
    rival: str | None
    """The assembly that `name` competed with: the winner or, if `name` won, the other one with most neurons
    in the cue.
    """
    text: str
    causes: tuple[Cause, ...]
    cue_clock: int | None
    cue_size: int
    overlaps: Mapping[str, int]
    """How many neurons of the cue belong to `name`, to `rival` and to the next best assemblies."""
    sources: tuple[CueSource, ...]

    @property
    def won(self) -> bool:
        return self.name is not None and self.name == self.winner

    @property
    def margin(self) -> int:
        """How many more neurons of the cue belong to `name` than to `rival`. It is negative if fewer do."""
        return self.overlaps.get(self.name or "", 0) - self.overlaps.get(self.rival or "", 0)

    def __str__(self) -> str:
        return "\n".join((self.text, *(f"- {cause.text}" for cause in self.causes)))
