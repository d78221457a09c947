"""The data that explains why a neuron fired or stayed silent, or why an assembly won or lost."""

from collections.abc import Mapping
from dataclasses import dataclass

from apstudio.model.elements import Link


@dataclass(frozen=True)
class Cause:
    """One line of an explanation. Its `node`, `neuron` and `clock` say what the user can explain next."""

    text: str
    node: str | None = None
    neuron: int | None = None
    clock: int | None = None
    assembly: str | None = None


@dataclass(frozen=True)
class Explanation:
    reason: str
    """A short code for why the neuron fired or stayed silent, such as "forced" or "lost_tie"."""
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
    """The clock at which the source of `link` fired its part of the cue, or at which `force` set it."""
    assembly: str | None
    """The name of the assembly that was active in the link's source when it sent, or None."""
    neurons: int
    overlaps: Mapping[str, int]
    """How many of these neurons are in the explained assembly and in its main competitor, by name."""
    sources: tuple["CueSource", ...] = ()
    """If the link's source is a buffer, the links that brought these neurons into that buffer."""


@dataclass(frozen=True, kw_only=True)
class AssemblyExplanation:
    node: str
    clock: int
    name: str | None
    """The explained assembly's name, or None if the caller asked about none and none was recalled."""
    winner: str | None
    rival: str | None
    """The explained assembly's main competitor: the winner or, if it won itself, the runner-up."""
    text: str
    causes: tuple[Cause, ...]
    cue_clock: int | None
    cue_size: int
    overlaps: Mapping[str, int]
    """How many of the cue's neurons are in the explained assembly and each close competitor, by name."""
    sources: tuple[CueSource, ...]

    @property
    def won(self) -> bool:
        return self.name is not None and self.name == self.winner

    @property
    def margin(self) -> int:
        """How many more of the cue's neurons are in the explained assembly than in its rival."""
        return self.overlaps.get(self.name or "", 0) - self.overlaps.get(self.rival or "", 0)

    def __str__(self) -> str:
        return "\n".join((self.text, *(f"- {cause.text}" for cause in self.causes)))
