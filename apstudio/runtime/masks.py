"""The masks of names, and which names a run knows."""

from functools import lru_cache, partial

from apstudio.model.project import Project
from apstudio.runtime import chance
from apstudio.runtime.catalogue import Catalogue
from apstudio.runtime.history import History

_REMEMBERED_NEURONS = 2**23


class Masks:
    def __init__(self, project: Project) -> None:
        make = partial(chance.mask, project.seed, neurons=project.neurons, assembly=project.assembly)
        self.of = lru_cache(_REMEMBERED_NEURONS // max(project.assembly, 128))(make)
        """A name's mask. The array is shared: do not write to it."""
        self.known = Catalogue(project.neurons)

    def introduce(self, names: tuple[str, ...], history: History) -> None:
        for name in names:
            if name not in self.known.assemblies:
                history.change(partial(self.known.put, name), None, self.of(name))
