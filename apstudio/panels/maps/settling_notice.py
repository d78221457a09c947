"""A notice that the map's runs do not settle, with a button for settings under which they would."""

from PySide6.QtWidgets import QHBoxLayout, QWidget

from apstudio.app.widgets import tool_button
from apstudio.i18n import _
from apstudio.networks.maps import Recipe
from apstudio.networks.maps.settling import describe_settling, settling_recipe
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.latest_task import LatestTask
from apstudio.panels.maps.page import create_hint_label


class SettlingNotice(QWidget):
    def __init__(self, controller: MapController) -> None:
        super().__init__()
        self._controller = controller
        self._recipe: Recipe | None = None
        self._task = LatestTask(self, controller.tasks, controller.document)
        self._text = create_hint_label("settling", "notice")
        row = QHBoxLayout(self)
        row.setContentsMargins(4, 2, 4, 2)
        row.addWidget(self._text, 1)
        row.addWidget(tool_button("settle", "check", _("Use these settings"), self._use, _("Use")))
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
