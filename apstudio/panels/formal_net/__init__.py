"""Formal-neuron nets in the window."""

from PySide6.QtWidgets import QWidget

from apstudio.app.extension import Extension, Panel
from apstudio.app.session import Session
from apstudio.i18n import N_


def _make_panel(session: Session) -> QWidget:
    from apstudio.panels.formal_net.panel import FormalPanel

    return FormalPanel(session)


EXTENSION = Extension(panels=(Panel("formal", N_("Formal net"), "beside", _make_panel, kinds=("formal",)),))
