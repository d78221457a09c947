"""The public functions that load and save a project, and resume its simulation from saved state."""

import warnings
from itertools import count
from pathlib import Path
from typing import Any

from apstudio.errors import FileError, RunWarning
from apstudio.formats.files import AnyPath, real_path, require_path
from apstudio.formats.projects import storage
from apstudio.formats.projects.storage import StateBackup
from apstudio.i18n import _
from apstudio.model.project import Project
from apstudio.simulation.simulation import Simulation


def load(path: AnyPath) -> Project:
    """Return the project in an `.aps` file, without its learned state and without running its program.

    Raises `FileError` if the file cannot be read or is not a valid project.
    """
    seen = storage.read_stamp(require_path(path))
    project = storage.load(path)
    project.file_stamps[real_path(path)] = seen
    return project


def save(work: Project | Simulation, path: AnyPath, overwrite: bool = False) -> None:
    """Save a project, or a simulation's project and learned state, to the `.aps` file at `path`.

    Saving a project leaves any learned state on disk alone. Saved learning that a simulation lacks is kept
    in a backup file, which a `RunWarning` names.

    Raises `FileError` if the file cannot be written, or if someone else has changed it and `overwrite` is
    false. In that case the work is saved under another name, which the error gives.
    """
    if old := save_without_warning(work, path, overwrite):
        warnings.warn(str(old), RunWarning, stacklevel=2)


def save_without_warning(
    work: Project | Simulation, path: AnyPath, overwrite: bool = False
) -> StateBackup | None:
    """Save a project or a simulation. Return the backup of any learned state that it overwrote, or None."""
    if not isinstance(work, Project | Simulation):
        raise FileError(_("Give what to save first and the path second: apstudio.save(project, path)."))
    if overwrite or not _changed_on_disk(work, path):
        return _write(work, path)
    names = (Path(path).with_name(f"{Path(path).stem}.run-{number}.aps") for number in count(1))
    beside = next(name for name in names if not (name.exists() or storage.state_path(name).exists()))
    _write(work, beside)
    message = _("The project was changed on disk meanwhile, so this was saved as “{name}”.")
    raise FileError(message.format(name=beside.name))


def resume(path: AnyPath, **options: Any) -> Simulation:
    """Return a simulation of the project at `path`, with the clock and the learned state that were saved.

    `options` are those of `Simulation`. State that does not match the project is left out, with a
    `RunWarning`. Raises `FileError` if a file cannot be read, and `ModelError` if the structure has errors.
    """
    simulation = Simulation(load(path), storage.load_state(path), **options)
    for message in simulation.incompatible:
        warnings.warn(message, RunWarning, stacklevel=2)
    return simulation


def _changed_on_disk(work: Project | Simulation, path: AnyPath) -> bool:
    seen = _project_of(work).file_stamps.get(real_path(path))
    changed = storage.changed_since(seen, path) if seen else []
    return Path(path) in changed if isinstance(work, Project) else bool(changed)


def _write(work: Project | Simulation, path: AnyPath) -> StateBackup | None:
    file_stamps, real = _project_of(work).file_stamps, real_path(path)
    if isinstance(work, Project):
        storage.save(work, path)
        # Keep the state file's old digest, so that a later save still detects another program's write.
        now = storage.read_stamp(path)
        file_stamps[real] = now._replace(state=file_stamps.get(real, now).state)
        return None
    old = storage.save(work.project, path, work.state())
    file_stamps[real] = storage.read_stamp(path)
    return old


def _project_of(work: Project | Simulation) -> Project:
    return work if isinstance(work, Project) else work.project
