"""Loading a design, saving a design or a run, and carrying a run on."""

import warnings
from itertools import count
from pathlib import Path
from typing import Any

from apstudio.errors import FileError, RunWarning
from apstudio.formats.files import AnyPath
from apstudio.formats.projects import storage
from apstudio.formats.projects.old_state import OldState
from apstudio.i18n import _
from apstudio.model.project import Project
from apstudio.simulation.simulation import Simulation


def load(path: AnyPath) -> Project:
    """The design in a project file. Loading runs nothing."""
    seen = storage.stamp(path)
    project = storage.load(path)
    project.files_seen[storage.real_path(path)] = seen
    return project


def save(work: Project | Simulation, path: AnyPath, overwrite: bool = False) -> None:
    """Save a design, leaving any learned state beside it alone, or a run with what it has learned.

    What others wrote there since the work was loaded or saved is kept, unless `overwrite`: the work is then
    saved under another name, which a `FileError` gives. Learning on disk that the run lacks is kept in an
    old file, which a `RunWarning` names.
    """
    if old := save_without_warning(work, path, overwrite):
        warnings.warn(str(old), RunWarning, stacklevel=2)


def save_without_warning(
    work: Project | Simulation, path: AnyPath, overwrite: bool = False
) -> OldState | None:
    """As `save`, but the caller tells the user of the old file."""
    if not isinstance(work, Project | Simulation):
        raise FileError(_("Give what to save first and the path second: apstudio.save(project, path)."))
    if overwrite or not _would_destroy_changes(work, path):
        return _write(work, path)
    names = (Path(path).with_name(f"{Path(path).stem}.run-{number}.aps") for number in count(1))
    beside = next(name for name in names if not (name.exists() or storage.state_path(name).exists()))
    _write(work, beside)
    message = _("The project was changed on disk meanwhile, so this was saved as “{name}”.")
    raise FileError(message.format(name=beside.name))


def resume(path: AnyPath, **options: Any) -> Simulation:
    """Carry on from what was saved. State that no longer fits is named in a warning, and the rest opens."""
    simulation = Simulation(load(path), storage.load_state(path), **options)
    for message in simulation.misfits:
        warnings.warn(message, RunWarning, stacklevel=2)
    return simulation


def _would_destroy_changes(work: Project | Simulation, path: AnyPath) -> bool:
    seen = _project_of(work).files_seen.get(storage.real_path(path))
    changed = storage.changed_since(seen, path) if seen else []
    return Path(path) in changed if isinstance(work, Project) else bool(changed)


def _write(work: Project | Simulation, path: AnyPath) -> OldState | None:
    files_seen, real = _project_of(work).files_seen, storage.real_path(path)
    if isinstance(work, Project):
        storage.save(work, path)
        # Learning that someone else saved meanwhile is still unseen.
        now = storage.stamp(path)
        files_seen[real] = now._replace(state=files_seen.get(real, now).state)
        return None
    old = storage.save(work.project, path, work.state())
    files_seen[real] = storage.stamp(path)
    return old


def _project_of(work: Project | Simulation) -> Project:
    return work if isinstance(work, Project) else work.project
