"""The Try tab, where the user types a row or draws a picture and sees the answer at once."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QSlider, QWidget

from apstudio.app.services import BackgroundTasks
from apstudio.errors import Error
from apstudio.i18n import _
from apstudio.model.tables import Table
from apstudio.networks.learning.data import Inputs, Pictures, Rows, category_key, cell_text
from apstudio.panels.learn.controller import LearnController
from apstudio.panels.learn.live_model import ExamplePlayer, LiveModel
from apstudio.panels.learn.views.evidence import EvidenceView
from apstudio.panels.learn.views.pictures import DrawingPad
from apstudio.style import named, plain_label
from apstudio.text_utils import join_names, truncate
from apstudio.widgets import create_combo, hbox, scroll_area, stack_pages, tool_button, vbox

if TYPE_CHECKING:
    from apstudio.networks.learning.picture_coder import PictureFeatures
    from apstudio.networks.learning.trained_model import Model

_FIELDS_PER_ROW = 3
# More boxes than this would take long to create, and nobody would fill them in.
_MAX_FIELDS = 90
_MAX_LISTED_CATEGORIES = 200
_SIDE_PER_BRUSH = 11


class TrialPage(QWidget):
    def __init__(
        self, tasks: BackgroundTasks, controller: LearnController, live: LiveModel, player: ExamplePlayer
    ) -> None:
        super().__init__()
        self._tasks, self._live, self._player = tasks, live, player
        self._model: Model | None = None
        self._fields: dict[str, QLineEdit] = {}
        self._record: dict[str, str] = {}
        self._form = scroll_area()
        self._pad = DrawingPad("pad", _("Draw with the left button, and erase with the right."))
        self._editors = stack_pages(self._form, self._pad)
        self._brush = named(QSlider(Qt.Orientation.Horizontal), "brush", _("Brush width"))
        self._brush.setRange(2, 16)
        self._brush.setFixedWidth(110)
        self._note = named(plain_label(role="help", wrap=True), "note")
        self._evidence = EvidenceView()
        run_help = _("Take this example through the structure, clock by clock.")
        run = tool_button("run", "play-outline", run_help, self._play, _("Run on the canvas"))
        clear = tool_button("clear", "eraser", _("Start afresh."), self._clear, _("Clear"))
        self._buttons = QWidget()
        self._buttons.setLayout(hbox(run, clear, self._brush, (self._note, 1)))
        left = vbox((self._editors, 1), self._buttons)
        self.setLayout(hbox((left, 3), (self._evidence, 2), spacing=10, margins=(6, 4, 6, 2)))
        self._pad.drawn.connect(self._on_example_edited)
        self._brush.valueChanged.connect(lambda halves: setattr(self._pad, "brush_width", halves / 2))
        live.changed.connect(self._update_model)
        player.started.connect(self._take_example)
        controller.source_changed.connect(self._clear)

    def showEvent(self, event: QShowEvent) -> None:
        self._update_model()
        self._show_record()
        self._explain()

    def _update_model(self) -> None:
        """Rebuild the form or the drawing pad for the current classifier, unless the page is hidden."""
        before, model = self._model, self._live.model
        if not self.isVisible() or (model is before and model):
            return
        self._model = model
        self._editors.setEnabled(model is not None)
        self._buttons.setEnabled(model is not None)
        self._brush.setVisible(bool(model and model.features))
        if model and model.features:
            self._set_up_pad(model.features)
        else:
            self._build_form(model)
        self._explain()

    def _set_up_pad(self, features: "PictureFeatures") -> None:
        pad, shape = self._pad, features.mean.shape
        pad.value_range = features.lowest, features.highest
        # The top and bottom edges of the mean training picture show the colour of the background.
        pad.dark_ink = float(np.median(features.mean[[0, -1]])) > sum(pad.value_range) / 2
        self._brush.setValue(round(2 * min(shape[:2]) / _SIDE_PER_BRUSH))
        pad.brush_width = self._brush.value() / 2
        is_same_size = pad.pixels.shape[:2] == shape[:2]
        pad.set_pixels(pad.pixels if is_same_size else np.full(shape, pad.value_range[pad.dark_ink]))
        self._editors.setCurrentWidget(pad)

    def _build_form(self, model: "Model | None") -> None:
        page, self._fields = QWidget(), {}
        grid = QGridLayout(page)
        grid.setContentsMargins(0, 0, 6, 0)
        for number, column in enumerate(list(model.columns)[:_MAX_FIELDS] if model else ()):
            row, place = divmod(number, _FIELDS_PER_ROW)
            label = named(plain_label(truncate(column, 22)), "", column)
            grid.addWidget(label, row, 2 * place, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(
                self._create_field(column, model.categories(column) if model else []), row, 2 * place + 1
            )
            grid.setColumnStretch(2 * place + 1, 1)
        if model and len(model.columns) > _MAX_FIELDS:
            text = _("The other columns keep the values of the row that you last clicked.")
            grid.addWidget(plain_label(text, "help"), grid.rowCount(), 0, 1, -1)
        grid.setRowStretch(grid.rowCount(), 1)
        self._form.setWidget(page)
        self._editors.setCurrentWidget(self._form)
        self._show_record()

    def _create_field(self, column: str, categories: list[str]) -> QWidget:
        field: QWidget
        field = edit = named(QLineEdit(), column)
        if categories:
            field = combo = create_combo(column, column, 4)
            combo.addItems(["", *categories[:_MAX_LISTED_CATEGORIES]])
            combo.setLineEdit(edit)
            combo.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        edit.setPlaceholderText(_("missing"))
        edit.textChanged.connect(partial(self._on_typed, column))
        self._fields[column] = edit
        return field

    def _on_typed(self, column: str, text: str) -> None:
        if self._record.get(column, "") != text:
            self._record[column] = text
            self._on_example_edited()

    def _on_example_edited(self) -> None:
        self._player.clear_canvas()
        self._explain()

    def _show_record(self) -> None:
        for column, edit in self._fields.items():
            edit.setText(self._record.get(column, ""))

    def _take_example(self, inputs: Inputs, index: int) -> None:
        """Copy an example that was clicked on another tab into the form or the pad, for the user to vary."""
        if self.isVisible():
            return
        if isinstance(inputs, Rows):
            self._record = {column: cell_text(cell) for column, cell in inputs.record(index).items()}
        else:
            self._pad.set_pixels(inputs.pixels[index])

    def _clear(self) -> None:
        self._record = {}
        self._show_record()
        self._pad.clear()
        self._on_example_edited()

    def _inputs(self, model: "Model") -> Inputs | None:
        """Return the row or picture that the user entered to classify, or None if it is blank.

        Raise `Error` for text in a column of numbers.
        """
        if model.features:
            return Pictures(self._pad.pixels[None]) if np.ptp(self._pad.pixels) else None
        record = {column: self._record.get(column, "").strip() for column in model.columns}
        unknown = [
            text
            for column, text in record.items()
            if text and model.columns[column] == "category"
            if category_key(text) not in map(category_key, model.categories(column))
        ]
        if unknown:
            self._note.setText(
                _("Never seen, so taken as missing: {values}").format(values=join_names(unknown, 3))
            )
        table, note = model.read_thousands(Table(tuple(record), (tuple(record.values()),), named=False))
        rows = model.table_inputs(table)
        if not unknown:
            self._note.setText(f"{note} {model.range_warning(rows)}".strip())
        return rows if any(record.values()) else None

    def _explain(self) -> None:
        if not self.isVisible():
            return
        self._note.clear()
        model, inputs = self._model, None
        try:
            inputs = self._inputs(model) if model else None
            hint = _("Type a row or draw a picture. One that you clicked under Results is copied here.")
        except Error as error:
            hint = str(error)
        if model is None or inputs is None:
            message = hint if model else self._live.problem
            # The message is queued like a prediction, so that no earlier prediction can overwrite it.
            self._tasks.compute(self, lambda: message, self._evidence.show_message)
            return
        picture = (self._pad.pixels, self._pad.value_range) if model.features else None
        show = partial(self._evidence.show_evidence, picture=picture)
        self._tasks.compute(self, partial(model.explain, inputs, 0), show, self._evidence.show_message)

    def _play(self) -> None:
        try:
            if self._model and (inputs := self._inputs(self._model)):
                self._player.play(inputs, 0)
        except Error as error:
            self._evidence.show_message(str(error))
