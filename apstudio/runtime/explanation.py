"""The data that explains why a neuron fired or stayed silent."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cause:
    """One cause of a neuron's output. If it names a neuron and a clock, it can be explained in turn."""

    text: str
    node: str | None = None
    neuron: int | None = None
    clock: int | None = None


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
