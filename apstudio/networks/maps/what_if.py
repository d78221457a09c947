"""What-if analysis by running a map many times: scenarios, influences on a concept, and uncertainty."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.goal_seeking import seek_goals as seek_goals
from apstudio.networks.maps.links import Clamps, Floats, Links, finite_array, pair_keys
from apstudio.networks.maps.merging import OpinionMatrix
from apstudio.networks.maps.structure import reachable
from apstudio.networks.progress import Progress, ignore_progress

if TYPE_CHECKING:
    from apstudio.networks.maps.inference import Run

DRAWS = 200
SPREAD = 0.2
"""The fraction of its size by which each weight is varied, by default, to estimate uncertainty."""
_MAX_DRAWS = 100_000


@dataclass(frozen=True, eq=False)
class Effect:
    """The change in each concept between the baseline run and a scenario's run.

    The change is 0 if it is within the tolerance, if the concept is clamped, or if no clamp has a path to it.
    """

    run: "Run"
    baseline: "Run"
    """The run without clamps that the scenario is compared with. It has the scenario's inference settings."""
    change: Floats
    """Each concept's level under the scenario minus its baseline. Runs that do not settle are averaged."""
    least: Floats
    greatest: Floats
    """The upper bound of each concept's change. It exceeds `least` only if the concept oscillates."""

    @property
    def steady(self) -> bool:
        return self.run.period == self.baseline.period == 1


@dataclass(frozen=True, eq=False)
class Comparison:
    baseline: "Run"
    scenarios: dict[str, Effect]


class Influence(NamedTuple):
    concept: str
    effect: float
    """The target concept's level with this concept clamped at its maximum, minus that at its minimum."""
    steady: bool
    """Whether the map settled with the concept clamped high and low. If not, mean levels were used."""


@dataclass(frozen=True, eq=False)
class Confidence:
    """How much a scenario's effect on each concept's level varies over many random variants of the map."""

    change: Floats
    low: Floats
    high: Floats
    """The 95th percentile of each concept's change over the random variants of the map. `low` is the 5th."""
    agreement: Floats
    """For each concept, the fraction of the map's random variants in which its change keeps its sign."""
    unsettled: float
    """The fraction of the map's random variants that never settled. Their levels were averaged."""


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


def effect_of(cognitive_map: CognitiveMap, clamp: Clamps | str) -> Effect:
    """Compare one scenario, given by its clamps or its name, with a run without clamps."""
    return compare(cognitive_map, {"": clamp}).scenarios[""]


def influences(
    cognitive_map: CognitiveMap,
    target: str,
    clamp: Clamps | str | None = None,
    progress: Progress = ignore_progress,
) -> list[Influence]:
    """Return the influence on `target` of each concept that has a path to it, strongest first.

    `clamp` holds other concepts fixed meanwhile.
    """
    from apstudio.networks.maps.levers import LeverRuns

    cognitive_map = cognitive_map.for_scenario(clamp)
    number, others = cognitive_map.index(target), cognitive_map.clamps(clamp or {})
    others.pop(cognitive_map.concepts[number], None)
    causes, effects = cognitive_map.links.causes, cognitive_map.links.effects
    ancestors = np.flatnonzero(reachable(len(cognitive_map.concepts), [number], effects, causes))
    sources = ancestors[ancestors != number].astype(np.int32)
    # A clamped concept ignores its causes, so a path through one carries nothing.
    free = ~np.isin(effects, [cognitive_map.index(name) for name in others])
    can_move = reachable(len(cognitive_map.concepts), [number], effects[free], causes[free])
    measured = LeverRuns(cognitive_map, number, others).effects(sources, progress)
    tolerance = cognitive_map.recipe.tolerance
    found = (
        Influence(cognitive_map.concepts[at], move if can_move[at] and abs(move) > tolerance else 0.0, steady)
        for at, (move, steady) in zip(sources, measured, strict=True)
    )
    return sorted(found, key=lambda influence: -abs(influence.effect))


