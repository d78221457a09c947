"""The Activity and Charts panels, which connect the plot widgets to the run, and their export commands."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from apstudio.app.animation_export import AnimationExporter
from apstudio.app.services import Command, CommandRegistry, Document, FileDialogs, LiveRun, Navigator
from apstudio.examples import translate_series
from apstudio.i18n import N_, _
from apstudio.model.diagram import MANY_NODES
from apstudio.plots.activity.plots import ActivityPlots
from apstudio.plots.charts import Charts
from apstudio.simulation.live.snapshot import Snapshot

EXPORT_PLOTS = Command(
    "file.export_plots", N_("Export activit&y…"), N_("Save the rasters and curves as PNG or SVG."), group=5
)
EXPORT_ANIMATION = Command(
    "file.export_animation",
    N_("Export an ani&mation…"),
    N_("Save a stretch of the run as a GIF or as numbered frames."),
    group=5,
)
EXPORT_CHARTS = Command(
    "file.export_charts", N_("Export c&harts…"), N_("Save the program's charts as PNG or SVG."), group=5
)
_EXPORT_DELAY_MS = 300
_PLOTS_DELAY_MS = 150


def create_activity_panel(
    document: Document,
    run: LiveRun,
    commands: CommandRegistry,
    navigator: Navigator,
    file_dialogs: FileDialogs,
    animations: AnimationExporter,
) -> QWidget:
    plots = ActivityPlots()
    sought = 0

    def on_project_opened() -> None:
        plots.set_project(document.project)
        run.set_trace_request(plots.request)

    def on_project_edited() -> None:
        # An edit of a large project is slow already, and making new plots would add to the same pause.
        if len(document.project.graph) > MANY_NODES:
            QTimer.singleShot(_PLOTS_DELAY_MS, plots, plots.on_project_edited)
        else:
            plots.on_project_edited()

    def show_node(node_id: str) -> None:
        plots.show_node(node_id)
        navigator.panel_requested.emit("plots")

    def seek(clock: int) -> None:
        """Schedule a seek for when the run's thread is free. The latest request wins."""
        nonlocal sought
        sought = clock
        run.cancel_callbacks()
        run.ask("seek", lambda _sim: None, lambda _nothing: run.seek(sought))

    def export_animation() -> None:
        # Hidden plots are not updated, so their range says nothing about the run.
        clocks = (
            plots.axis.shown if plots.is_on_screen else range(run.snapshot.earliest, run.snapshot.latest + 1)
        )
        animations.export(plots.lane_specs(), clocks, plots.toolbar.signals.isChecked())

    plots.axis.seek_requested.connect(seek)
    plots.cell_clicked.connect(navigator.explanation_requested)
    navigator.neuron_explained.connect(plots.highlight)
    commands.add(EXPORT_PLOTS, partial(_export, navigator, file_dialogs, "plots", _("activity"), plots))
    commands.add(EXPORT_ANIMATION, export_animation)
    plots.request_changed.connect(lambda request: run.set_trace_request(request))
    document.opened.connect(on_project_opened)
    document.edited.connect(on_project_edited)
    run.frame_ready.connect(plots.show_snapshot)
    navigator.plot_requested.connect(show_node)
    return plots


def create_charts_panel(
    document: Document,
    run: LiveRun,
    commands: CommandRegistry,
    navigator: Navigator,
    file_dialogs: FileDialogs,
) -> QWidget:
    charts = Charts()
    had_points = False

    def show_snapshot(snapshot: Snapshot) -> None:
        nonlocal had_points
        title = document.project.title
        charts.show_series({translate_series(title, name): each for name, each in snapshot.charts.items()})
        if snapshot.charts and not had_points:
            navigator.panel_requested.emit("charts")
        had_points = bool(snapshot.charts)

    run.snapshot_changed.connect(show_snapshot)
    commands.add(EXPORT_CHARTS, partial(_export, navigator, file_dialogs, "charts", _("charts"), charts))
    return charts


def _export(
    navigator: Navigator, file_dialogs: FileDialogs, panel: str, stem: str, view: ActivityPlots | Charts
) -> None:
    """Export the view as an image. A hidden panel is shown first, so that it gets drawn."""

    def save() -> None:
        file_dialogs.export_picture(stem, view.export_parts())

    if view.is_on_screen:
        save()
    else:
        navigator.panel_requested.emit(panel)
        QTimer.singleShot(_EXPORT_DELAY_MS, view, save)
