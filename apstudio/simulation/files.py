"""Saving a design or a run, and carrying a run on."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any

from apstudio.errors import FileError, RunWarning
from apstudio.formats.projects import storage
from apstudio.i18n import _
from apstudio.model.project import Project
from apstudio.simulation.simulation import Simulation


def save(work: Project | Simulation, path: str | PathLike[str]) -> None:
    """Save a design, leaving any learned state beside it alone, or a run with what it has learned."""
    if isinstance(work, Project):
        storage.save(work, Path(path))
    elif not isinstance(work, Simulation):
        raise FileError(_("Give what to save first and the path second: apstudio.save(project, path)."))
    else:
        storage.save(work.project, Path(path), work.state(), keep_old_state=work.left_learning_out)
        work.left_learning_out = False


def resume(path: str | PathLike[str], **options: Any) -> Simulation:
    """Carry on from what was saved. State that no longer fits is named in a warning, and the rest opens."""
    simulation = Simulation(storage.load(Path(path)), storage.load_state(Path(path)), **options)
    for message in simulation.misfits:
        warnings.warn(message, RunWarning, stacklevel=2)
    return simulation
