"""The masks of names, and which names a run knows."""

from contextlib import suppress
from functools import lru_cache

from apstudio.errors import ActionError
from apstudio.model.actions import Neurons
from apstudio.model.fields import NUMBER_CODER
from apstudio.model.project import Project
from apstudio.runtime import chance
from apstudio.runtime.fields.catalogue import Catalogue
from apstudio.runtime.fields.scales import Scale
from apstudio.runtime.history import History

_REMEMBERED_NEURONS = 2**23


class Masks:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.scales = {node.id: Scale(project, node) for node in project.nodes if node.kind is NUMBER_CODER}
        self.of = lru_cache(_REMEMBERED_NEURONS // max(project.assembly, 128))(self._make)
        """A name's mask. The array is shared: do not write to it."""
        self.known = Catalogue(project.neurons)

    def _make(self, name: str) -> Neurons:
        coder, _equals, number = name.partition("=")
        if coder in self.scales:
            with suppress(ActionError):
                return self.scales[coder].mask(number)
        return chance.mask(self._project.seed, name, self._project.neurons, self._project.assembly)

    def introduce(self, names: tuple[str, ...], history: History) -> None:
        for name in names:
            if name not in self.known.assemblies:
                history.change(self.known.put, name, None, self.of(name))
