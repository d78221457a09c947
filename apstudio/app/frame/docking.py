"""The arrangement of the panels round the canvas."""

import zlib
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar, QTabWidget, QVBoxLayout, QWidget

from apstudio.app.extension import Panel, Place
from apstudio.app.services import Command, Commands, Document
from apstudio.app.style import named
from apstudio.i18n import N_, _
from apstudio.model.elements import Node

Area = Qt.DockWidgetArea

# Each place's dock area and its share of the window's width. Places in one area stand side by side.
_PLACES: dict[Place, tuple[Area, float]] = {
    "left": (Area.LeftDockWidgetArea, 0.097),
    "beside": (Area.RightDockWidgetArea, 0.31),
    "right": (Area.RightDockWidgetArea, 0.155),
    "below": (Area.BottomDockWidgetArea, 0.7),
    "corner": (Area.BottomDockWidgetArea, 0.3),
}
_SHARE_BELOW = 0.44
_LEAST_ABOVE = 495


def _grip(dock: QDockWidget) -> QWidget:
    """The title bar of a panel whose tab already names it: just enough to drag it by."""
    grip = QWidget(dock)
    QVBoxLayout(grip).setContentsMargins(0, 5, 0, 0)
    return grip


class Docks(QObject):
    def __init__(
        self,
        window: QMainWindow,
        document: Document,
        commands: Commands,
        create_panel: Callable[[Panel], QWidget],
        panels: Iterable[Panel],
    ) -> None:
        super().__init__(window)
        self._window, self._create_panel = window, create_panel
        self._document, self._commands = document, commands
        self._panels = {panel.id: panel for panel in panels}
        self._served: set[str] = set()
        self._opening = False
        # An arrangement that was saved with other panels is refused.
        self._version = zlib.crc32(" ".join(self._panels).encode()) >> 1
        self._docks: dict[str, QDockWidget] = {}
        self._first: dict[Place, QDockWidget] = {}
        self._tidy_soon = QTimer(self, singleShot=True)
        self._tidy_soon.timeout.connect(self._tidy_titles)
        window.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        placed = [(panel.place, self._make_dock(panel)) for panel in self._panels.values()]
        for place, (area, _share) in _PLACES.items():
            self._first[place] = next(dock for its_place, dock in placed if its_place == place)
            window.addDockWidget(area, self._first[place], Qt.Orientation.Horizontal)
        for place, dock in placed:
            if dock is not self._first[place]:
                window.tabifyDockWidget(self._first[place], dock)
        self._hide_spare_tabs()
        for panel in self._panels.values():
            if panel.on_demand or panel.kinds:
                self._docks[panel.id].hide()
            else:
                self._fill(panel.id)
        for dock in self._first.values():
            dock.raise_()
        self._tidy_titles()
        self._usual = self.arrangement()
        document.opened.connect(self._follow_opening)
        document.problems_changed.connect(self._end_opening)
        document.edited.connect(self._follow_kinds)
        document.selection_changed.connect(self._follow_selection)

    def __getitem__(self, panel_id: str) -> QWidget:
        return self._docks[panel_id].widget() or self._fill(panel_id)

    def show(self, panel_id: str) -> None:
        if not self._docks[panel_id].widget():
            self._fill(panel_id)
        self._docks[panel_id].show()
        self._docks[panel_id].raise_()

    def arrangement(self) -> QByteArray:
        return self._window.saveState(self._version)

    def arrange(self, arrangement: QByteArray) -> None:
        """A kind's panel is there or not as the project calls for, whatever the arrangement says."""
        if not self._window.restoreState(arrangement, self._version):
            return
        for panel in self._panels.values():
            dock = self._docks[panel.id]
            if panel.kinds:
                dock.setVisible(panel.id in self._served)
            if not (dock.isHidden() or dock.widget()):
                self._fill(panel.id)
        self._hide_spare_tabs()
        self._raise_served()

    def reset(self) -> None:
        self.arrange(self._usual)
        self.share_out()

    def hide_all(self) -> None:
        for dock in self._docks.values():
            dock.hide()

    def share_out(self) -> None:
        """Give each place its usual share of the window as it now is."""
        window = self._window
        below = min(round(window.height() * _SHARE_BELOW), window.height() - _LEAST_ABOVE)
        widths = [round(window.width() * share) for _area, share in _PLACES.values()]
        window.resizeDocks(list(self._first.values()), widths, Qt.Orientation.Horizontal)
        window.resizeDocks([self._first["below"]], [below], Qt.Orientation.Vertical)

    def _make_dock(self, panel: Panel) -> QDockWidget:
        dock = self._docks[panel.id] = named(QDockWidget(_(panel.title), self._window), panel.id)
        dock.setFeatures(
            QDockWidget.DockWidgetFeature.DockWidgetMovable | QDockWidget.DockWidgetFeature.DockWidgetClosable
        )
        dock.visibilityChanged.connect(lambda: self._tidy_soon.start())
        # The menu of a right click on the tabs can show a panel that is not made yet.
        dock.toggleViewAction().triggered.connect(lambda on: self.show(panel.id) if on else None)
        keys = (panel.shortcut,) if panel.shortcut else ()
        command = Command(f"view.{panel.id}", panel.title, N_("Show this panel."), shortcuts=keys, group=1)
        self._commands.add(command, partial(self._focus, panel.id))
        return dock

    def _fill(self, panel_id: str) -> QWidget:
        dock, widget = self._docks[panel_id], self._create_panel(self._panels[panel_id])
        dock.setWidget(widget)
        widget.windowTitleChanged.connect(dock.setWindowTitle)
        return widget

    def _serving(self, nodes: Iterable[Node]) -> list[str]:
        kinds = {node.kind.name for node in nodes}
        return [panel.id for panel in self._panels.values() if kinds.intersection(panel.kinds)]

    def _follow_opening(self) -> None:
        self._opening = True
        self._follow_kinds()

    def _end_opening(self) -> None:
        """A project's first check chooses its procedure, which raises the program over a kind's own panel."""
        if self._opening:
            self._opening = False
            self._raise_served()

    def _raise_served(self) -> None:
        for panel_id in reversed(self._panels):
            if panel_id in self._served:
                self.show(panel_id)

    def _follow_kinds(self) -> None:
        before, self._served = self._served, set(self._serving(self._document.project.nodes))
        for panel_id in reversed(self._panels):
            if panel_id in self._served - before:
                self.show(panel_id)
            elif panel_id in before - self._served:
                self._docks[panel_id].hide()
                if not any(self._panels[each].place == self._panels[panel_id].place for each in self._served):
                    self._first[self._panels[panel_id].place].raise_()

    def _follow_selection(self) -> None:
        project, selected = self._document.project, self._document.selection.nodes
        if len(selected) == 1 and selected[0] in project:
            serving = self._serving([project.node(selected[0])])
            if serving and all(self._docks[each].visibleRegion().isEmpty() for each in serving):
                self.show(serving[0])

    def _focus(self, panel_id: str) -> None:
        self.show(panel_id)
        self[panel_id].setFocus()

    def _hide_spare_tabs(self) -> None:
        """Arranging leaves spare tab bars showing behind the panels. The layout shows the real ones again."""
        for bar in self._window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.hide()

    def _tidy_titles(self) -> None:
        for dock in self._docks.values():
            tabbed = any(not other.isHidden() for other in self._window.tabifiedDockWidgets(dock))
            grip = dock.titleBarWidget()
            if tabbed and grip is None:
                dock.setTitleBarWidget(_grip(dock))
            elif not tabbed and grip is not None:
                dock.setTitleBarWidget(None)  # type: ignore[arg-type]
                grip.deleteLater()
