"""Formal-neuron nets in the window."""

from PySide6.QtWidgets import QWidget

from apstudio.i18n import N_
from apstudio.window.core.extension import Extension, Panel
from apstudio.window.core.session import Session


def _make_panel(session: Session) -> QWidget:
    from apstudio.window.formal.panel import FormalPanel

    return FormalPanel(session)


EXTENSION = Extension(panels=(Panel("formal", N_("Formal net"), "beside", _make_panel, kinds=("formal",)),))
