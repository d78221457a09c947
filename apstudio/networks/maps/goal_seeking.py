"""Goal seeking: find the levels at which to clamp some concepts (levers) to bring others to wanted levels."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.links import Clamps, Floats, finite_array
from apstudio.networks.maps.structure import reachable
from apstudio.networks.progress import Progress, ignore_progress

_EQUALLY_GOOD = 1e-4
_REACHED = 1e-3
_MAX_SUBSETS = 70
_REFINED_SUBSETS = 20
_SAMPLES = 125
_GRID = 21
_MOVE_PENALTY = 1e-3
_DERIVATIVE_STEP = 1e-5


@dataclass(frozen=True)
class GoalPlan:
    """The result of goal seeking: the clamps that come nearest to the wanted levels, `goals`."""

    goals: dict[str, float]
    clamp: dict[str, float]
    """The clamps that goal seeking chose, as levels by concept, together with those that the caller fixed."""
    levels: dict[str, float]
    """The level that every concept reaches under the clamps that goal seeking chose."""
    baseline: dict[str, float]
    """The level of every concept without the clamps that goal seeking chose."""
    distance: float
    """The Euclidean distance of the reached levels from the goals, or its RMS if the levels oscillate."""
    steady: bool

    @property
    def reached(self) -> bool:
        return self.distance <= _REACHED


class _Trial(NamedTuple):
    distance: float
    move: float
    clamp: dict[str, float]


def seek_goals(
    cognitive_map: CognitiveMap,
    goals: Clamps,
    levers: Iterable[str] | Mapping[str, tuple[float, float] | None] | None = None,
    clamp: Clamps | str | None = None,
    progress: Progress = ignore_progress,
) -> GoalPlan:
    """Find the clamps that bring concepts nearest to their wanted levels, with few and small changes.

    Args:
        cognitive_map: The map, which runs by its own settings.
        goals: The wanted level of each concept.
        levers: The concepts that may be clamped, or each with its (low, high) bounds. By default these are
            all concepts but the goals, within the range of the activation function.
        clamp: Clamps, or a scenario, that stay fixed.
        progress: Receives the fraction that is done.

    Raises:
        ModelError: If there is no goal or no lever, a name is unknown, or bounds are invalid.
    """
    cognitive_map = cognitive_map.for_scenario(clamp)
    goals, fixed = cognitive_map.clamps(goals), cognitive_map.clamps(clamp or {})
    if not goals:
        raise ModelError(_("Give at least one goal: a concept and its wanted level."))
    if levers is None:
        levers = [name for name in cognitive_map.concepts if name not in goals and name not in fixed]
    search = _Search(cognitive_map, goals, _lever_bounds(cognitive_map, levers), fixed, progress)
    best = search.trials([fixed | search.run()])[0]
    run = cognitive_map.infer(clamp=best.clamp)
    return GoalPlan(goals, best.clamp, run.levels, search.baseline, best.distance, run.period == 1)


def _lever_bounds(
    cognitive_map: CognitiveMap, levers: Iterable[str] | Mapping[str, tuple[float, float] | None]
) -> dict[str, Floats]:
    if not isinstance(levers, Mapping):
        levers = dict.fromkeys([levers] if isinstance(levers, str) else levers)
    if not levers:
        raise ModelError(_("Give at least one lever: a concept that may be clamped."))
    bounds = {}
    for name, given in levers.items():
        error_text = _("The bounds of “{name}” must be two numbers, the lower first.").format(name=name)
        ends = finite_array((cognitive_map.recipe.lowest, 1) if given is None else given, error_text)
        if ends.shape != (2,) or ends[0] > ends[1]:
            raise ModelError(error_text)
        bounds[cognitive_map.canonical_name(name)] = ends
    return bounds


def _best(trials: Iterable[_Trial]) -> _Trial:
    """Of the trials that come nearest to the goals, return the one that clamps and moves concepts least."""
    listed = list(trials)
    limit = min(trial.distance for trial in listed) + _EQUALLY_GOOD
    good = (trial for trial in listed if trial.distance <= limit)
    return min(good, key=lambda trial: (len(trial.clamp), trial.move))


class _Search:
    """Searches for the concepts to clamp (levers) and their levels, trying one lever, then two, and so on.

    If there are too many sets of a size to try them all, the best set so far is extended by one lever.
    """

    def __init__(
        self,
        cognitive_map: CognitiveMap,
        goals: Clamps,
        bounds: dict[str, Floats],
        fixed: Clamps,
        progress: Progress,
    ) -> None:
        self._map, self._fixed, self._bounds = cognitive_map, dict(fixed), bounds
        self._progress, self._done = progress, 0.0
        self._columns = list(map(cognitive_map.index, goals))
        self._goals = np.array(list(goals.values()))
        self.baseline = cognitive_map.infer(clamp=fixed).levels
        links = cognitive_map.links
        matters = reachable(len(cognitive_map.concepts), self._columns, links.effects, links.causes)
        self._levers = [name for name in bounds if matters[cognitive_map.index(name)]]

    def run(self) -> dict[str, float]:
        best = last = self.trials([{}])[0]
        count = len(self._levers)
        for size in range(1, count + 1):
            if best.distance <= _EQUALLY_GOOD:
                break
            if math.comb(count, size) <= _MAX_SUBSETS:
                groups = (self._samples(subset) for subset in combinations(self._levers, size))
            elif last is best:
                groups = (self._along(last.clamp, name) for name in self._levers if name not in last.clamp)
            else:
                continue
            self._done = (size - 1) / count
            starts = sorted((_best(self.trials(group)) for group in groups), key=lambda trial: trial[:2])
            refined = [self._refine(start) for start in starts[:_REFINED_SUBSETS]]
            last = _best(refined)
            best = _best([best, last])
        return best.clamp

    def trials(self, clamps: list[dict[str, float]]) -> list[_Trial]:
        self._progress(self._done)
        runs = self._map.infer_many(self._fixed | clamp for clamp in clamps)
        squares = ((runs.finals[:, self._columns] - self._goals) ** 2).sum(axis=1)
        for number in np.flatnonzero(runs.periods != 1):
            # Oscillating around a goal is not reaching it, so the error is averaged over the last states.
            gaps = runs[number].final_states[:, self._columns] - self._goals
            squares[number] = (gaps**2).sum(axis=1).mean()
        moves = [sum((level - self.baseline[name]) ** 2 for name, level in clamp.items()) for clamp in clamps]
        return list(map(_Trial, np.sqrt(squares).tolist(), moves, clamps))

    def _samples(self, levers: tuple[str, ...]) -> list[dict[str, float]]:
        """Return clamps to try on these concepts: a grid over their bounds, sampled if it is large."""
        points = _GRID if len(levers) == 1 else 5
        axes = [
            np.linspace(self._bounds[lever][0], self._bounds[lever][1], points).round(12).tolist()
            for lever in levers
        ]
        if points ** len(levers) <= _SAMPLES:
            return [dict(zip(levers, row, strict=True)) for row in product(*axes)]
        rng = np.random.default_rng(0)
        rows = np.transpose([rng.choice(axis, _SAMPLES) for axis in axes]).tolist()
        return [dict(zip(levers, row, strict=True)) for row in rows]

    def _along(self, clamp: dict[str, float], lever: str) -> list[dict[str, float]]:
        return [clamp | sample for sample in self._samples((lever,))]

    def _refine(self, trial: _Trial) -> _Trial:
        if self._map.recipe.is_smooth:
            solved = self.trials([self._least_squares(trial.clamp)])[0]
            is_better = solved.distance < trial.distance or _best([trial, solved]) is solved
            return solved if is_better else trial
        # A step function has no gradient, so each lever in turn is tried over its whole range.
        for lever in [*trial.clamp] * 2:
            trial = _best([trial, *self.trials(self._along(trial.clamp, lever))])
        return trial

    def _least_squares(self, clamp: dict[str, float]) -> dict[str, float]:
        from scipy.optimize import least_squares

        names = [name for name in clamp if np.ptp(self._bounds[name])]
        if not names:
            return clamp
        low, high = np.transpose([self._bounds[name] for name in names])
        baseline, identity = np.array([self.baseline[name] for name in names]), np.eye(len(names))

        def residuals(points: Floats, penalty: float) -> Floats:
            clamps = (self._fixed | clamp | dict(zip(names, row, strict=True)) for row in points.tolist())
            means = self._map.infer_many(clamps, tolerance=min(self._map.recipe.tolerance, 1e-10)).means()
            return np.hstack([means[:, self._columns] - self._goals, penalty * (points - baseline)])

        def jacobian(point: Floats, penalty: float) -> Floats:
            rows = residuals(np.vstack([point, point + _DERIVATIVE_STEP * identity]), penalty)
            slopes: Floats = (rows[1:] - rows[0]).T / _DERIVATIVE_STEP
            return slopes

        point = np.array([clamp[name] for name in names])
        # The first pass penalizes large moves, and the second removes the error that the penalty causes.
        for penalty in (_MOVE_PENALTY, 0.0):
            point = least_squares(
                lambda point, penalty: residuals(point[None], penalty)[0],
                point,
                jacobian,
                (low, high),
                method="dogbox",
                gtol=1e-12,
                max_nfev=25,
                args=(penalty,),
            ).x
        return clamp | dict(zip(names, np.clip(point.round(9), low, high).tolist(), strict=True))
