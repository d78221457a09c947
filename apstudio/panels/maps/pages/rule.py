"""The Rule tab, which edits the settings of the map's inference."""

from dataclasses import asdict

from PySide6.QtWidgets import QFrame, QScrollArea

from apstudio.app.option_form import OptionForm
from apstudio.app.widgets import offer
from apstudio.i18n import _
from apstudio.model.options import Option
from apstudio.networks.maps import EXTRAPOLATION, MENTAL_MODELER, Recipe
from apstudio.panels.maps.controls import remark, wide_chooser
from apstudio.panels.maps.focus import Focus
from apstudio.panels.maps.page import Page


class RulePage(Page):
    def __init__(self, focus: Focus) -> None:
        super().__init__(focus)
        self._recipes = {_("Extrapolation"): EXTRAPOLATION, _("As in Mental Modeler"): MENTAL_MODELER}
        self._preset = wide_chooser("recipe", _("A usual set of these settings"))
        self._preset.activated.connect(self._on_preset_chosen)
        self._form = OptionForm(Recipe.options, self._apply)
        self._form.setContentsMargins(2, 4, 6, 4)
        scroll_area = QScrollArea(widgetResizable=True)
        scroll_area.setFrameShape(QFrame.Shape.NoFrame)
        scroll_area.setWidget(self._form)
        self._scope = remark("scope")
        self.column.addWidget(self._scope)
        self.column.addWidget(self._preset)
        self.column.addWidget(scroll_area)

    def refresh(self) -> None:
        recipe = self.focus.recipe
        self._scope.setText(
            _("These settings are for the scenario “{name}” alone.").format(name=self.focus.scenario)
        )
        self._scope.setVisible(self.focus.scenario in self.focus.chart.scenario_recipes)
        matching = [title for title, each in self._recipes.items() if each == recipe]
        titles = [*self._recipes] if matching else [*self._recipes, _("Your own settings")]
        offer(self._preset, zip(titles, titles, strict=True), (matching or titles)[-1])
        self._form.show_values(asdict(recipe))

    def _on_preset_chosen(self) -> None:
        self._set_recipe(self._recipes.get(self._preset.currentData(), self.focus.recipe))

    def _apply(self, option: Option, value: object) -> None:
        self._set_recipe(self.focus.recipe.with_values({option.name: value}))

    def _set_recipe(self, recipe: Recipe) -> None:
        scenario, own = self.focus.scenario, self.focus.chart.scenario_recipes
        change = {"scenario_recipes": {**own, scenario: recipe}} if scenario in own else {"recipe": recipe}
        self.focus.edit(_("Change how the map runs"), lambda chart: chart.replace(**change))
        self.refresh()
