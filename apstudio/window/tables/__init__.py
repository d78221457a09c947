"""The project's tables: importing and editing."""

from PySide6.QtWidgets import QWidget

from apstudio.i18n import N_
from apstudio.window.docking import Panel
from apstudio.window.extension import Extension
from apstudio.window.session import Session
from apstudio.window.tables.importing import PANEL_ID, TableImport


def _make_panel(session: Session) -> QWidget:
    from apstudio.window.tables.panel import TablePanel

    return TablePanel(session)


EXTENSION = Extension((TableImport,), (Panel(PANEL_ID, N_("Tables"), "below", _make_panel, on_demand=True),))
