"""Creates the dock widgets and lays the panels out around the canvas."""

import zlib
from collections.abc import Iterable
from pkgutil import resolve_name

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStyle, QTabBar, QTabWidget, QVBoxLayout, QWidget

from apstudio.app.frame.default_layouts import DockGroup, Workspace
from apstudio.app.panel_specs import Extension, Injector, PanelSpec
from apstudio.i18n import _
from apstudio.style import named

Area = Qt.DockWidgetArea
_RESIZE_DELAY_MS = 100


def _create_grip(dock: QDockWidget) -> QWidget:
    """Return a thin title bar for a tabbed dock, which serves only as a handle for dragging."""
    grip = QWidget(dock)
    QVBoxLayout(grip).setContentsMargins(0, 3, 0, 0)
    return grip


class DockManager(QObject):
    """Holds a dock for each panel. `WorkspaceManager` decides which of them are open."""

    window_resized = Signal()

    def __init__(self, window: QMainWindow, injector: Injector, extension: Extension) -> None:
        super().__init__(window)
        self._window, self._injector = window, injector
        self.panels = {panel.id: panel for panel in extension.panels}
        # The version makes Qt reject a layout that was saved with a different set of panels.
        self._version = zlib.crc32(" ".join(self.panels).encode()) >> 1
        self._title_timer = QTimer(self, singleShot=True)
        self._title_timer.timeout.connect(self._update_title_bars)
        self._docks = {panel.id: self._create_dock(panel) for panel in self.panels.values()}
        window.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        window.setAnimated(False)
        self._resize_timer = QTimer(self, singleShot=True, interval=_RESIZE_DELAY_MS)
        self._resize_timer.timeout.connect(self.window_resized)
        window.installEventFilter(self)
        for panel in self.panels.values():
            if not (panel.on_demand or panel.kinds or isinstance(panel.factory, str)):
                self._load_panel(panel.id)

    def __getitem__(self, panel_id: str) -> QWidget:
        return self._docks[panel_id].widget() or self._load_panel(panel_id)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._resize_timer.start()
        return False

    def is_open(self, panel_id: str) -> bool:
        return not self._docks[panel_id].isHidden()

    def is_in_front(self, panel_id: str) -> bool:
        """Return whether the panel is open and no other tab covers it."""
        return not self._docks[panel_id].visibleRegion().isEmpty()

    def is_in_use(self, panel_id: str) -> bool:
        """Return whether the panel has the pointer or the keyboard."""
        dock, focused = self._docks[panel_id], self._window.focusWidget()
        return dock.underMouse() or bool(focused and dock.isAncestorOf(focused))

    def is_empty(self, panel_id: str) -> bool:
        has_content, widget = self.panels[panel_id].has_content, self._docks[panel_id].widget()
        return bool(has_content and widget and not has_content(widget))

    def set_open(self, panel_id: str, on: bool) -> None:
        dock = self._docks[panel_id]
        if on and not dock.widget():
            self._load_panel(panel_id)
        dock.setVisible(on)

    def bring_to_front(self, panel_id: str) -> None:
        self.update_layout()
        dock = self._docks[panel_id]
        dock.raise_()
        # Raising selects the dock's tab, but would also cover what lies over the docks, such as completions.
        if not dock.isFloating():
            dock.lower()

    def panels_in(self, group: DockGroup) -> list[str]:
        return [panel.id for place in group.places for panel in self.panels.values() if panel.place == place]

    def save_state(self) -> QByteArray:
        return self._window.saveState(self._version)

    def restore_state(self, state: QByteArray) -> bool:
        """Restore a saved layout, and return whether Qt accepted it."""
        # Qt shows the new docks before it hides the old ones, and would enlarge the window to hold both.
        self.hide_all()
        if not self._window.restoreState(state, self._version):
            return False
        for panel_id, dock in self._docks.items():
            if not (dock.isHidden() or dock.widget()):
                self._load_panel(panel_id)
        self._hide_stale_tab_bars()
        return True

    def arrange(self, workspace: Workspace) -> None:
        """Put every dock, closed, in its default place in this workspace."""
        window = self._window
        for dock in self._docks.values():
            window.removeDockWidget(dock)
        # The side panels get the window's full height, unless the bottom ones take more than half of it.
        wide = any(
            group.area == Area.BottomDockWidgetArea and group.height > 0.5 for group in workspace.groups
        )
        for corner, side in (
            (Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea),
            (Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea),
        ):
            window.setCorner(corner, Area.BottomDockWidgetArea if wide else side)
        for group in workspace.groups:
            first, *others = (self._docks[panel_id] for panel_id in self.panels_in(group))
            window.addDockWidget(group.area, first, Qt.Orientation.Vertical)
            for dock in others:
                window.tabifyDockWidget(first, dock)
        self._hide_stale_tab_bars()

    def hide_all(self) -> None:
        for dock in self._docks.values():
            dock.hide()

    def apply_default_sizes(self, groups: Iterable[DockGroup]) -> None:
        window = self._window
        self.update_layout()
        docks, widths, heights = [], [], []
        for group in groups:
            for panel_id in filter(self.is_open, self.panels_in(group)):
                docks.append(self._docks[panel_id])
                widths.append(max(1, round(window.width() * group.width)))
                heights.append(round(window.height() * group.height))
        window.resizeDocks(docks, widths, Qt.Orientation.Horizontal)
        window.resizeDocks(docks, heights, Qt.Orientation.Vertical)
        self.update_layout()

    def rescale(self, old: QSize | None) -> QSize:
        """Resize the right and bottom docks in proportion to the window, whose size was `old`.

        Return the window's present size. Qt itself would give all of the change to the canvas.
        """
        window, new = self._window, self._window.size()
        if old and old != new:
            self.update_layout()
            shown = [self._docks[panel_id] for panel_id in self.panels if self.is_in_front(panel_id)]
            right = [dock for dock in shown if window.dockWidgetArea(dock) == Area.RightDockWidgetArea]
            bottom = [dock for dock in shown if window.dockWidgetArea(dock) == Area.BottomDockWidgetArea]
            widths = [round(dock.width() * new.width() / old.width()) for dock in right]
            heights = [round(self._height_with_tabs(dock) * new.height() / old.height()) for dock in bottom]
            window.resizeDocks(right, widths, Qt.Orientation.Horizontal)
            window.resizeDocks(bottom, heights, Qt.Orientation.Vertical)
        return new

    def update_layout(self) -> None:
        """Lay the docks out now, instead of in the next turn of the event loop."""
        self._update_title_bars()
        if layout := self._window.layout():
            layout.activate()

    def _height_with_tabs(self, dock: QDockWidget) -> int:
        """Return the height of a bottom dock together with its tab bar, as `resizeDocks` counts it."""
        central = self._window.centralWidget()
        assert central is not None
        separator = self._window.style().pixelMetric(
            QStyle.PixelMetric.PM_DockWidgetSeparatorExtent, None, self._window
        )
        return dock.geometry().bottom() - central.geometry().bottom() - separator

    def _create_dock(self, panel: PanelSpec) -> QDockWidget:
        dock = named(QDockWidget(_(panel.title), self._window), panel.id)
        dock.setFeatures(
            QDockWidget.DockWidgetFeature.DockWidgetMovable | QDockWidget.DockWidgetFeature.DockWidgetClosable
        )
        dock.visibilityChanged.connect(lambda: self._title_timer.start())
        # The context menu of the tabs can open a panel that has not been created yet.
        dock.toggleViewAction().triggered.connect(lambda on: self.set_open(panel.id, on))
        return dock

    def _load_panel(self, panel_id: str) -> QWidget:
        dock, factory = self._docks[panel_id], self.panels[panel_id].factory
        widget: QWidget = self._injector.get(resolve_name(factory) if isinstance(factory, str) else factory)
        dock.setWidget(widget)
        dock.setWindowTitle(widget.windowTitle() or dock.windowTitle())
        widget.windowTitleChanged.connect(dock.setWindowTitle)
        return widget

    def _hide_stale_tab_bars(self) -> None:
        """Hide the unused tab bars that Qt leaves after a layout change. Qt shows the used ones again."""
        for bar in self._window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.hide()

    def _update_title_bars(self) -> None:
        for dock in self._docks.values():
            if dock.isHidden():
                continue
            tabbed = any(not other.isHidden() for other in self._window.tabifiedDockWidgets(dock))
            grip = dock.titleBarWidget()
            if tabbed and grip is None:
                dock.setTitleBarWidget(_create_grip(dock))
            elif not tabbed and grip is not None:
                dock.setTitleBarWidget(None)  # type: ignore[arg-type]
                grip.hide()
                grip.deleteLater()
