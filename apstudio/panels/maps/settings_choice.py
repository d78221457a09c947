"""The choice of inference settings for maps that are imported or merged."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from apstudio.app.style import plain_label
from apstudio.app.widgets import create_combo, set_combo_items
from apstudio.i18n import N_, _
from apstudio.networks.maps import EXTRAPOLATION, MENTAL_MODELER, CognitiveMap, Recipe
from apstudio.networks.maps.formatting import format_number
from apstudio.networks.maps.settling import suitable_recipe
from apstudio.panels.maps.page import create_hint_label

SUITED = N_("Suited to the map")
PRESETS = {N_("Extrapolation"): EXTRAPOLATION, N_("As in Mental Modeler"): MENTAL_MODELER}


class SettingsChoice(QWidget):
    def __init__(self) -> None:
        super().__init__()
        tip = _("Graded weights get a smooth rule that settles. A file's own settings are kept.")
        self.combo = create_combo("preset", tip, 6)
        self.combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        set_combo_items(self.combo, ((_(title), title) for title in (SUITED, *PRESETS)))
        self._description = create_hint_label("chosen_settings")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(plain_label(_("Inference settings")))
        row.addWidget(self.combo)
        row.addWidget(self._description, 1)

    @property
    def recipe(self) -> Recipe | None:
        """The chosen inference settings, or None if each map is to get those that suit its weights."""
        return PRESETS.get(self.combo.currentData())

    def describe(self, maps: Sequence[CognitiveMap]) -> None:
        """Show what the first map's settings mean for its levels, with the details in a tooltip."""
        self._description.setText(_describe_levels(maps[0].recipe) if maps else "")
        self._description.setToolTip(str(maps[0].recipe) if maps else "")


def _describe_levels(recipe: Recipe) -> str:
    if recipe.is_smooth:
        text = _("Levels vary smoothly from {lowest} to 1 ({squash}, steepness {steepness:g}).")
        return text.format(lowest=format_number(recipe.lowest), **vars(recipe))
    return _("Each level is −1, 0 or 1.") if recipe.lowest else _("Each level is 0 or 1.")


def with_settings(cognitive_map: CognitiveMap, recipe: Recipe | None) -> CognitiveMap:
    return cognitive_map.replace(recipe=recipe or suitable_recipe(cognitive_map))
