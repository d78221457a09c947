"""The Settings tab, which edits the inference settings of the map, or of a scenario that has its own."""

from dataclasses import asdict

from PySide6.QtWidgets import QSizePolicy

from apstudio.app.option_form import OptionForm
from apstudio.i18n import _
from apstudio.model.options import Option
from apstudio.networks.maps import Recipe
from apstudio.networks.maps.settling import smooth_recipe
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.controls import PRESETS, SUITED, create_hint_label, create_wide_combo
from apstudio.panels.maps.pages.base import MapPage
from apstudio.widgets import scroll_area, set_combo_items


class SettingsPage(MapPage):
    def __init__(self, controller: MapController) -> None:
        super().__init__(controller)
        self._preset = create_wide_combo("recipe", _("A usual set of these settings"))
        self._preset.activated.connect(self._on_preset_chosen)
        self._form = OptionForm(Recipe.options, self._apply)
        self._form.setContentsMargins(2, 4, 6, 4)
        self._form.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._scope = create_hint_label("scope")
        self.lay_out(self._scope, self._preset, scroll_area(self._form))

    def refresh(self) -> None:
        recipe, name = self.controller.recipe, self.controller.scenario
        self._scope.setText(_("These settings are for the scenario “{name}” alone.").format(name=name))
        self._scope.setVisible(self.controller.has_own_recipe)
        presets = self._presets()
        matching = [title for title, each in presets.items() if each == recipe]
        titles = [*presets] if matching else [*presets, _("Your own settings")]
        set_combo_items(self._preset, zip(titles, titles, strict=True), (matching or titles)[-1])
        self._form.show_values(asdict(recipe))

    def _presets(self) -> dict[str, Recipe]:
        presets = {SUITED: smooth_recipe(self.controller.cognitive_map), **PRESETS}
        return {_(title): recipe for title, recipe in presets.items()}

    def _on_preset_chosen(self) -> None:
        self._set_recipe(self._presets().get(self._preset.currentData(), self.controller.recipe))

    def _apply(self, option: Option, value: object) -> None:
        self._set_recipe(self.controller.recipe.with_values({option.name: value}))

    def _set_recipe(self, recipe: Recipe) -> None:
        self.controller.set_recipe(recipe)
        self.refresh()
