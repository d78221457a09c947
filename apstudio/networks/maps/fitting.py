"""Fits a cognitive map's weights to observed time series by least squares."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.links import Floats
from apstudio.networks.maps.settings import Recipe

_HELD_OUT_SHARE = 0.2
_ROUNDING = 1e-10
_WEAK_WEIGHT = 1e-3


@dataclass(frozen=True)
class Fit:
    """A map fitted to time series, with the RMS errors of its predictions one step ahead."""

    cognitive_map: CognitiveMap
    """The map fitted to all the observed steps, including those that were held out to measure the error."""
    steps: int
    held_out_steps: int
    held_out_error: float | None
    """The RMS error on the last fifth of the steps when they are held out of the fit. None if too few."""
    no_change_error: float | None
    """The RMS error on the held-out steps of predicting that no level changes, as a baseline."""
    undetermined: list[str]
    """The concepts whose incoming weights the data do not determine. They get the minimum-norm solution."""

    def __str__(self) -> str:
        if self.held_out_error is None:
            text = _("Steps: {steps:,}. They are too few to hold any out, so the error is unknown.")
        else:
            text = _(
                "Steps: {steps:,}. Error on the last {held_out_steps:,}, when held out: "
                "{held_out_error:.3g}. Predicting no change gives {no_change_error:.3g}."
            )
        text = text.format(**vars(self))
        if self.undetermined:
            warning = _("The series vary too little to determine the causes of some concepts ({count:,}).")
            text += " " + warning.format(count=len(self.undetermined))
        return text


def fit_map(
    concepts: Iterable[str] | CognitiveMap, runs: Iterable[ArrayLike], **settings: Any
) -> CognitiveMap:
    """Return the cognitive map whose weights best predict the observed series, by least squares.

    Each of `runs` has a row per step and a column per concept. The arguments and errors are those of
    `fitting.fit`. The map's description states the error on held-out steps.
    """
    return fit(concepts, runs, **settings).cognitive_map


def fit(concepts: Iterable[str] | CognitiveMap, runs: Iterable[ArrayLike], **settings: Any) -> Fit:
    """Fit weights by least squares of `f⁻¹(x(t+1))` on `x(t)`, and measure the error on held-out steps.

    Args:
        concepts: The names of the columns, or a drawn map, whose links are then the only ones allowed.
        runs: Arrays with a row for each step and a column for each concept. NaN is a missing value.
        **settings: Fields of `Recipe`. The activation function must be "sigmoid", the default, or "tanh".
            A drawn map's own settings are the default if they are smooth.

    Raises:
        ModelError: If the settings are unsuitable, or the runs are too short or outside the function's range.
    """
    drawn = concepts if isinstance(concepts, CognitiveMap) else CognitiveMap(concepts)
    recipe = (drawn.recipe if drawn.recipe.is_smooth else Recipe(squash="sigmoid")).with_values(settings)
    if not (recipe.is_smooth and recipe.steepness):
        raise ModelError(_("Fitting needs sigmoid or tanh, with a steepness above zero."))
    allowed = drawn.weights != 0 if drawn is concepts else np.ones_like(drawn.weights, bool)
    before, after = _steps(runs, drawn.concepts, recipe)
    weights, determined = _solve(before, after, allowed, recipe)
    held_out = int(len(before) * _HELD_OUT_SHARE)
    error = no_change = None
    if held_out:
        trained, _determined = _solve(before[:-held_out], after[:-held_out], allowed, recipe)
        now, then = before[-held_out:], after[-held_out:]
        misses = _predict(now, trained, recipe) - then
        # A concept that is allowed no causes is an input, which the map does not predict.
        if (scored := np.isfinite(misses + now) & allowed.any(axis=0)).any():
            error, no_change = (float(np.sqrt(np.mean(gaps[scored] ** 2))) for gaps in (misses, now - then))
    undetermined = [drawn.concepts[number] for number in np.flatnonzero(~determined)]
    result = Fit(drawn, len(before), held_out, error, no_change, undetermined)
    fitted = drawn.replace(
        weights=weights, recipe=recipe, experts=(), pooling=None, name=_("Fitted"), description=str(result)
    )
    return replace(result, cognitive_map=fitted)


def _steps(runs: Iterable[ArrayLike], concepts: Sequence[str], recipe: Recipe) -> tuple[Floats, Floats]:
    message = _("Each run must be a table of numbers with a row for each step and {count} columns.")
    error = ModelError(message.format(count=len(concepts)))
    try:
        arrays = [np.asarray(run, float) for run in runs]
        if arrays and all(array.ndim == 1 for array in arrays):
            arrays = [np.array(arrays)]
    except (TypeError, ValueError):
        raise error from None
    if any(array.shape[1:] != (len(concepts),) for array in arrays):
        raise error
    if not any(len(array) > 1 for array in arrays):
        raise ModelError(_("Fitting needs a run with at least two rows."))
    before, after = np.vstack([each[:-1] for each in arrays]), np.vstack([each[1:] for each in arrays])
    # Only later states are checked, since a run may start outside the activation function's range.
    outside = (after < recipe.lowest) | (after > 1) | np.isinf(before)
    if outside.any():
        message = _(
            "“{name}” has values outside {lowest:g} to 1, the range of {squash}. Normalize the series."
        )
        name = concepts[outside.any(axis=0).argmax()]
        raise ModelError(message.format(name=name, lowest=recipe.lowest, squash=recipe.squash))
    return before, after


def _inputs(levels: Floats, recipe: Recipe) -> tuple[Floats, Floats]:
    """Return the values that link weights multiply, and what each concept's own level adds to its sum."""
    inputs = recipe.inputs(levels)
    return inputs, np.zeros_like(inputs) if recipe.rule == "kosko" else inputs


