"""Inference on a cognitive map: a single run, a batch of scenarios, or one step at a time."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from apstudio.errors import ModelError
from apstudio.i18n import _, ngettext
from apstudio.networks.maps import kernels
from apstudio.networks.maps.links import Clamps, Floats, Indices, Links, finite_array
from apstudio.networks.maps.settings import Recipe

RunOutcome: TypeAlias = Literal["stable", "cycle", "limit"]

_ROUNDING = 1e-12
_NO_INDICES = np.empty(0, np.int32)
TAIL_STEPS = 32


class ConceptGraph(Protocol):
    """The attributes of a `CognitiveMap` that inference reads. The protocol avoids an import cycle."""

    @property
    def concepts(self) -> list[str]: ...
    @property
    def links(self) -> Links: ...
    def index(self, concept: str) -> int: ...
    def clamps(self, given: Clamps | str) -> dict[str, float]: ...


class Stepper:
    """Runs a map with one set of inference settings by calling the compiled kernels."""

    def __init__(self, cognitive_map: ConceptGraph, recipe: Recipe) -> None:
        self.cognitive_map, self.recipe = cognitive_map, recipe
        links = cognitive_map.links
        inflow = np.bincount(links.effects, np.abs(links.weights), len(cognitive_map.concepts))
        self.frozen = np.flatnonzero(inflow == 0).astype(np.int32) if recipe.freeze_drivers else _NO_INDICES
        rule, squash = kernels.RULES[recipe.rule], kernels.SQUASHES[recipe.squash]
        noise: Floats = _ROUNDING * inflow.astype(np.float64)
        arrays = links.causes, links.effects, links.weights, noise, self.frozen
        self.wiring = (*arrays, rule, squash, recipe.steepness)

    def run(self, scenarios: Iterable[Clamps | str], initial: ArrayLike | Clamps | None = None) -> "Runs":
        cognitive_map = self.cognitive_map
        listed = [each if type(each) is dict else cognitive_map.clamps(each) for each in scenarios]
        starts, sizes = self._initial_levels(initial, len(listed)), list(map(len, listed))
        clamped = np.array([cognitive_map.index(name) for each in listed for name in each], np.int32)
        if len(clamped):
            error_text = _("The level of a clamp must be a number.")
            held = finite_array([level for each in listed for level in each.values()], error_text)
            if held.ndim != 1:
                raise ModelError(error_text)
            places = np.arange(len(listed)).repeat(sizes), clamped
            starts[places] = held
            if (starts[places] != held).any():
                for each in listed:
                    # This raises an error that names the concept that was clamped twice.
                    cognitive_map.clamps(each)
        return self.run_from(starts, clamped, np.array([0, *accumulate(sizes)], np.int32))

    def run_from(self, starts: Floats, clamped: Indices, bounds: Indices) -> "Runs":
        """Run from each row of `starts`. Row i keeps the concepts `clamped[bounds[i]:bounds[i+1]]` fixed."""
        recipe, finals = self.recipe, starts.copy()
        steps, periods = np.empty(len(starts), np.int32), np.empty(len(starts), np.int32)
        kernels.run_all(
            self.wiring, clamped, bounds, recipe.tolerance, recipe.max_steps, finals, steps, periods
        )
        return Runs(self, starts, clamped, bounds, finals, steps, periods)

    def trace(self, start: Floats, clamped: Indices, first: int, count: int = 1) -> Floats:
        """Run from the levels `start`, and return `count` successive states, skipping `first` steps."""
        states = np.empty((count, len(start)))
        kernels.trace(self.wiring, clamped, start, first, states)
        return states

    def sums(self, levels: Floats) -> Floats:
        """Return each concept's weighted sum for the next step, before the activation function."""
        sums = np.empty(len(levels))
        kernels.sum_causes(self.wiring, levels, sums)
        return sums

    def _initial_levels(self, initial: ArrayLike | Clamps | None, runs: int) -> Floats:
        count = len(self.cognitive_map.concepts)
        starts = np.empty((runs, count))
        starts.fill(self.recipe.start)
        if isinstance(initial, Mapping):
            for name, level in self.cognitive_map.clamps(initial).items():
                starts[:, self.cognitive_map.index(name)] = level
        elif initial is not None:
            error_text = _("“initial” must be {count} numbers, one for each concept.").format(count=count)
            if (given := finite_array(initial, error_text)).shape not in ((count,), (runs, count)):
                raise ModelError(error_text)
            starts[:] = given
        return starts


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """The result of one inference run."""

    stepper: Stepper
    start: Floats
    clamped: Indices
    final: Floats
    """The levels after the last step. They are a steady state only if the outcome is `stable`."""
    steps: int
    period: int
    """The cycle's length, 1 if the run is stable, or 0 if it hit the step limit.

    A cycle starts at step `steps - period`.
    """

    @property
    def outcome(self) -> RunOutcome:
        """How the run ended: "stable", in a "cycle", or at the step "limit"."""
        return _outcome(self.period)

    @property
    def levels(self) -> dict[str, float]:
        """Return the final level of each concept, by name."""
        return dict(zip(self.stepper.cognitive_map.concepts, self.final.tolist(), strict=True))

    @property
    def cycle(self) -> list[Floats]:
        """Return the states that repeat, in order, or an empty list unless the outcome is `cycle`."""
        return list(self.final_states) if self.period > 1 else []

    @cached_property
    def trajectory(self) -> Floats:
        """Return an array with a row for the starting levels and a row for each step."""
        return self.stepper.trace(self.start, self.clamped, 0, self.steps + 1)

    @cached_property
    def final_states(self) -> Floats:
        """Return the run's last states as rows: the stable state, the cycle, or the last few steps."""
        if self.period == 1:
            return self.final[None]
        if self.period:
            return self.stepper.trace(self.start, self.clamped, self.steps - self.period, self.period)
        count = min(TAIL_STEPS, self.steps + 1)
        return self.stepper.trace(self.start, self.clamped, self.steps + 1 - count, count)

    def __str__(self) -> str:
        steps, period = self.steps, self.period
        if period > 1:
            text = ngettext(
                "No steady state: a cycle of {period} step from step {start}.",
                "No steady state: a cycle of {period} steps from step {start}.",
                period,
            )
        elif period:
            text = ngettext("Stable after {steps} step.", "Stable after {steps} steps.", steps)
        else:
            text = ngettext(
                "No steady state: still moving at the limit of {steps} step.",
                "No steady state: still moving at the limit of {steps} steps.",
                steps,
            )
        return text.format(steps=steps, period=period, start=steps - period)

    def __repr__(self) -> str:
        return f"<Run: {self}>"


