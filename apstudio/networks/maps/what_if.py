"""What-if analysis by running a map many times: scenarios, influences and their confidence."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.links import Clamps, Floats, Indices, Links
from apstudio.networks.maps.merging import OpinionMatrix

if TYPE_CHECKING:
    from apstudio.networks.maps.inference import Run

_BATCH_SIZE = 16


@dataclass(frozen=True, eq=False)
class Effect:
    """The change in each concept between the baseline run and a scenario's run.

    The change is 0 if it is within the tolerance, if the concept is clamped, or if no clamp has a path to it.
    """

    run: "Run"
    baseline: "Run"
    """The run without clamps, by the same recipe as `run`."""
    change: Floats
    """The change in each concept. If a run does not settle, its mean level is used."""
    least: Floats
    greatest: Floats
    """`least` and `greatest` bound the change, and differ only for a concept that does not settle."""


@dataclass(frozen=True, eq=False)
class Comparison:
    baseline: "Run"
    scenarios: dict[str, Effect]


class Influence(NamedTuple):
    concept: str
    effect: float
    """The target's level with this concept clamped at its highest, minus that with it at its lowest."""
    steady: bool
    """Whether both runs settled. If one did not, its mean level was used."""


@dataclass(frozen=True, eq=False)
class Confidence:
    """A bootstrap of a scenario's changes, over panels drawn from the experts with replacement."""

    change: Floats
    low: Floats
    high: Floats
    """`low` and `high` are the 5th and 95th percentiles of the change over the panels."""
    agreement: Floats
    """The fraction of panels in which the change has the same sign as `change`, or is also 0."""
    unsettled: float
    """The fraction of panels in which a run did not settle, so that its mean level was used."""


def compare(cognitive_map: CognitiveMap, scenarios: Mapping[str, Clamps | str] | None = None) -> Comparison:
    """Compare each scenario, by default all of the map's own, with a run without clamps.

    `scenarios` maps a title to clamps or to a scenario's name. An unknown name raises `ModelError`.
    """
    named = {name: name for name in cognitive_map.scenarios} if scenarios is None else scenarios
    baseline, *runs = cognitive_map.infer_many([{}, *named.values()])
    effects = {
        name: _effect(run, baseline if run.stepper is baseline.stepper else run.stepper.run([{}])[0])
        for name, run in zip(named, runs, strict=True)
    }
    return Comparison(baseline, effects)


def influences(
    cognitive_map: CognitiveMap,
    target: str,
    clamp: Clamps | str | None = None,
    wanted: Callable[[], bool] = lambda: True,
) -> list[Influence]:
    """Return the influence on `target` of each concept that has a path to it, strongest first.

    `clamp` holds other concepts fixed meanwhile. The work stops early if `wanted()` returns False.
    """
    cognitive_map = cognitive_map.for_scenario(clamp)
    number, others = cognitive_map.index(target), cognitive_map.clamps(clamp or {})
    others.pop(cognitive_map.concepts[number], None)
    causes, effects = cognitive_map.links.causes, cognitive_map.links.effects
    ancestors = np.flatnonzero(_reachable(len(cognitive_map.concepts), [number], effects, causes))
    sources = [cognitive_map.concepts[source] for source in ancestors if source != number]
    # A clamped concept ignores its causes, so a path through one carries nothing.
    free = ~np.isin(effects, [cognitive_map.index(name) for name in others])
    can_move = _reachable(len(cognitive_map.concepts), [number], effects[free], causes[free])
    found: list[Influence] = []
    for first in range(0, len(sources), _BATCH_SIZE):
        if not wanted():
            break
        names = sources[first : first + _BATCH_SIZE]
        runs = cognitive_map.infer_many(
            others | {name: end} for name in names for end in (1, cognitive_map.recipe.lowest)
        )
        high, low = runs.means()[:, number].reshape(-1, 2).T
        steady = (runs.periods == 1).reshape(-1, 2).all(axis=1)
        moves = np.where(can_move[list(map(cognitive_map.index, names))], high - low, 0)
        found += map(
            Influence, names, _zero_within(cognitive_map.recipe.tolerance, moves).tolist(), steady.tolist()
        )
    return sorted(found, key=lambda influence: -abs(influence.effect))


def confidence(
    cognitive_map: CognitiveMap,
    clamp: Clamps | str,
    panels: int = 200,
    seed: int = 1,
    wanted: Callable[[], bool] = lambda: True,
) -> Confidence:
    """Estimate how far a scenario's changes depend on which experts were asked, by bootstrapping.

    Manually edited links keep their weights in every panel. The work stops early if `wanted()` returns False.
    `ModelError` is raised unless the map was merged from at least two experts.
    """
    cognitive_map, count = cognitive_map.for_scenario(clamp), len(cognitive_map.experts)
    if count < 2:
        raise ModelError(_("Resampling needs a map that was merged from two or more experts."))
    if not isinstance(panels, int) or panels < 1:
        raise ModelError(_("The number of panels must be a whole number, at least 1."))
    scenario, matrix = {"": cognitive_map.clamps(clamp)}, OpinionMatrix(cognitive_map)
    present, by_hand = matrix.current_weights, matrix.manually_edited
    bare = CognitiveMap(cognitive_map.concepts, recipe=cognitive_map.recipe)
    changes, unsettled = [], 0
    for turnout in np.random.default_rng(seed).multinomial(count, [1 / count] * count, panels):
        links = Links.from_keys(matrix.pairs, np.where(by_hand, present, matrix.pooled(turnout)))
        comparison = compare(bare.replace(links=links), scenario)
        changes.append(comparison.scenarios[""].change)
        unsettled += comparison.baseline.period != 1 or comparison.scenarios[""].run.period != 1
        if not wanted():
            break
    change = compare(cognitive_map, scenario).scenarios[""].change
    agreement = (np.sign(changes) == np.sign(change)).mean(axis=0)
    low, high = np.quantile(changes, [0.05, 0.95], axis=0, method="nearest")
    return Confidence(change, low, high, agreement, unsettled / len(changes))


def _effect(run: "Run", baseline: "Run") -> Effect:
    cognitive_map, tolerance = run.stepper.cognitive_map, run.stepper.recipe.tolerance
    ours, theirs = run.final_states, baseline.final_states
    change = ours.mean(axis=0) - theirs.mean(axis=0)
    least, greatest = ours.min(axis=0) - theirs.max(axis=0), ours.max(axis=0) - theirs.min(axis=0)
    settled = greatest - least <= 2 * tolerance
    least[settled] = greatest[settled] = change[settled]
    # The two runs stop at different steps, so they can differ even where no clamp has any effect.
    movable = _reachable(
        len(cognitive_map.concepts), run.clamped, cognitive_map.links.causes, cognitive_map.links.effects
    )
    movable[run.clamped] = False
    return Effect(
        run,
        baseline,
        *(_zero_within(tolerance, np.where(movable, each, 0)) for each in (change, least, greatest)),
    )


def _zero_within(tolerance: float, changes: Floats) -> Floats:
    """Return the changes, with 0 in place of each that is within the tolerance."""
    return np.where(np.abs(changes) > tolerance, changes, 0.0)


def _reachable(count: int, starts: ArrayLike, tails: Indices, heads: Indices) -> NDArray[np.bool_]:
    """Return a mask of the concepts reachable from `starts` along the links `tails` → `heads`."""
    reached = np.isin(np.arange(count), starts)
    while not reached[ahead := heads[reached[tails]]].all():
        reached[ahead] = True
    return reached
