"""Typing the weight of the selected link, or of the link that was just drawn, straight onto the canvas."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from apstudio.canvas.diagram_view import DiagramView
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Link
from apstudio.text_utils import normalize_number
from apstudio.widgets import ENTER_KEYS

_CHARACTERS = frozenset("0123456789.,+-−")
_MAX_LENGTH = 12


def has_weights(diagram: Diagram) -> bool:
    return any(option.name == "weight" for option in diagram.link_options)


def parse_weight(text: str) -> float | None:
    """Return the typed number, as an `int` if it is whole, or None if the text is not a number."""
    try:
        number = float(normalize_number(text))
    except ValueError:
        return None
    return int(number) if number.is_integer() else number if math.isfinite(number) else None


class WeightEntry:
    """Sets a link's weight from typed keys. Each key updates the link at once, all in one undo step."""

    def __init__(self, canvas: DiagramView) -> None:
        self._canvas = canvas
        self._original: Link | None = None
        self._text = ""
        self._error = ""
        canvas.selection_changed.connect(self._on_selection_changed)

    def handle_key(self, event: QKeyEvent) -> bool:
        """Act on a key press, and return whether it was part of typing a weight."""
        key = event.key()
        if event.text() in _CHARACTERS and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._original = self._original or self._target()
            if self._original is None:
                return False
            self._update(self._original, (self._text + event.text())[:_MAX_LENGTH])
        elif self._original is None or not event.text():
            return False
        elif key == Qt.Key.Key_Backspace:
            self._update(self._original, self._text[:-1])
        else:
            if key == Qt.Key.Key_Escape:
                self._update(self._original, "")
            self.finish()
            return key in (Qt.Key.Key_Escape, *ENTER_KEYS)
        return True

    def finish(self) -> None:
        if self._original:
            if self._error:
                self._canvas.status.emit(self._error)
            self._canvas.hint.hide()
            self._original, self._text, self._error = None, "", ""

    def _on_selection_changed(self) -> None:
        self._canvas.new_link = None
        self.finish()

    def _target(self) -> Link | None:
        canvas = self._canvas
        scene, selected = canvas.diagram_scene, canvas.selected_links()
        if not has_weights(scene.diagram):
            return None
        if canvas.new_link in scene.links:
            return scene.links[canvas.new_link].link
        return selected[0] if len(selected) == len(scene.selection) == 1 else None

    def _update(self, original: Link, text: str) -> None:
        """Give the link the typed weight or, while the text is not a valid weight, its original one."""
        canvas = self._canvas
        scene, weight = canvas.diagram_scene, original.options["weight"]
        if original.serial not in scene.links:
            self.finish()
            return
        self._text, self._error = text, ""
        # A lone sign or point is the start of a number, and no error.
        if (typed := parse_weight(text)) is not None:
            try:
                draft = scene.diagram.with_link_options(original, {"weight": typed})
                self._error = scene.diagram.validate_link(draft) or ""
            except ModelError as error:
                self._error = str(error)
            weight = weight if self._error else typed
        item = scene.links[original.serial]
        canvas.edits.set_weight(item.link, weight)
        hint = _("Weight: {typed}\nEnter: done · Esc: cancel").format(typed=text)
        canvas.hint.show_beside(canvas.view_point(item.curve.at(0.5)), hint, error=False)
