"""The command `apstudio export`, which saves the diagram or a run as a figure or an animation."""

import re
import sys
from collections.abc import Iterable
from enum import StrEnum
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from apstudio.cli import console
from apstudio.cli.arguments import ProjectFile, Resume, RunFirst
from apstudio.cli.qt_start import start_qt
from apstudio.cli.run import create_simulation
from apstudio.errors import Error, ModelError
from apstudio.formats.files import file_error
from apstudio.formats.projects.storage import load
from apstudio.i18n import _
from apstudio.model.elements import Node
from apstudio.model.interior import create_interior
from apstudio.model.project import Project
from apstudio.simulation.simulation import Simulation

if TYPE_CHECKING:
    from apstudio.formats.animation import Pixels
    from apstudio.plots.activity.figure import ActivityFigure

_CLOCKS = re.compile(r"(?P<first>\d{0,15}:)?(?P<last>\d{0,15})")


class FigureParts(StrEnum):
    DIAGRAM = "diagram"
    PLOTS = "plots"
    BOTH = "both"


def export(
    file: ProjectFile,
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help=_("The figure to write: .svg, .pdf, .png or .gif."))
    ],
    black_and_white: Annotated[
        bool, typer.Option("--black-and-white", "--bw", help=_("Use no colour and no grey."))
    ] = False,
    inside: Annotated[
        str | None, typer.Option(metavar="NODE", help=_("Draw the graph inside this map or net."))
    ] = None,
    procedure: RunFirst = None,
    clock: Annotated[
        str | None, typer.Option(metavar="N|FIRST:LAST", help=_("The clock to draw, or a stretch of clocks."))
    ] = None,
    show: Annotated[FigureParts | None, typer.Option(help=_("What to draw."))] = None,
    lanes: Annotated[
        list[str] | None, typer.Option("--lane", metavar="NODE", help=_("Plot this node. May be repeated."))
    ] = None,
    fps: Annotated[
        float, typer.Option(metavar="N", min=0.1, max=50, help=_("Clocks a second in a GIF."))
    ] = 4,
    resume: Resume = False,
) -> None:
    suffix, is_stretch = out.suffix.lower(), ":" in (clock or "")
    if suffix not in (".svg", ".pdf", ".png", ".gif"):
        raise file_error(out, _("The name must end in .svg, .pdf or .png, or in .gif for an animation."))
    first, last = _parse_clocks(clock)
    animated = suffix == ".gif" or (suffix == ".png" and is_stretch and show != FigureParts.PLOTS)
    if show is None:
        with_plots = lanes or (animated and not black_and_white and inside is None)
        show = FigureParts.BOTH if with_plots else FigureParts.DIAGRAM
    is_still_diagram = show == FigureParts.DIAGRAM and not animated
    if is_still_diagram and is_stretch:
        raise Error(_("A diagram shows one clock. For a stretch, write a .gif or numbered .png frames."))
    if black_and_white and show != FigureParts.DIAGRAM:
        raise Error(_("Only the diagram can be black and white. Add --show diagram."))
    start_qt(file, offscreen=True)
    from apstudio.app.run_figure import RunFigure, check_length, check_recorded
    from apstudio.canvas.figure import DiagramFigure, save_figure
    from apstudio.simulation.live.snapshot import read_snapshots

    project = load(file)
    with console.exit_on_error(file):
        outer = None if inside is None else project.node(inside)
        graph, outer_key = (create_interior(outer), outer.key) if outer else (project, None)
        diagram = None if show == FigureParts.PLOTS else DiagramFigure(graph, black_and_white)
        if diagram and is_still_diagram and not (procedure or clock or resume):
            save_figure(diagram, out)
            return
        nodes = [] if show == FigureParts.DIAGRAM else _plotted_nodes(project, lanes)
        sim = create_simulation(file, project, lambda _line: None, resume)
        sim.start(procedure or "main")
        sim.proceed(None if last is None else max(last - sim.clock, 0))
        last = sim.latest if last is None else last
        first = sim.earliest if first is None else first
        check_recorded((last, first), sim.earliest, sim.latest)
        clocks = range(first, last + 1)
        if diagram and is_still_diagram:
            diagram.show_snapshot(read_snapshots(sim, clocks[-1:])[0], outer_key)
            save_figure(diagram, out)
            return
        check_length(clocks)
        figure = RunFigure(diagram, _plots_of(sim, nodes, clocks) if nodes else None, outer_key)
        if animated:
            steps = figure.frames(read_snapshots(sim, clocks), suffix == ".gif")
            _write_frames(out, (frame for frame in steps if frame is not None), clocks, fps)
        else:
            figure.show_snapshot(read_snapshots(sim, clocks[-1:])[0])
            save_figure(figure, out)


def _plotted_nodes(project: Project, names: list[str] | None) -> list[Node]:
    """Return the nodes with these names or, with no names, those that the Activity panel plots by default."""
    from apstudio.plots.activity.shown_nodes import ShownNodes

    nodes = list(map(project.node, dict.fromkeys(names))) if names else ShownNodes(project).nodes
    if not nodes:
        raise ModelError(_("There is no field to plot. Choose a node with --lane."))
    return nodes


def _plots_of(sim: Simulation, nodes: list[Node], clocks: range) -> "ActivityFigure":
    from apstudio.plots.activity.figure import ActivityFigure, LaneSpec, figure_request
    from apstudio.simulation.live.snapshot import read_trace

    specs = [LaneSpec(node) for node in nodes]
    return ActivityFigure(sim.project, specs, read_trace(sim, figure_request(specs, clocks)), clocks)


def _write_frames(out: Path, frames: Iterable["Pixels"], clocks: range, fps: float) -> None:
    from apstudio.formats.animation import write_animation

    with typer.progressbar(
        frames, len(clocks), file=sys.stderr if sys.stderr.isatty() else StringIO()
    ) as counted:
        write_animation(out, counted, clocks, fps)


def _parse_clocks(text: str | None) -> tuple[int | None, int | None]:
    """Return the first and the last clock of `N` or `FIRST:LAST`, with None for one that is left out."""
    if found := _CLOCKS.fullmatch(text or ""):
        first, last = (int(part) if part else None for part in ((found["first"] or "")[:-1], found["last"]))
        if first is None or last is None or first <= last:
            return first, last
    message = _("--clock takes a number, or a stretch such as 20:60, and not “{text}”.")
    raise Error(message.format(text=text))
