"""The command `apstudio export`, which saves the diagram or a run as a figure or an animation."""

import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from apstudio.cli import console
from apstudio.cli.check import raise_if_invalid
from apstudio.cli.qt_start import start_qt
from apstudio.cli.run import create_simulation, load_saved_state
from apstudio.errors import Error, ModelError
from apstudio.formats.files import file_error
from apstudio.formats.projects.storage import load
from apstudio.i18n import _
from apstudio.model.interior import create_interior
from apstudio.model.project import Project
from apstudio.simulation.simulation import Simulation

_CLOCKS = re.compile(r"(?P<first>\d{0,15}:)?(?P<last>\d{0,15})")


class FigureParts(StrEnum):
    DIAGRAM = "diagram"
    PLOTS = "plots"
    BOTH = "both"


def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=_("A project file (.aps)."))],
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help=_("The figure to write: .svg, .pdf, .png or .gif."))
    ],
    black_and_white: Annotated[
        bool, typer.Option("--black-and-white", "--bw", help=_("Use no colour and no grey."))
    ] = False,
    inside: Annotated[
        str | None, typer.Option("--inside", metavar="NODE", help=_("Draw the graph inside this map or net."))
    ] = None,
    procedure: Annotated[
        str | None, typer.Option("--run", metavar="PROCEDURE", help=_("Run this procedure first."))
    ] = None,
    clock: Annotated[
        str | None,
        typer.Option("--clock", metavar="N|FIRST:LAST", help=_("The clock to draw, or a stretch of clocks.")),
    ] = None,
    show: Annotated[FigureParts | None, typer.Option("--show", help=_("What to draw."))] = None,
    lanes: Annotated[
        list[str] | None,
        typer.Option("--lane", metavar="NODE", help=_("Plot this node. May be repeated.")),
    ] = None,
    fps: Annotated[
        float, typer.Option("--fps", metavar="N", min=0.1, max=50, help=_("Clocks a second in a GIF."))
    ] = 4,
    resume: Annotated[bool, typer.Option("--resume", help=_("Start from the saved state."))] = False,
) -> None:
    suffix = out.suffix.lower()
    if suffix not in (".svg", ".pdf", ".png", ".gif"):
        raise file_error(out, _("The name must end in .svg, .pdf or .png, or in .gif for an animation."))
    first, last = _parse_clocks(clock)
    animated = suffix == ".gif" or (suffix == ".png" and ":" in (clock or "") and show != FigureParts.PLOTS)
    if show is None:
        with_plots = lanes or (animated and not black_and_white and inside is None)
        show = FigureParts.BOTH if with_plots else FigureParts.DIAGRAM
    if show == FigureParts.DIAGRAM and ":" in (clock or "") and not animated:
        raise Error(_("A diagram shows one clock. For a stretch, write a .gif or numbered .png frames."))
    if black_and_white and show != FigureParts.DIAGRAM:
        raise Error(_("Only the diagram can be black and white. Add --show diagram."))
    start_qt(file, offscreen=True)
    from apstudio.app.run_figure import RunFigure, check_length, check_recorded
    from apstudio.canvas.figure import DiagramFigure, save_figure
    from apstudio.formats.animation import write_animation
    from apstudio.plots.activity.figure import ActivityFigure, LaneSpec, figure_request
    from apstudio.plots.activity.shown_nodes import ShownNodes
    from apstudio.simulation.live.snapshot_builder import read_snapshots, read_trace

    project = load(file)
    try:
        graph = project if inside is None else create_interior(project.node(inside))
        diagram = None if show == FigureParts.PLOTS else DiagramFigure(graph, black_and_white)
        nodes = [project.node(name) for name in dict.fromkeys(lanes)] if lanes else ShownNodes(project).nodes
        specs = [] if show == FigureParts.DIAGRAM else [LaneSpec(node) for node in nodes]
        if not (diagram or specs):
            raise ModelError(_("Nothing is plotted there yet, so there is no picture to export."))
        is_still_diagram = not (animated or specs)
        if diagram and is_still_diagram and procedure is None and clock is None and not resume:
            save_figure(diagram, out)
            return
        sim = _run_to(file, project, procedure or "main", last, resume)
        last = sim.latest if last is None else last
        check_recorded((last, last if first is None else first), sim.earliest, sim.latest)
        if diagram and is_still_diagram:
            diagram.show_snapshot(read_snapshots(sim, range(last, last + 1))[0], inside)
            save_figure(diagram, out)
            return
        clocks = range(sim.earliest if first is None else first, last + 1)
        check_length(clocks)
        trace = read_trace(sim, figure_request(specs, clocks))
        figure = RunFigure(diagram, ActivityFigure(project, specs, trace, clocks) if specs else None, inside)
        if animated:
            frames = figure.frames(read_snapshots(sim, clocks), for_gif=suffix == ".gif")
            hidden = not sys.stderr.isatty()
            with typer.progressbar(frames, len(clocks), file=sys.stderr, hidden=hidden) as counted:
                write_animation(out, counted, clocks, fps)
        else:
            figure.show_snapshot(read_snapshots(sim, clocks[-1:])[0])
            save_figure(figure, out)
    except Error as error:
        raise console.report_failure(file, error) from None


def _parse_clocks(text: str | None) -> tuple[int | None, int | None]:
    """Return the first and the last clock of `N` or `FIRST:LAST`, with None for one that is left out."""
    if found := _CLOCKS.fullmatch(text or ""):
        first, last = (int(part) if part else None for part in ((found["first"] or "")[:-1], found["last"]))
        if first is None or last is None or first <= last:
            return first, last
    message = _("--clock takes a number, or a stretch such as 20:60, and not “{text}”.")
    raise Error(message.format(text=text))


def _run_to(file: Path, project: Project, procedure: str, clock: int | None, resume: bool) -> Simulation:
    """Return a run of the procedure up to this clock, or to its end."""
    raise_if_invalid(file, project)
    sim = create_simulation(file, project, lambda _line: None, load_saved_state(file) if resume else None)
    sim.start(procedure)
    sim.proceed(None if clock is None else max(clock - sim.clock, 0))
    return sim
