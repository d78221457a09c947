"""Sweeps in the window."""

from PySide6.QtWidgets import QWidget

from apstudio.app.commands import Command
from apstudio.app.extension import Extension, Panel
from apstudio.app.session import Session
from apstudio.i18n import N_

SWEEP = Command(
    "run.sweep",
    N_("S&weep…"),
    N_("Run a procedure over a grid of settings and seeds, and plot the means."),
    "chart-bell-curve-cumulative",
    group=9,
)


def _add_command(session: Session) -> None:
    session.commands.add(SWEEP, lambda: session.commands["view.sweep"].trigger())


def _make_panel(session: Session) -> QWidget:
    from apstudio.panels.sweep.panel import SweepPanel

    return SweepPanel(session)


EXTENSION = Extension((_add_command,), (Panel("sweep", N_("Sweep"), "below", _make_panel, on_demand=True),))
