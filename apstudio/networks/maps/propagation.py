"""Linear analyses of a cognitive map: how a pulse spreads, and how far paths agree in sign (consonance)."""

from dataclasses import dataclass

import numpy as np

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.links import MAX_MAGNITUDE, Clamps, Floats

_MAX_PULSE_CONCEPTS = 3000
_MAX_PULSE_STEPS = 1000


@dataclass(frozen=True, eq=False)
class PulseProcess:
    """How a change spreads along the links, by Roberts's model. The arrays have a column per concept."""

    pulses: Floats
    """Each concept's change in each step, with a row per step. Row 0 is the initial change (the pulse).

    The rows stop early if a change grows past 10¹².
    """
    levels: Floats
    """The running sums of the rows of `pulses`: each concept's accumulated change up to each step."""
    spectral_radius: float
    total: Floats | None
    """Each concept's changes summed from step 1 for ever, or None if the spectral radius is 1 or more."""


@dataclass(frozen=True, eq=False)
class PathAgreement:
    """The strongest positive and negative paths that join one given concept to each concept (after Silov)."""

    positive: Floats
    negative: Floats
    """For each concept, the most negative weight product of a path to or from the analysed concept, or 0."""
    scale: float
    """The number by which all link weights were divided beforehand, to bring them within ±1."""

    @property
    def influence(self) -> Floats:
        """For each concept, the greater in size of `positive` and `negative`. Positive wins a tie."""
        return np.where(self.positive >= -self.negative, self.positive, self.negative)

    @property
    def consonance(self) -> Floats:
        """For each concept, how far its paths to or from the analysed concept agree in sign, from 0 to 1.

        It is 1 if all have one sign, 0 if `positive` and `negative` cancel, and NaN if there is no path.
        """
        with np.errstate(invalid="ignore"):
            return np.abs(self.positive + self.negative) / (self.positive - self.negative)


def pulse(cognitive_map: CognitiveMap, first: Clamps | str, steps: int = 20) -> PulseProcess:
    """Spread an initial change along the map's links for `steps` steps, by `p(t+1) = p(t)·W`.

    `first` has the size of the change by concept, or is a scenario's name. Raise `ModelError` if it is empty,
    or if the map or `steps` is too large.
    """
    count = len(cognitive_map.concepts)
    if count > _MAX_PULSE_CONCEPTS or not 1 <= steps <= _MAX_PULSE_STEPS:
        message = _("A pulse takes 1 to {steps:,} steps, on a map of up to {concepts:,} concepts.")
        raise ModelError(message.format(steps=_MAX_PULSE_STEPS, concepts=_MAX_PULSE_CONCEPTS))
    if not (sizes := cognitive_map.clamps(first)):
        raise ModelError(_("Give a pulse to at least one concept."))
    weights, pulses = cognitive_map.weights, [np.zeros(count)]
    pulses[0][list(map(cognitive_map.index, sizes))] = list(sizes.values())
    while len(pulses) <= steps and np.abs(pulses[-1]).max() <= MAX_MAGNITUDE:
        pulses.append(pulses[-1] @ weights)
    radius = float(np.abs(np.linalg.eigvals(weights)).max())
    total = None
    if radius < 1 - 1e-9:
        total = np.linalg.solve(np.eye(count) - weights.T, pulses[1]).astype(np.float64)
    return PulseProcess(np.array(pulses), np.cumsum(pulses, axis=0), radius, total)


def consonance(cognitive_map: CognitiveMap, concept: str, incoming: bool = False) -> PathAgreement:
    """Return how well the paths from `concept` to each concept agree in sign, or those to it if `incoming`.

    As in Silov's transitive closure, a path may go round a loop. If any weight is beyond ±1, all are first
    divided by the strongest.
    """
    links, scale = cognitive_map.links, cognitive_map.links.scale
    tails, heads = (links.effects, links.causes) if incoming else (links.causes, links.effects)
    weights, count = links.weights / scale, len(cognitive_map.concepts)
    origin = np.arange(count) == cognitive_map.index(concept)
    positive, negative = np.zeros(count), np.zeros(count)
    while True:
        before = np.array([positive, negative])
        for products in (np.maximum(positive, origin)[tails] * weights, negative[tails] * weights):
            np.maximum.at(positive, heads, products)
            np.minimum.at(negative, heads, products)
        if np.array_equal(before, [positive, negative]):
            return PathAgreement(positive + 0.0, negative + 0.0, scale)
