"""The rasters and the charts, tied to the session."""

from PySide6.QtWidgets import QWidget

from apstudio.simulation.snapshot import Snapshot
from apstudio.views.charts import Charts
from apstudio.views.plots import Plots
from apstudio.window.session import Session


def make_plots(session: Session) -> QWidget:
    plots = Plots()

    def start_anew() -> None:
        plots.set_project(session.project)
        session.runner.watch(plots.request)

    def show_node(node_id: str) -> None:
        plots.show_node(node_id)
        session.panel_wanted.emit("plots")

    plots.request_changed.connect(lambda request: session.runner.watch(request))
    session.opened.connect(start_anew)
    session.edited.connect(plots.follow_edit)
    session.snapshot_changed.connect(plots.show_snapshot)
    session.plot_wanted.connect(show_node)
    return plots


def make_charts(session: Session) -> QWidget:
    charts = Charts()
    had_points = False

    def show_snapshot(snapshot: Snapshot) -> None:
        nonlocal had_points
        charts.show_snapshot(snapshot)
        if snapshot.charts and not had_points:
            session.panel_wanted.emit("charts")
        had_points = bool(snapshot.charts)

    session.snapshot_changed.connect(show_snapshot)
    return charts
