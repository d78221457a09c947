"""The rasters and the charts, tied to the session."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from apstudio.app.commands import Command
from apstudio.app.exporting import save_picture
from apstudio.app.session import Session
from apstudio.i18n import N_
from apstudio.panels.explain.inquiry import Inquiry
from apstudio.plots.activity.plots import Plots
from apstudio.plots.charts import Charts
from apstudio.simulation.live.snapshot import Snapshot

EXPORT_PLOTS = Command(
    "file.export_plots", N_("Export activit&y…"), N_("Save the rasters and curves as PNG or SVG."), group=5
)
EXPORT_CHARTS = Command(
    "file.export_charts", N_("Export c&harts…"), N_("Save the program's charts as PNG or SVG."), group=5
)
_DRAWN_AFTER_MS = 300


def make_plots(session: Session) -> QWidget:
    plots, inquiry = Plots(), session.feature(Inquiry)
    sought = 0

    def start_anew() -> None:
        plots.set_project(session.project)
        session.runner.watch(plots.request)

    def show_node(node_id: str) -> None:
        plots.show_node(node_id)
        session.panel_wanted.emit("plots")

    def seek(clock: int) -> None:
        """It waits for the runner to come free, and then goes to where the cursor has got meanwhile."""
        nonlocal sought
        sought = clock
        session.cancel_waiting()
        session.background_tasks.ask("seek", lambda _sim: None, lambda _nothing: session.runner.seek(sought))

    plots.axis.sought.connect(seek)
    plots.cell_clicked.connect(inquiry.begin)
    inquiry.marked.connect(plots.mark)
    session.commands.add(EXPORT_PLOTS, partial(_export, session, "plots", "activity", plots))
    plots.request_changed.connect(lambda request: session.runner.watch(request))
    session.opened.connect(start_anew)
    session.edited.connect(plots.follow_edit)
    session.frame_due.connect(plots.show_snapshot)
    session.plot_wanted.connect(show_node)
    return plots


def make_charts(session: Session) -> QWidget:
    charts = Charts()
    had_points = False

    def show_snapshot(snapshot: Snapshot) -> None:
        nonlocal had_points
        charts.show_series(snapshot.charts)
        if snapshot.charts and not had_points:
            session.panel_wanted.emit("charts")
        had_points = bool(snapshot.charts)

    session.snapshot_changed.connect(show_snapshot)
    session.commands.add(EXPORT_CHARTS, partial(_export, session, "charts", "charts", charts))
    return charts


def _export(session: Session, panel: str, stem: str, view: Plots | Charts) -> None:
    """A panel that was out of sight has first to be laid out and drawn."""

    def save() -> None:
        save_picture(session, stem, view.picture_parts())

    if view.in_sight:
        save()
    else:
        session.panel_wanted.emit(panel)
        QTimer.singleShot(_DRAWN_AFTER_MS, view, save)