def _predict(levels: Floats, weights: Floats, recipe: Recipe) -> Floats:
    inputs, own = _inputs(levels, recipe)
    sums = recipe.steepness * (own + np.nan_to_num(inputs) @ weights)
    sums[np.isnan(inputs) @ (weights != 0)] = np.nan
    return np.tanh(sums) if recipe.squash == "tanh" else (1 + np.tanh(sums / 2)) / 2


def _solve(
    before: Floats, after: Floats, allowed: NDArray[np.bool_], recipe: Recipe
) -> tuple[Floats, NDArray[np.bool_]]:
    """Return the least-squares weights, and for each concept whether its incoming weights are unique."""
    inputs, own = _inputs(before, recipe)
    with np.errstate(divide="ignore"):
        sums = np.arctanh(after) if recipe.squash == "tanh" else np.log(after) - np.log1p(-after)
    targets = sums / recipe.steepness - own
    # A level at the very end of the range has no finite inverse, so it is skipped like a missing one.
    usable = np.isfinite(targets) & ~(np.isnan(inputs) @ allowed)
    alike: dict[bytes, list[int]] = {}
    for effect in np.flatnonzero(allowed.any(axis=0)).tolist():
        alike.setdefault(usable[:, effect].tobytes() + allowed[:, effect].tobytes(), []).append(effect)
    weights, determined = np.zeros(allowed.shape), np.ones(len(allowed), bool)
    for effects in map(np.array, alike.values()):
        rows, causes = np.flatnonzero(usable[:, effects[0]]), np.flatnonzero(allowed[:, effects[0]])
        given, wanted = inputs[np.ix_(rows, causes)], targets[np.ix_(rows, effects)]
        solution, _residuals, rank, _singular = np.linalg.lstsq(given, wanted)
        # A weak link that adds less than the fit misses by is noise. Exact data keep their weak links.
        added = np.abs(solution) * np.linalg.norm(given, axis=0)[:, None]
        missed = np.linalg.norm(given @ solution - wanted, axis=0)
        solution[(np.abs(solution) < _WEAK_WEIGHT) & (added < missed)] = 0
        weights[np.ix_(causes, effects)], determined[effects] = solution, rank == len(causes)
    return np.where(np.abs(weights) > _ROUNDING, weights, 0.0), determined
