"""Parameter sweeps: running a procedure over a grid of values. The submodules are imported on demand."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from apstudio.formats.files import AnyPath
from apstudio.formats.projects.storage import load
from apstudio.model.project import Project

if TYPE_CHECKING:
    from apstudio.analysis.sweep.run import Sweep, SweepProgress


def sweep(
    project: Project | AnyPath,
    procedure: str = "main",
    grid: Mapping[str, Any] | None = None,
    *,
    seeds: int = 1,
    out: AnyPath | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: "bool | Callable[[SweepProgress], object]" = True,
    run: bool = True,
) -> "Sweep":
    """Run a procedure in a new simulation for each seed and each combination of the grid's values.

    Args:
        project: A project, or the path of its file.
        procedure: The name of the procedure to run.
        grid: The values to try, by the name of a setting or of an argument of the procedure.
        seeds: The number of seeds, counted up from the project's.
        out: A CSV file that gets each row as it finishes. Repeating the call resumes from it.
        scheduler: The address of a dask.distributed scheduler, or None to run on this computer.
        workers: The number of local processes. The default is one for each core, as memory allows.
        progress: True to show progress on stderr, False for silence, or a function of a `SweepProgress`.
        run: If false, nothing runs until `Sweep.run` is called.

    Returns:
        A `Sweep` with the `rows` and their `means`. A point that fails has a message under "error".

    Raises:
        Error: The project, grid or scheduler is unusable, or `out` holds anything but this sweep.
    """
    from apstudio.analysis.sweep.plan import create_plan
    from apstudio.analysis.sweep.run import Sweep

    design = project if isinstance(project, Project) else load(project)
    result = Sweep(create_plan(design, procedure, grid or {}, seeds), out)
    if run:
        result.run(scheduler, workers, progress)
    return result