@dataclass(frozen=True, eq=False, repr=False)
class Runs:
    """A batch of runs. Index it for one `Run`, or read its arrays, which have a row per run."""

    stepper: Stepper
    starts: Floats
    clamped: Indices
    bounds: Indices
    finals: Floats
    steps: Indices
    periods: Indices
    _own_steppers: dict[int, Stepper] = field(default_factory=dict)

    def set_run(self, number: int, run: Run) -> None:
        """Replace the batch's run `number` with one of the same clamps but other inference settings."""
        self._own_steppers[number] = run.stepper
        self.starts[number], self.finals[number] = run.start, run.final
        self.steps[number], self.periods[number] = run.steps, run.period

    @property
    def outcomes(self) -> list[RunOutcome]:
        return list(map(_outcome, self.periods.tolist()))

    def means(self) -> Floats:
        """Return each run's final levels or, if it did not settle, the mean of its last states."""
        means = self.finals.copy()
        for number in np.flatnonzero(self.periods != 1):
            means[number] = self[number].final_states.mean(axis=0)
        return means

    def __len__(self) -> int:
        return len(self.finals)

    def __iter__(self) -> Iterator[Run]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, number: Any) -> Run:
        number = range(len(self))[number]
        clamped = self.clamped[self.bounds[number] : self.bounds[number + 1]]
        steps, period = int(self.steps[number]), int(self.periods[number])
        stepper = self._own_steppers.get(number, self.stepper)
        return Run(stepper, self.starts[number], clamped, self.finals[number], steps, period)


def _outcome(period: int) -> RunOutcome:
    return "cycle" if period > 1 else "stable" if period else "limit"
