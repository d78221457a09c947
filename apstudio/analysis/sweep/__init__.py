"""Running a procedure over a grid of settings and arguments. Importing this loads none of the machinery."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from apstudio.formats.files import AnyPath
from apstudio.formats.projects.storage import load
from apstudio.model.project import Project

if TYPE_CHECKING:
    from apstudio.analysis.sweep.progress import Progress
    from apstudio.analysis.sweep.run import Sweep


def sweep(
    project: Project | AnyPath,
    procedure: str = "main",
    grid: Mapping[str, Any] | None = None,
    *,
    seeds: int = 1,
    out: AnyPath | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: "bool | Callable[[Progress], object]" = True,
    run: bool = True,
) -> "Sweep":
    """Run the procedure once, on a new run, for each seed and each combination of the grid's values.

    `grid` gives the values of settings and arguments by name. Rows go to the CSV file `out` as they finish,
    and the same call goes on from them. With `run=False` nothing runs until the result's own `run`.
    """
    from apstudio.analysis.sweep.plan import make_plan
    from apstudio.analysis.sweep.run import Sweep

    design = project if isinstance(project, Project) else load(project)
    made = Sweep(make_plan(design, procedure, grid or {}, seeds), out)
    if run:
        made.run(scheduler, workers, progress)
    return made
