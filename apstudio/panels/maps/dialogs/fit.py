"""The dialog that fits a map's weights to a table of observed series."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QTableView

from apstudio.app.import_preview import PreviewDialog, configure_table_view
from apstudio.app.read_prompt import ReadPrompt
from apstudio.formats.cells.options import ReadOptions
from apstudio.i18n import _
from apstudio.model.options import Choice
from apstudio.networks.maps import CognitiveMap, Recipe
from apstudio.networks.maps.files.series import read_series
from apstudio.networks.maps.fitting import Fit, fit
from apstudio.networks.maps.settings import STEP_FUNCTIONS
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.controls import create_hint_label, create_wide_combo
from apstudio.panels.maps.weight_matrix import MatrixModel
from apstudio.style import named


class FitDialog(PreviewDialog):
    """A dialog that fits a map's weights to the time series in the file `path`.

    The user may choose to fit only the links that the existing map `drawn` has.
    """

    def __init__(self, controller: MapController, path: Path, drawn: CognitiveMap) -> None:
        title = _("Fit weights: {source}").format(source=path.name)
        super().__init__(controller.document, controller.tasks, controller.window, title, "fit_dialog")
        self.resize(760, 520)
        self.fitted, self._path, self._drawn = CognitiveMap(), path, drawn
        self._links = create_wide_combo("links", _("The links whose weights are fitted"))
        self._links.addItem(_("Between all columns"), False)
        if len(drawn.links):
            self._links.addItem(_("Only those of “{name}”").format(name=drawn.name), True)
        form = QFormLayout(self)
        form.addRow(_("Links"), self._links)
        self._settings = {}
        for option in Recipe.options:
            if isinstance(option, Choice):
                usable = {key: text for key, text in option.captions.items() if key not in STEP_FUNCTIONS}
                self._settings[option.name] = create_wide_combo(option.name, _(option.help), usable)
                form.addRow(_(option.title), self._settings[option.name])
        tip = _("Scale each column into the range of the activation function.")
        self._normalize = named(QCheckBox(_("Normalize the series")), "normalize", tip)
        self._model, self._summary = MatrixModel(self), create_hint_label("summary", "")
        self._view = named(configure_table_view(QTableView(), self._model), "weights")
        for widget in (self._normalize, self._view, self._summary, self.refusal, self.buttons):
            form.addRow(widget)
        self.accept_button.setText(_("Add the map"))
        for combo in (self._links, *self._settings.values()):
            combo.activated.connect(self._update_preview)
        self._normalize.toggled.connect(self._update_preview)
        self._prompt = ReadPrompt(self, self.compute)
        self._prompt.read([path], _has_negative_levels, self._start, self.reject)

    def fail(self, message: str) -> None:
        super().fail(message)
        self._summary.clear()
        self._model.show(CognitiveMap())

    def _start(self, is_signed: bool) -> None:
        """Start fitting, with tanh as the activation if the series has negative values, else the sigmoid."""
        combo = self._settings["squash"]
        combo.setCurrentIndex(combo.findData("tanh" if is_signed else "sigmoid"))
        self._update_preview()

    def _update_preview(self) -> None:
        recipe = Recipe().with_values({name: combo.currentData() for name, combo in self._settings.items()})
        drawn = self._drawn if self._links.currentData() else None
        self._summary.setText(_("Working…"))
        work = partial(_fit, drawn, recipe, self._normalize.isChecked())
        self._prompt.read([self._path], work, self._show_fit, self.reject)

    def _show_fit(self, found: Fit) -> None:
        self.fail("")
        self.fitted = found.cognitive_map
        self._model.show(self.fitted)
        self._summary.setText(f"{_('Rows are causes.')} {found}")
        self.accept_button.setEnabled(True)


def _has_negative_levels(path: Path, options: ReadOptions) -> bool:
    return any((run[1:] < 0).any() for run in read_series(path, None, options).runs)


def _fit(
    drawn: CognitiveMap | None, recipe: Recipe, normalize: bool, path: Path, options: ReadOptions
) -> Fit:
    series = read_series(path, drawn.concepts if drawn else None, options)
    runs = (series.normalized(recipe.lowest) if normalize else series).runs
    return fit(drawn or series.concepts, runs, **vars(recipe))
