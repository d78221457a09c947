"""The Map panel, which holds the map selector and the tabs."""

from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from apstudio.app.services.latest_task import LatestTask
from apstudio.i18n import _
from apstudio.networks.maps import Recipe
from apstudio.networks.maps.settling import describe_settling, settling_recipe
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.controls import create_hint_label, create_wide_combo
from apstudio.panels.maps.pages.analysis import AnalysisPage
from apstudio.panels.maps.pages.base import MapPage
from apstudio.panels.maps.pages.experts import ExpertsPage
from apstudio.panels.maps.pages.matrix import MatrixPage
from apstudio.panels.maps.pages.settings import SettingsPage
from apstudio.panels.maps.pages.what_if import WhatIfPage
from apstudio.style import named
from apstudio.widgets import hbox, set_combo_items, show_text, tool_button, vbox


class SettlingNotice(QWidget):
    """A notice that the map's levels keep changing, with a button for settings that make them converge."""

    def __init__(self, controller: MapController) -> None:
        super().__init__()
        self._controller = controller
        self._recipe: Recipe | None = None
        self._task = LatestTask(self, controller.tasks, controller.document)
        self._text = create_hint_label("settling", "notice")
        use = tool_button("settle", "check", _("Use these settings"), self._use, _("Use"))
        self.setLayout(hbox((self._text, 1), use, margins=(4, 2, 4, 2)))
        self.hide()

    def refresh(self) -> None:
        controller = self._controller
        cognitive_map, clamps = controller.cognitive_map.for_scenario(controller.scenario), controller.clamps
        if (key := (clamps, *controller.inputs)) == self._task.key:
            return
        # The settings on offer were found for other weights, or for another map.
        self.setEnabled(False)
        self._task.cancel()

        def find(_progress: object) -> Recipe | None:
            return settling_recipe(cognitive_map, [clamps]) or settling_recipe(cognitive_map)

        if controller.comparison:
            self._task.start(find, self._show, controller.notifier.status.emit, key)

    def _show(self, recipe: Recipe | None) -> None:
        self._recipe = recipe
        self._text.setText(describe_settling(recipe) if recipe else "")
        self.setVisible(recipe is not None)
        self.setEnabled(True)

    def _use(self) -> None:
        if self._recipe:
            self._controller.set_recipe(self._recipe)


class MapPanel(MapPage):
    def __init__(self, controller: MapController) -> None:
        super().__init__(controller)
        self._map = create_wide_combo("which", _("The map that is shown"))
        self._map.activated.connect(lambda: controller.show_node(self._map.currentData()))
        self._open = tool_button(
            "open", "graph-outline", _("Show the concepts on the canvas"), self._open_on_canvas, _("Open")
        )
        self.tabs = named(QTabWidget(documentMode=True), "pages")
        # With the usual padding, the five titles do not fit the dock in Russian.
        self.tabs.tabBar().setStyleSheet("QTabBar::tab { padding-left: 6px; padding-right: 6px; }")
        for name, title, page in (
            ("what_if", _("What if"), WhatIfPage),
            ("matrix", _("Matrix"), MatrixPage),
            ("experts", _("Experts"), ExpertsPage),
            ("analyses", _("Analysis"), AnalysisPage),
            ("settings", _("Settings"), SettingsPage),
        ):
            self.tabs.addTab(named(page(controller), name), title)
        self._empty, self._error_label = create_hint_label("empty"), create_hint_label("refusal", "refusal")
        for label in (self._empty, self._error_label):
            label.setMargin(4)
        self._error_label.hide()
        self._settling = SettlingNotice(controller)
        parts = (self.tabs, 1), (self._empty, 1), self._settling, self._error_label
        self.setLayout(vbox(hbox(self._map, self._open, spacing=4), *parts, spacing=0, margins=(0, 2, 0, 0)))
        controller.what_if_requested.connect(lambda: self.tabs.setCurrentIndex(0))
        controller.edit_failed.connect(partial(show_text, self._error_label))
        self.tabs.currentChanged.connect(self._error_label.hide)
        controller.document.opened.connect(self._error_label.hide)
        for signal in (controller.document.diagram_changed, controller.document.edited):
            signal.connect(self.invalidate)
        self._current: str | None = None
        controller.document.selection_changed.connect(self._raise_if_map_selected)

    def refresh(self) -> None:
        controller = self.controller
        maps = [(node.label or node.id, node.id) for node in controller.nodes]
        shown = controller.node.id if controller.node else None
        set_combo_items(self._map, maps, shown)
        self._open.setVisible(is_closed := controller.document.entered_node != shown)
        self._map.setVisible(is_closed or len(maps) > 1)
        self.tabs.setVisible(bool(controller.cognitive_map.concepts))
        self._empty.setText(
            _("This map has no concepts yet. Open it and drag some from the palette.")
            if maps
            else _("The project has no cognitive map. Drag one from the palette, or press Import maps.")
        )
        self._empty.setVisible(not controller.cognitive_map.concepts)
        self._settling.refresh()

    def _raise_if_map_selected(self) -> None:
        before, self._current = self._current, self.controller.document.current_node
        if self._current != before and any(node.id == self._current for node in self.controller.nodes):
            self.controller.navigator.panel_suggested.emit("map")

    def _open_on_canvas(self) -> None:
        self.controller.document.enter_node(self._map.currentData())
