"""Creates the dock widgets and lays the panels out around the canvas."""

import zlib
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar, QTabWidget, QVBoxLayout, QWidget

from apstudio.app.extension import DockPlace, PanelSpec
from apstudio.app.services import Command, CommandRegistry, Document
from apstudio.app.style import named
from apstudio.i18n import N_, _
from apstudio.model.elements import Node

Area = Qt.DockWidgetArea

# Each place's dock area and its share of the window's width. Places in one area stand side by side.
_PLACES: dict[DockPlace, tuple[Area, float]] = {
    "left": (Area.LeftDockWidgetArea, 0.097),
    "beside": (Area.RightDockWidgetArea, 0.31),
    "right": (Area.RightDockWidgetArea, 0.155),
    "below": (Area.BottomDockWidgetArea, 0.7),
    "corner": (Area.BottomDockWidgetArea, 0.3),
}
_BOTTOM_HEIGHT_SHARE = 0.44
_MIN_TOP_HEIGHT = 495


def _create_grip(dock: QDockWidget) -> QWidget:
    """Return a thin title bar for a tabbed dock, which serves only as a handle for dragging."""
    grip = QWidget(dock)
    QVBoxLayout(grip).setContentsMargins(0, 5, 0, 0)
    return grip


class DockManager(QObject):
    def __init__(
        self,
        window: QMainWindow,
        document: Document,
        commands: CommandRegistry,
        create_panel: Callable[[PanelSpec], QWidget],
        panels: Iterable[PanelSpec],
    ) -> None:
        super().__init__(window)
        self._window, self._create_panel = window, create_panel
        self._document, self._commands = document, commands
        self._panels = {panel.id: panel for panel in panels}
        self._kind_panels: set[str] = set()
        self._opening = False
        # The version makes Qt reject a layout that was saved with a different set of panels.
        self._version = zlib.crc32(" ".join(self._panels).encode()) >> 1
        self._docks: dict[str, QDockWidget] = {}
        self._first: dict[DockPlace, QDockWidget] = {}
        self._title_timer = QTimer(self, singleShot=True)
        self._title_timer.timeout.connect(self._update_title_bars)
        window.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        placed = [(panel.place, self._create_dock(panel)) for panel in self._panels.values()]
        for place, (area, _share) in _PLACES.items():
            self._first[place] = next(dock for its_place, dock in placed if its_place == place)
            window.addDockWidget(area, self._first[place], Qt.Orientation.Horizontal)
        for place, dock in placed:
            if dock is not self._first[place]:
                window.tabifyDockWidget(self._first[place], dock)
        self._hide_stale_tab_bars()
        for panel in self._panels.values():
            if panel.on_demand or panel.kinds:
                self._docks[panel.id].hide()
            else:
                self._load_panel(panel.id)
        for dock in self._first.values():
            dock.raise_()
        self._update_title_bars()
        self._default_state = self.save_state()
        document.opened.connect(self._on_project_opened)
        document.problems_changed.connect(self._on_problems_changed)
        document.edited.connect(self._update_kind_panels)
        document.selection_changed.connect(self._on_selection_changed)

    def __getitem__(self, panel_id: str) -> QWidget:
        return self._docks[panel_id].widget() or self._load_panel(panel_id)

    def show(self, panel_id: str) -> None:
        if not self._docks[panel_id].widget():
            self._load_panel(panel_id)
        self._docks[panel_id].show()
        self._docks[panel_id].raise_()

    def save_state(self) -> QByteArray:
        return self._window.saveState(self._version)

    def restore_state(self, arrangement: QByteArray) -> None:
        """Restore a saved layout, but show the panels of node kinds only if the project needs them."""
        if not self._window.restoreState(arrangement, self._version):
            return
        for panel in self._panels.values():
            dock = self._docks[panel.id]
            if panel.kinds:
                dock.setVisible(panel.id in self._kind_panels)
            if not (dock.isHidden() or dock.widget()):
                self._load_panel(panel.id)
        self._hide_stale_tab_bars()
        self._raise_kind_panels()

    def reset(self) -> None:
        self.restore_state(self._default_state)
        self.apply_default_sizes()

    def hide_all(self) -> None:
        for dock in self._docks.values():
            dock.hide()

    def apply_default_sizes(self) -> None:
        """Resize the docks to their default shares of the window's current size."""
        window = self._window
        below = min(round(window.height() * _BOTTOM_HEIGHT_SHARE), window.height() - _MIN_TOP_HEIGHT)
        widths = [round(window.width() * share) for _area, share in _PLACES.values()]
        window.resizeDocks(list(self._first.values()), widths, Qt.Orientation.Horizontal)
        window.resizeDocks([self._first["below"]], [below], Qt.Orientation.Vertical)

    def _create_dock(self, panel: PanelSpec) -> QDockWidget:
        dock = self._docks[panel.id] = named(QDockWidget(_(panel.title), self._window), panel.id)
        dock.setFeatures(
            QDockWidget.DockWidgetFeature.DockWidgetMovable | QDockWidget.DockWidgetFeature.DockWidgetClosable
        )
        dock.visibilityChanged.connect(lambda: self._title_timer.start())
        # The context menu of the tabs can show a panel that has not been created yet.
        dock.toggleViewAction().triggered.connect(lambda on: self.show(panel.id) if on else None)
        keys = (panel.shortcut,) if panel.shortcut else ()
        command = Command(f"view.{panel.id}", panel.title, N_("Show this panel."), shortcuts=keys, group=1)
        self._commands.add(command, partial(self._focus, panel.id))
        return dock

    def _load_panel(self, panel_id: str) -> QWidget:
        dock, widget = self._docks[panel_id], self._create_panel(self._panels[panel_id])
        dock.setWidget(widget)
        widget.windowTitleChanged.connect(dock.setWindowTitle)
        return widget

    def _panels_for(self, nodes: Iterable[Node]) -> list[str]:
        kinds = {node.kind.name for node in nodes}
        return [panel.id for panel in self._panels.values() if kinds.intersection(panel.kinds)]

    def _on_project_opened(self) -> None:
        self._opening = True
        self._update_kind_panels()

    def _on_problems_changed(self) -> None:
        """Raise the node kinds' panels again, since the first validation brings Program to the front."""
        if self._opening:
            self._opening = False
            self._raise_kind_panels()

    def _raise_kind_panels(self) -> None:
        for panel_id in reversed(self._panels):
            if panel_id in self._kind_panels:
                self.show(panel_id)

    def _update_kind_panels(self) -> None:
        before, self._kind_panels = self._kind_panels, set(self._panels_for(self._document.project.nodes))
        for panel_id in reversed(self._panels):
            if panel_id in self._kind_panels - before:
                self.show(panel_id)
            elif panel_id in before - self._kind_panels:
                self._docks[panel_id].hide()
                if not any(
                    self._panels[each].place == self._panels[panel_id].place for each in self._kind_panels
                ):
                    self._first[self._panels[panel_id].place].raise_()

    def _on_selection_changed(self) -> None:
        project, selected = self._document.project, self._document.selection.nodes
        if len(selected) == 1 and selected[0] in project:
            panel_ids = self._panels_for([project.node(selected[0])])
            if panel_ids and all(self._docks[each].visibleRegion().isEmpty() for each in panel_ids):
                self.show(panel_ids[0])

    def _focus(self, panel_id: str) -> None:
        self.show(panel_id)
        self[panel_id].setFocus()

    def _hide_stale_tab_bars(self) -> None:
        """Hide the unused tab bars that Qt leaves after a layout change. Qt shows the used ones again."""
        for bar in self._window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.hide()

    def _update_title_bars(self) -> None:
        for dock in self._docks.values():
            tabbed = any(not other.isHidden() for other in self._window.tabifiedDockWidgets(dock))
            grip = dock.titleBarWidget()
            if tabbed and grip is None:
                dock.setTitleBarWidget(_create_grip(dock))
            elif not tabbed and grip is not None:
                dock.setTitleBarWidget(None)  # type: ignore[arg-type]
                grip.deleteLater()
