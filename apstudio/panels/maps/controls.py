"""The controls that the panels and dialogs for cognitive maps share."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QCheckBox, QComboBox, QLabel, QLineEdit, QSizePolicy, QSpinBox, QWidget

from apstudio.app.services import Document
from apstudio.errors import ModelError
from apstudio.i18n import N_, _
from apstudio.networks.maps import EXTRAPOLATION, MENTAL_MODELER, CognitiveMap, Recipe
from apstudio.networks.maps.formatting import format_number
from apstudio.networks.maps.settings import METHOD, RESCALE
from apstudio.networks.maps.settling import suitable_recipe
from apstudio.networks.maps.what_if import SPREAD
from apstudio.style import icon, named, plain_label
from apstudio.text_utils import normalize_number
from apstudio.widgets import create_combo, hbox, set_combo_items

SUITED = N_("Suited to the map")
PRESETS = {N_("Extrapolation"): EXTRAPOLATION, N_("As in Mental Modeler"): MENTAL_MODELER}


def create_wide_combo(name: str, purpose: str, captions: Mapping[str, str] | None = None) -> QComboBox:
    """Return a combo box that stretches to fill its row, with `purpose` as its tooltip.

    `captions` maps the value of each item to its untranslated text.
    """
    combo = create_combo(name, purpose, 6)
    combo.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    set_combo_items(combo, ((_(caption), value) for value, caption in (captions or {}).items()))
    return combo


def create_method_combo() -> QComboBox:
    return create_wide_combo("method", _(METHOD.help), METHOD.captions)


def create_rescale_box() -> QCheckBox:
    return named(QCheckBox(_(RESCALE.title)), "rescale", _(RESCALE.help))


def create_spread_box() -> QSpinBox:
    box = QSpinBox(minimum=0, maximum=100, singleStep=5, value=round(100 * SPREAD), prefix="±", suffix="%")
    box.setKeyboardTracking(False)
    return named(box, "spread", _("Draw each weight within ± this share of itself."))


def create_search_box(document: Document) -> QLineEdit:
    """Return a line edit for finding concepts by a part of their name. Opening another project clears it."""
    box = named(QLineEdit(placeholderText=_("Find a concept")), "find")
    # Qt's own clear button would load every image plugin, which pauses the window.
    clear = box.addAction(icon("close-circle"), QLineEdit.ActionPosition.TrailingPosition)
    clear.setVisible(False)
    clear.triggered.connect(box.clear)
    box.textChanged.connect(lambda text: clear.setVisible(bool(text)))
    document.opened.connect(box.clear)
    return box


def create_hint_label(name: str, role: str = "help") -> QLabel:
    label = named(plain_label(role=role, wrap=True), name)
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return label


def parse_typed_number(text: str) -> float | None:
    """Return the number in `text`, or None if it is blank. Raise `ModelError` for anything else."""
    if not (digits := normalize_number("".join(text.split()))):
        return None
    try:
        return float(digits)
    except ValueError:
        message = _("“{text}” is not a number. Type one such as −0.5.")
        raise ModelError(message.format(text=text[:60])) from None


class SettingsChoice(QWidget):
    """A row in which the user chooses the inference settings of maps that are imported or merged."""

    def __init__(self) -> None:
        super().__init__()
        tip = _("Graded weights get a smooth rule that settles. A file's own settings are kept.")
        self.combo = create_combo("preset", tip, 6)
        self.combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        set_combo_items(self.combo, ((_(title), title) for title in (SUITED, *PRESETS)))
        self._description = create_hint_label("chosen_settings")
        self.setLayout(hbox(plain_label(_("Inference settings")), self.combo, (self._description, 1)))

    @property
    def recipe(self) -> Recipe | None:
        """The chosen inference settings, or None if each map is to get those that suit its weights."""
        return PRESETS.get(self.combo.currentData())

    def describe(self, maps: Sequence[CognitiveMap]) -> None:
        self._description.setText(_describe_levels(maps[0].recipe) if maps else "")
        self._description.setToolTip(str(maps[0].recipe) if maps else "")


def _describe_levels(recipe: Recipe) -> str:
    if recipe.is_smooth:
        text = _("Levels vary smoothly from {lowest} to 1 ({squash}, steepness {steepness:g}).")
        return text.format(lowest=format_number(recipe.lowest), **vars(recipe))
    return _("Each level is −1, 0 or 1.") if recipe.lowest else _("Each level is 0 or 1.")


def with_settings(cognitive_map: CognitiveMap, recipe: Recipe | None) -> CognitiveMap:
    return cognitive_map.replace(recipe=recipe or suitable_recipe(cognitive_map))
