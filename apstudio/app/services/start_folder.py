"""The folder in which file dialogs start."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QSettings

import apstudio

_SETTINGS_KEY = "last_folder"
_WINDOWS_FOLDER_VARIABLES = ("SYSTEMROOT", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMDATA")
_UNIX_FOLDERS = ("/bin", "/etc", "/sbin", "/usr", "/Applications", "/System")


class StartFolder:
    """The folder last used in this window, else the working directory, the last one used earlier, or home."""

    def __init__(self, settings: QSettings) -> None:
        self._settings = settings
        self._last_used: Path | None = None

    def get(self) -> Path:
        folders = self._last_used, _working_directory(), self._settings.value(_SETTINGS_KEY, "", str)
        paths = (Path(str(each)) for each in folders if each)
        # Unlike `Path.is_dir`, this does not raise for a folder that the user may not enter.
        return next(filter(os.path.isdir, paths), Path.home())

    def remember(self, folder: Path) -> None:
        self._last_used = folder
        self._settings.setValue(_SETTINGS_KEY, str(folder))


def _working_directory() -> Path | None:
    """Return the working directory, unless it looks like the choice of a shortcut and not of the user."""
    try:
        folder = Path.cwd().resolve()
    except OSError:
        return None
    if folder in (folder.parent, Path.home().resolve()) or not os.access(folder, os.W_OK):
        return None
    installation = sys.prefix, sys.base_prefix, Path(apstudio.__file__).parent
    system = *_UNIX_FOLDERS, *map(os.environ.get, _WINDOWS_FOLDER_VARIABLES)
    is_reserved = any(
        folder.is_relative_to(Path(each).resolve()) for each in (*installation, *system) if each
    )
    return None if is_reserved else folder
