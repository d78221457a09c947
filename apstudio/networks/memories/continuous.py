"""The continuous Hopfield rule: gradient descent on H = −½ Σₖ (x·xᵏ)² + (α/2) Σⱼ (xⱼ² − 1)²."""

import numpy as np

from apstudio.networks.memories.signs import Reals

ALPHA_CLOCKS = 10
_STEPS_PER_CLOCK = 4
_TOLERANCE = 1e-3


def alpha_at(age: int, first: float, final: float) -> float:
    """Return α at `age` clocks after a cue, as it moves geometrically from `first` to `final`."""
    return float(first * ((final or first) / first) ** (min(age, ALPHA_CLOCKS) / ALPHA_CLOCKS))


def energy(levels: Reals, by_neuron: Reals, alpha: float) -> float:
    return float(alpha * np.sum((levels**2 - 1) ** 2) - np.sum((levels @ by_neuron) ** 2)) / 2


def descend(levels: Reals, by_neuron: Reals, alpha: float) -> Reals:
    """Return the levels after one clock of descent, for one row of levels or several.

    The convex quartic term is taken at the end of a step and the concave rest at its start, so H falls
    whatever α is. That leaves x + a·x³ = b to solve, which has one real root.
    """
    time = 1 / len(by_neuron)
    cubic = 2 * alpha * time
    scale = np.sqrt(3 * cubic)
    for _step in range(_STEPS_PER_CLOCK):
        pushed = (1 + cubic) * levels + time * np.linalg.multi_dot([levels, by_neuron, by_neuron.T])
        levels = 2 / scale * np.sinh(np.arcsinh(1.5 * scale * pushed) / 3)
    return levels


def has_converged(before: Reals, after: Reals) -> np.ndarray:
    """Return, for each row, whether no level has moved by more than a thousandth of the largest."""
    return np.asarray(np.abs(after - before).max(axis=-1) <= _TOLERANCE * np.abs(before).max(axis=-1))
