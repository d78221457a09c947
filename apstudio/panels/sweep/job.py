"""The thread that runs a sweep. The Sweep panel polls it for progress."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from apstudio.analysis.sweep.plan import create_plan, read_values
from apstudio.analysis.sweep.run import Sweep, SweepProgress
from apstudio.errors import Error, ProgramError
from apstudio.i18n import _
from apstudio.model.project import Project
from apstudio.program.compiler import parse_arguments

_MAX_RESULT_FILES = 20


@dataclass(frozen=True)
class SweepRequest:
    procedure: str
    texts: dict[str, str]
    """The text typed for each parameter's values, by parameter name."""
    seeds: int
    scheduler: str | None


class SweepThread(threading.Thread):
    """Runs a sweep and writes each finished row to a file in `folder`, so closing loses no results."""

    def __init__(self, project: Callable[[], Project], request: SweepRequest, folder: Path) -> None:
        super().__init__(name="apstudio sweep", daemon=True)
        self.sweep: Sweep | None = None
        self.progress: SweepProgress | None = None
        self.error = ""
        self._project, self._request, self._folder = project, request, folder
        self.stopped = threading.Event()
        """Set this event to stop the sweep."""

    def run(self) -> None:
        request = self._request
        try:
            grid = {
                name: read_values(name, text, partial(_parse_value, name))
                for name, text in request.texts.items()
            }
            plan = create_plan(self._project(), request.procedure, grid, request.seeds)
            self.sweep = Sweep(plan, self._prepare_results_file(plan.fingerprint))
            with closing(self.sweep.steps(request.scheduler)) as steps:
                for progress in steps:
                    self.progress = progress
                    if self.stopped.is_set():
                        break
        except Error as error:
            self.error = str(error)
        self.progress = self.sweep.progress if self.sweep else None

    def _prepare_results_file(self, fingerprint: str) -> Path:
        path = self._folder / f"sweep-{version('apstudio')}-{fingerprint}.csv"
        # Ignore errors here: if the folder is unusable, writing the results reports it.
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            others = set(self._folder.glob("sweep-*.csv")) - {path}
            for old in sorted(others, key=lambda each: -each.stat().st_mtime)[_MAX_RESULT_FILES - 1 :]:
                old.unlink()
        return path


def _parse_value(name: str, text: str) -> Any:
    with suppress(ProgramError, ValueError):
        (value,), _named = parse_arguments(text)
        return value
    message = _('The value of “{name}” cannot be read: {text}. Put text in quotes, as in "red", "green".')
    raise Error(message.format(name=name, text=text[:60]))
