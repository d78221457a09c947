"""Panels as data, and their arrangement round the canvas."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeAlias

from PySide6.QtCore import QObject, QSize, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar, QTabWidget, QWidget

from apstudio.i18n import N_, _
from apstudio.window.commands import Command
from apstudio.window.session import Session
from apstudio.window.style import named

Place: TypeAlias = Literal["left", "beside", "right", "below", "corner"]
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
_LEAST_ABOVE = 470


@dataclass(frozen=True)
class Panel:
    """Panels of one place share it as tabs. A panel changes its tab's text with `setWindowTitle`."""

    id: str
    title: str
    place: Place
    make: Callable[[Session], QWidget]
    shortcut: str = ""


class Grip(QWidget):
    """The title bar of a panel whose tab already names it: just enough to drag it by."""

    def sizeHint(self) -> QSize:
        return QSize(0, 5)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class Docks(QObject):
    def __init__(self, window: QMainWindow, session: Session, panels: Iterable[Panel]) -> None:
        super().__init__(window)
        self._window = window
        self._docks: dict[str, QDockWidget] = {}
        self._first: dict[Place, QDockWidget] = {}
        self._tidy_soon = QTimer(self, singleShot=True)
        self._tidy_soon.timeout.connect(self._tidy_titles)
        window.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        placed = [(panel.place, self._make_dock(session, panel)) for panel in panels]
        for place, (area, _share) in _PLACES.items():
            self._first[place] = next(dock for its_place, dock in placed if its_place == place)
            window.addDockWidget(area, self._first[place], Qt.Orientation.Horizontal)
        for place, dock in placed:
            if dock is not self._first[place]:
                window.tabifyDockWidget(self._first[place], dock)
        # Tabifying leaves spare tab bars showing behind the panels. The layout shows the real ones again.
        for bar in window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.hide()
        for dock in self._first.values():
            dock.raise_()
        self._tidy_titles()
        session.panel_wanted.connect(self.show)

    def __getitem__(self, panel_id: str) -> QWidget:
        widget = self._docks[panel_id].widget()
        assert widget is not None
        return widget

    def show(self, panel_id: str) -> None:
        self._docks[panel_id].show()
        self._docks[panel_id].raise_()

    def share_out(self) -> None:
        """Give each place its usual share of the window as it now is."""
        window = self._window
        below = min(round(window.height() * _SHARE_BELOW), window.height() - _LEAST_ABOVE)
        widths = [round(window.width() * share) for _area, share in _PLACES.values()]
        window.resizeDocks(list(self._first.values()), widths, Qt.Orientation.Horizontal)
        window.resizeDocks([self._first["below"]], [below], Qt.Orientation.Vertical)

    def _make_dock(self, session: Session, panel: Panel) -> QDockWidget:
        dock = self._docks[panel.id] = named(QDockWidget(_(panel.title), self._window), panel.id)
        dock.setFeatures(
            QDockWidget.DockWidgetFeature.DockWidgetMovable | QDockWidget.DockWidgetFeature.DockWidgetClosable
        )
        widget = panel.make(session)
        dock.setWidget(widget)
        widget.windowTitleChanged.connect(dock.setWindowTitle)
        dock.visibilityChanged.connect(lambda: self._tidy_soon.start())
        keys = (panel.shortcut,) if panel.shortcut else ()
        command = Command(f"view.{panel.id}", panel.title, N_("Show this panel."), shortcuts=keys, group=1)
        session.commands.add(command, partial(self._focus, panel.id))
        return dock

    def _focus(self, panel_id: str) -> None:
        self.show(panel_id)
        self[panel_id].setFocus()

    def _tidy_titles(self) -> None:
        for dock in self._docks.values():
            tabbed = any(not other.isHidden() for other in self._window.tabifiedDockWidgets(dock))
            grip = dock.titleBarWidget()
            if tabbed and grip is None:
                dock.setTitleBarWidget(Grip(dock))
            elif not tabbed and grip is not None:
                dock.setTitleBarWidget(None)  # type: ignore[arg-type]
                grip.deleteLater()