def confidence(
    cognitive_map: CognitiveMap,
    clamp: Clamps | str,
    panels: int = DRAWS,
    seed: int = 1,
    progress: Progress = ignore_progress,
) -> Confidence:
    """Estimate how far a scenario's changes depend on which experts were asked, by bootstrapping.

    The experts are resampled and merged `panels` times. Manually edited links keep their weights. Raise
    `ModelError` unless the map was merged from at least two experts.
    """
    cognitive_map, count = cognitive_map.for_scenario(clamp), len(cognitive_map.experts)
    if count < 2:
        raise ModelError(_("Resampling needs a map that was merged from two or more experts."))
    _check_draws(panels)
    matrix = OpinionMatrix(cognitive_map)
    present, by_hand = matrix.current_weights, matrix.manually_edited
    variants = (
        Links.from_keys(matrix.pairs, np.where(by_hand, present, matrix.pooled(counts)))
        for counts in np.random.default_rng(seed).multinomial(count, [1 / count] * count, panels)
    )
    return _summarize(cognitive_map, clamp, variants, panels, progress)


def intervals(
    cognitive_map: CognitiveMap,
    clamp: Clamps | str,
    spread: float = SPREAD,
    ranges: Mapping[tuple[str, str], tuple[float, float]] | None = None,
    draws: int = DRAWS,
    seed: int = 1,
    progress: Progress = ignore_progress,
) -> Confidence:
    """Estimate how far a scenario's changes depend on the exact weights of a single map.

    Each weight is drawn uniformly within ± `spread` of itself, or within its own (low, high) in `ranges`,
    whose keys are (cause, effect).
    """
    cognitive_map, ranges = cognitive_map.for_scenario(clamp), ranges or {}
    _check_draws(draws)
    if not 0 <= spread <= 1:
        raise ModelError(_("The spread is a share of each weight, from 0 to 1."))
    error_text = _("A link's interval must be two numbers, the lower first.")
    ends = finite_array(list(ranges.values()) or np.empty((0, 2)), error_text)
    if ends.shape[1:] != (2,) or (ends[:, 0] > ends[:, 1]).any():
        raise ModelError(error_text)
    own = np.array([pair_keys(*map(cognitive_map.index, link)) for link in ranges], np.int64)
    pairs = np.union1d(cognitive_map.links.pairs, own)
    weights = cognitive_map.links.weights_at(pairs)
    bounds = weights[:, None] + np.outer(np.abs(weights), [-spread, spread])
    bounds[np.searchsorted(pairs, own)] = ends
    rng = np.random.default_rng(seed)
    variants = (Links.from_keys(pairs, rng.uniform(bounds[:, 0], bounds[:, 1])) for _draw in range(draws))
    return _summarize(cognitive_map, clamp, variants, draws, progress)


def uncertainty(
    cognitive_map: CognitiveMap,
    clamp: Clamps | str,
    spread: float = SPREAD,
    progress: Progress = ignore_progress,
) -> Confidence:
    """Estimate the uncertainty of a scenario's changes.

    A map that was merged from several experts is bootstrapped over them, as by `confidence`. Any other map
    has each weight varied by the fraction `spread`, as by `intervals`.
    """
    if len(cognitive_map.experts) > 1:
        return confidence(cognitive_map, clamp, progress=progress)
    return intervals(cognitive_map, clamp, spread, progress=progress)


def _check_draws(count: int) -> None:
    if not isinstance(count, int) or not 1 <= count <= _MAX_DRAWS:
        message = _("The number of draws must be a whole number from 1 to {most:,}.")
        raise ModelError(message.format(most=_MAX_DRAWS))


def _summarize(
    cognitive_map: CognitiveMap,
    clamp: Clamps | str,
    variants: Iterable[Links],
    count: int,
    progress: Progress,
) -> Confidence:
    """Run a scenario on `count` variants of the links. Return a 90% interval of each concept's change."""
    held = cognitive_map.clamps(clamp)
    bare = CognitiveMap(cognitive_map.concepts, recipe=cognitive_map.recipe)
    changes, unsettled = [], 0
    for links in variants:
        effect = effect_of(bare.replace(links=links), held)
        changes.append(effect.change)
        unsettled += not effect.steady
        progress(len(changes) / count)
    change = effect_of(cognitive_map, held).change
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
    movable = reachable(
        len(cognitive_map.concepts), run.clamped, cognitive_map.links.causes, cognitive_map.links.effects
    )
    movable[run.clamped] = False
    changes = (np.where(movable & (abs(each) > tolerance), each, 0.0) for each in (change, least, greatest))
    return Effect(run, baseline, *changes)
