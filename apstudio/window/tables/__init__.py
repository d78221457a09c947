"""The project's tables: importing and editing."""

from apstudio.i18n import N_
from apstudio.window.core.extension import Extension, Panel
from apstudio.window.tables.importing import PANEL_ID, TableImport
from apstudio.window.tables.panel import TablePanel

EXTENSION = Extension((TableImport,), (Panel(PANEL_ID, N_("Tables"), "below", TablePanel, on_demand=True),))
