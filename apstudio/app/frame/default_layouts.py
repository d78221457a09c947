"""The workspaces (named layouts of panels), and where each of them puts its panels by default."""

from dataclasses import dataclass

from PySide6.QtCore import Qt

from apstudio.app.panel_specs import DockPlace
from apstudio.i18n import N_

_LEFT = Qt.DockWidgetArea.LeftDockWidgetArea
_RIGHT = Qt.DockWidgetArea.RightDockWidgetArea
_BOTTOM = Qt.DockWidgetArea.BottomDockWidgetArea


@dataclass(frozen=True)
class DockGroup:
    """The panels that are tabbed together: every panel whose `PanelSpec.place` is in `places`.

    Several groups in the same side area of the window are stacked vertically.
    """

    places: tuple[DockPlace, ...]
    area: Qt.DockWidgetArea
    width: float
    """The group's default width as a fraction of the window's, or 0 for as narrow as its panels allow."""
    height: float
    """The group's default height as a fraction of the window's."""
    closed: bool = False
    """Whether the group's panels stay closed until the user or a command opens them."""


@dataclass(frozen=True)
class Workspace:
    id: str
    title: str
    help: str
    icon: str
    shortcut: str
    groups: tuple[DockGroup, ...]
    tools: tuple[str, ...] = ()
    """The IDs of the commands that the toolbar shows until the user switches it to the run controls."""
    empty_hint: str = ""
    """What the hint bar says while the project has no nodes."""
    empty_canvas: str = ""
    """What the canvas says while the project has no nodes. By default it tells how to draw a structure."""


_PALETTE = DockGroup(("left",), _LEFT, 0, 1)

DESIGN = Workspace(
    "design",
    N_("Design"),
    N_("Draw the structure and set its options."),
    "vector-polyline",
    "Shift+F1",
    (
        _PALETTE,
        DockGroup(("right",), _RIGHT, 0.25, 0.35),
        DockGroup(("beside",), _RIGHT, 0.25, 0.53),
        DockGroup(("below", "corner"), _BOTTOM, 1, 0.3, closed=True),
    ),
)
DEBUG = Workspace(
    "debug",
    N_("Debug"),
    N_("Run the structure, with its program and its rasters."),
    "bug-outline",
    "Shift+F2",
    (
        _PALETTE,
        DockGroup(("beside", "right"), _RIGHT, 0.4, 0.553),
        DockGroup(("corner",), _RIGHT, 0.4, 0.345),
        DockGroup(("below",), _BOTTOM, 1, 0.345),
    ),
)
DATA = Workspace(
    "data",
    N_("Data"),
    N_("Learn from tables, and sweep parameters."),
    "table",
    "Shift+F3",
    (
        _PALETTE,
        DockGroup(("right", "beside"), _RIGHT, 0.24, 1),
        DockGroup(("below", "corner"), _BOTTOM, 1, 0.63),
    ),
    empty_hint=N_("With your data open in the Learning panel, choose the column to predict and press Learn."),
    empty_canvas=N_("The structure that learns will appear here"),
)
MAPS = Workspace(
    "maps",
    N_("Maps"),
    N_("Draw, compare and analyse cognitive maps."),
    "graph-outline",
    "Shift+F4",
    (
        _PALETTE,
        DockGroup(("beside", "right"), _RIGHT, 0.257, 1),
        DockGroup(("below", "corner"), _BOTTOM, 1, 0.36, closed=True),
    ),
    ("maps.import", "maps.merge", "view.scenarios", "maps.report"),
    N_("Import maps from files, or drag a Cognitive map from the palette."),
    N_("Drop files with maps here"),
)
WORKSPACES = {workspace.id: workspace for workspace in (DESIGN, DEBUG, DATA, MAPS)}
