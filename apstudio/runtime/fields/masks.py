"""The masks of names, and which names a run knows."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from apstudio.model.actions import Neurons
from apstudio.model.fields import NUMBER_CODER
from apstudio.model.project import Project
from apstudio.runtime import rng
from apstudio.runtime.fields.catalogue import Catalogue
from apstudio.runtime.fields.patterns import Patterns
from apstudio.runtime.fields.scales import Scale, number_in
from apstudio.runtime.history import History
from apstudio.runtime.state import Calibration, NodeState

_REMEMBERED_NEURONS = 2**23


class Masks:
    def __init__(self, project: Project, learned: Sequence[NodeState] = ()) -> None:
        """Number coders keep the scales that these fields `learned` with."""
        self._project = project
        recorded = [saved.scales for saved in learned if saved.scales]
        self.scales = {
            node.id: Scale(project, node, [scales[node.key] for scales in recorded if node.key in scales])
            for node in project.nodes
            if node.kind is NUMBER_CODER
        }
        self.of = lru_cache(_REMEMBERED_NEURONS // max(project.assembly, 128))(self._make)
        """A name's mask. The array is shared: do not write to it."""
        self.known = Catalogue(project.neurons)

    def introduce(self, names: tuple[str, ...], history: History) -> None:
        for name in names:
            if name not in self.known.assemblies:
                history.change(self.known.put, name, None, self.of(name))

    def restore(self, names: Iterable[str], nodes: Iterable[NodeState]) -> None:
        """Know the names of an earlier run of these nodes. A number follows its coder to a new ID."""
        ids = {scale.key: coder for coder, scale in self.scales.items()}
        renamed = {saved.id: ids[saved.fit.key] for saved in nodes if saved.fit.key in ids}
        for name in names:
            coder, _equals, text = name.partition("=")
            if (coder := renamed.get(coder, coder)) in self.scales and not math.isnan(number_in(text)):
                spelled, mask = f"{coder}={text}", self.scales[coder].mask_on_ribbon(number_in(text))
                self.known.put(spelled, self._drawn(spelled) if mask is None else mask)
            else:
                self.known.put(name, self.of(name))

    def calibrations(self, used_only: bool = True) -> dict[str, Calibration]:
        """By the key of each number coder."""
        return {scale.key: scale.calibration for scale in self.scales.values() if scale.used or not used_only}

    def agree_with(self, calibrations: Mapping[str, Calibration]) -> bool:
        """Whether numbers have the same masks as they had under these."""
        return all(
            scale.calibration.agrees_with(calibrations[scale.key])
            for scale in self.scales.values()
            if scale.key in calibrations
        )

    def contradict(self, patterns: Iterable[Neurons]) -> bool:
        """Whether a taught pattern holds a whole number that is none of those that its coder presented.

        This shows that a scale has changed since the teaching, where the scale itself was not recorded.
        """
        presented = {name.partition("=")[0] for name in self.known.assemblies if "=" in name}
        coders = presented & self.scales.keys()
        for pattern in patterns if coders else ():
            named = {name.partition("=")[0] for name in self.known.peaks(Patterns.single(pattern), 1)}
            if any(self.scales[coder].read(pattern, 1) is not None for coder in coders - named):
                return True
        return False

    def _make(self, name: str) -> Neurons:
        coder, _equals, text = name.partition("=")
        if coder in self.scales and not math.isnan(number_in(text)):
            return self.scales[coder].mask(text)
        return self._drawn(name)

    def _drawn(self, name: str) -> Neurons:
        return rng.mask(self._project.seed, name, self._project.neurons, self._project.assembly)
