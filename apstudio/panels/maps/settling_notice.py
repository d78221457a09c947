"""A notice that the map's runs do not settle, with a button for settings under which they would."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from apstudio.app.widgets import tool_button
from apstudio.i18n import _
from apstudio.networks.maps import CognitiveMap, Recipe
from apstudio.networks.maps.links import Clamps
from apstudio.networks.maps.settling import describe_settling, settling_recipe
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.page import create_hint_label


class SettlingNotice(QWidget):
    def __init__(self, controller: MapController) -> None:
        super().__init__()
        self._controller = controller
        self._recipe: Recipe | None = None
        self._request: object = None
        self._text = create_hint_label("settling", "notice")
        row = QHBoxLayout(self)
        row.setContentsMargins(4, 2, 4, 2)
        row.addWidget(self._text, 1)
        row.addWidget(tool_button("settle", "check", _("Use these settings"), self._use, _("Use")))
        self.hide()

    def refresh(self) -> None:
        controller = self._controller
        request = controller.clamps, *controller.inputs
        if controller.comparison and request != self._request:
            self._request = request
            cognitive_map = controller.cognitive_map.for_scenario(controller.scenario)
            work = partial(_find_settings, cognitive_map, controller.clamps)
            controller.tasks.compute(self, work, partial(self._show, request))

    def _show(self, request: object, recipe: Recipe | None) -> None:
        if request is self._request:
            self._recipe = recipe
            self._text.setText(describe_settling(recipe) if recipe else "")
            self.setVisible(recipe is not None)

    def _use(self) -> None:
        if self._recipe:
            self._controller.set_recipe(self._recipe)


def _find_settings(cognitive_map: CognitiveMap, clamps: Clamps) -> Recipe | None:
    return settling_recipe(cognitive_map, [clamps]) or settling_recipe(cognitive_map)
