"""Cognitive maps in the window."""

from PySide6.QtWidgets import QWidget

from apstudio.app.extension import Extension, Panel
from apstudio.app.session import Session
from apstudio.i18n import N_
from apstudio.panels.maps.commands import MapCommands


def _make_map_panel(session: Session) -> QWidget:
    from apstudio.panels.maps.panel import MapPanel

    return MapPanel(session)


def _make_scenarios_panel(session: Session) -> QWidget:
    from apstudio.panels.maps.scenarios_panel import ScenariosPanel

    return ScenariosPanel(session)


EXTENSION = Extension(
    features=(MapCommands,),
    panels=(
        Panel("map", N_("Map"), "beside", _make_map_panel, kinds=("map",)),
        Panel("scenarios", N_("Scenarios"), "below", _make_scenarios_panel, kinds=("map",)),
    ),
)
