"""Maps each name or number to its mask: the fixed random set of neurons that encodes it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from apstudio.model.actions import Neurons
from apstudio.model.fields import NUMBER_CODER
from apstudio.model.project import Project
from apstudio.runtime import rng
from apstudio.runtime.fields.assembly_index import AssemblyIndex
from apstudio.runtime.fields.batches import PatternBatch
from apstudio.runtime.fields.number_scales import NumberScale
from apstudio.runtime.history import History
from apstudio.runtime.state import Calibration, NodeState
from apstudio.text_utils import parse_number

_MAX_CACHED_NEURONS = 2**23


class Masks:
    def __init__(self, project: Project, learned: Sequence[NodeState]) -> None:
        """Set up the masks. A number coder keeps the scale with which the nodes in `learned` were trained."""
        self._project = project
        recorded = [saved.scales for saved in learned if saved.scales]
        self.scales = {
            node.id: NumberScale(
                project, node, [scales[node.key] for scales in recorded if node.key in scales]
            )
            for node in project.nodes
            if node.kind is NUMBER_CODER
        }
        self.of = lru_cache(_MAX_CACHED_NEURONS // max(project.assembly, 128))(self._make)
        """A cached function that returns a name's mask. The array is shared, so do not modify it."""
        self.known = AssemblyIndex(project.neurons)

    def register_names(self, names: tuple[str, ...], history: History) -> None:
        for name in names:
            if name not in self.known.assemblies:
                history.change(self.known.put, name, None, self.of(name))

    def restore(self, names: Iterable[str], nodes: Iterable[NodeState]) -> None:
        """Register a saved run's masks by name. In a name like "Heat=5", a renamed coder's ID is updated."""
        ids = {scale.key: coder for coder, scale in self.scales.items()}
        renamed = {saved.id: ids[saved.state_key.key] for saved in nodes if saved.state_key.key in ids}
        for name in names:
            coder, _equals, text = name.partition("=")
            if (coder := renamed.get(coder, coder)) in self.scales and not math.isnan(parse_number(text)):
                spelled, mask = f"{coder}={text}", self.scales[coder].mask_or_none(parse_number(text))
                self.known.put(spelled, self._random_mask(spelled) if mask is None else mask)
            else:
                self.known.put(name, self.of(name))

    def calibrations(self, used_only: bool = True) -> dict[str, Calibration]:
        """Return each number coder's scale by node key. `used_only` skips those that encoded nothing."""
        return {scale.key: scale.calibration for scale in self.scales.values() if scale.used or not used_only}

    def agree_with(self, calibrations: Mapping[str, Calibration]) -> bool:
        """Return whether each number coder still encodes numbers as it did with these saved scales."""
        return all(
            scale.calibration.agrees_with(calibrations[scale.key])
            for scale in self.scales.values()
            if scale.key in calibrations
        )

    def detect_changed_scale(self, patterns: Iterable[Neurons]) -> bool:
        """Guess whether a number coder's range was edited after these saved patterns were learned.

        The sign of that is a pattern that contains the whole mask of a number that was never presented.
        """
        presented = {name.partition("=")[0] for name in self.known.assemblies if "=" in name}
        coders = presented & self.scales.keys()
        for pattern in patterns if coders else ():
            named = {name.partition("=")[0] for name in self.known.peaks(PatternBatch.single(pattern), 1)}
            if any(self.scales[coder].read(pattern, 1) is not None for coder in coders - named):
                return True
        return False

    def _make(self, name: str) -> Neurons:
        coder, _equals, text = name.partition("=")
        if coder in self.scales and not math.isnan(parse_number(text)):
            return self.scales[coder].mask(text)
        return self._random_mask(name)

    def _random_mask(self, name: str) -> Neurons:
        return rng.mask(self._project.seed, name, self._project.neurons, self._project.assembly)
