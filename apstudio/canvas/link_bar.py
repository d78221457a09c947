"""The strip above the canvas that sets the effect and the shift of the next link."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QHBoxLayout, QLabel, QSpinBox, QToolButton, QWidget

from apstudio import theme
from apstudio.canvas import style
from apstudio.i18n import _
from apstudio.model.elements import CROSS, SHIFT


class LinkBar(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(8, 3, 8, 4)
        self._row.setSpacing(2)
        self._row.addWidget(QLabel(_("Next link:")))
        self._row.addSpacing(4)
        effects, shifts = QButtonGroup(self), QButtonGroup(self)
        self.excite = self._chip(effects, _("→ Excite"), _("The next link makes neurons fire."))
        self.inhibit = self._chip(
            effects, _("⊸ Inhibit"), _("The next link silences neurons. While drawing, press I.")
        )
        self._row.addSpacing(10)
        self.direct = self._chip(shifts, _("Direct"), _("Neuron i drives neuron i."))
        self.crossed = self._chip(
            shifts, _("× Crossed"), _("The halves of the field change places. While drawing, press X.")
        )
        self.shifted = self._chip(
            shifts, _("Shifted"), _("Neuron i drives neuron i + s. While drawing, type s in digits.")
        )
        self.shift = QSpinBox(self, prefix="s=", minimum=SHIFT.lowest, maximum=SHIFT.highest, value=1)
        self.shift.setAccessibleName(_(SHIFT.title))
        self.shift.setToolTip(_(SHIFT.help))
        self.shift.setFixedWidth(self.fontMetrics().horizontalAdvance("s=00000") + 28)
        self._row.addWidget(self.shift)
        self._row.addStretch()
        self.shifted.toggled.connect(self.shift.setVisible)
        self.shift.hide()
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self._restyle()
        self.reset()

    def options(self) -> dict[str, Any]:
        """As `Diagram.link` takes them."""
        shift = CROSS if self.crossed.isChecked() else self.shift.value() if self.shifted.isChecked() else 0
        return {"effect": "inhibit" if self.inhibit.isChecked() else "excite", "shift": shift}

    def choose(self, options: Mapping[str, Any]) -> None:
        (self.inhibit if options["effect"] == "inhibit" else self.excite).setChecked(True)
        chip = {0: self.direct, CROSS: self.crossed}.get(options["shift"], self.shifted)
        chip.setChecked(True)
        if chip is self.shifted:
            self.shift.setValue(options["shift"])

    def reset(self) -> None:
        self.choose({"effect": "excite", "shift": 0})

    def summary(self) -> str:
        shift = self.options()["shift"]
        if self.excite.isChecked():
            plain = {0: _("Direct excitatory link"), CROSS: _("Crossed excitatory link")}
            return plain.get(shift, _("Excitatory link, shifted by {s}").format(s=shift))
        plain = {0: _("Direct inhibitory link"), CROSS: _("Crossed inhibitory link")}
        return plain.get(shift, _("Inhibitory link, shifted by {s}").format(s=shift))

    def _chip(self, group: QButtonGroup, text: str, tip: str) -> QToolButton:
        chip = QToolButton(self)
        chip.setText(text)
        chip.setToolTip(tip)
        chip.setCheckable(True)
        group.addButton(chip)
        self._row.addWidget(chip)
        return chip

    def _restyle(self) -> None:
        colours = theme.current()
        self.setStyleSheet(f"""
            LinkBar {{ background: {colours.surface}; border-bottom: 1px solid {colours.grid}; }}
            QLabel {{ color: {colours.faint_text}; }}
            QToolButton {{
                color: {colours.text}; border: 1px solid transparent; border-radius: 9px; padding: 1px 3px;
            }}
            QToolButton:hover, QToolButton:focus {{ border-color: {colours.outline}; }}
            QToolButton:checked {{
                background: {style.blend(colours.accent, colours.surface, 0.14)};
                border-color: {colours.accent};
            }}
        """)
