"""The project's tables: importing and editing."""

from apstudio.app.extension import Extension, Panel
from apstudio.i18n import N_
from apstudio.panels.tables.importing import PANEL_ID, TableImport
from apstudio.panels.tables.panel import TablePanel

EXTENSION = Extension((TableImport,), (Panel(PANEL_ID, N_("Tables"), "below", TablePanel, on_demand=True),))
