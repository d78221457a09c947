"""The bar that floats in a corner of the canvas and sets the options of the next link."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QMargins, QRect, Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QDoubleSpinBox,
    QFrame,
    QLabel,
    QLayout,
    QSpinBox,
    QStyle,
    QToolButton,
    QWidget,
)

from apstudio import theme
from apstudio.canvas import style
from apstudio.i18n import _
from apstudio.model.diagram import Diagram
from apstudio.model.elements import CROSS, LINK_OPTIONS, SHIFT
from apstudio.model.options import Choice, Flag, Integer, Number, Option
from apstudio.theme import blend
from apstudio.widgets import hbox

# These are the same physical key in the Latin and Russian keyboard layouts.
_CROSS_KEYS = (ord("X"), ord("Ч"))
_MARGINS = QMargins(6, 6, 6, 6)
_Align = Qt.AlignmentFlag
_CORNERS = (
    _Align.AlignTop | _Align.AlignLeft,
    _Align.AlignBottom | _Align.AlignLeft,
    _Align.AlignTop | _Align.AlignRight,
)


class LinkBar(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._row = hbox(QLabel(_("Next link:")), spacing=2, margins=(8, 3, 8, 4))
        self.setLayout(self._row)
        self._row.addSpacing(4)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self._restyle()
        self._row.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.hide()
        theme.changed.connect(self._restyle)

    def show_in(self, room: QRect, is_taken: Callable[[QRect], bool]) -> None:
        """Show the bar in the first corner of the rectangle `room` for which `is_taken` is false.

        If all are taken, it goes to the bottom, because the nodes have their titles at the top.
        """
        direction, inside = self.layoutDirection(), room.marginsRemoved(_MARGINS)
        places = [QStyle.alignedRect(direction, corner, self.sizeHint(), inside) for corner in _CORNERS]
        self.move(next((place for place in places if not is_taken(place)), places[1]).topLeft())
        self.show()

    def has_one_off_options(self) -> bool:
        """Return whether an option is set that will be reset after the next link, such as inhibition."""
        return False

    def options(self) -> dict[str, Any]:
        """Return the chosen options as keyword arguments for `Diagram.link`."""
        raise NotImplementedError

    def set_options(self, options: Mapping[str, Any]) -> None:
        raise NotImplementedError

    def reset(self) -> None:
        """Reset the choices that last for one link only, such as a shift. It runs after a link is drawn."""

    def flip(self) -> None:
        """Switch to the opposite type of link, such as from excitatory to inhibitory."""
        raise NotImplementedError

    def press_key(self, key: int, digits: str) -> None:
        """Handle a key that is pressed while a link is drawn. `digits` is the number typed so far."""

    def hint_text(self) -> str:
        """Return a description of the next link and of the keys that change it."""
        raise NotImplementedError

    def _add_button(self, group: QButtonGroup | None, text: str, tip: str) -> QToolButton:
        button = QToolButton(self)
        button.setText(text)
        button.setToolTip(tip)
        button.setCheckable(True)
        if group:
            group.addButton(button)
        self._row.addWidget(button)
        return button

    def _restyle(self) -> None:
        colours = theme.current()
        self.setStyleSheet(f"""
            LinkBar {{ background: {colours.surface}; border: 1px solid {colours.grid}; border-radius: 6px; }}
            QLabel {{ color: {colours.faint_text}; }}
            QToolButton {{
                color: {colours.text}; border: 1px solid transparent; border-radius: 9px; padding: 1px 3px;
            }}
            QToolButton:hover, QToolButton:focus {{ border-color: {colours.outline}; }}
            QToolButton:checked {{
                background: {blend(colours.accent, colours.surface, 0.14)};
                border-color: {colours.accent};
            }}
        """)


class FieldLinkBar(LinkBar):
    """The bar on the canvas that sets the effect and shift of the next link drawn between fields."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        effects, shifts = QButtonGroup(self), QButtonGroup(self)
        self.excite = self._add_button(effects, _("→ Excite"), _("The next link makes neurons fire."))
        self.inhibit = self._add_button(
            effects, _("⊸ Inhibit"), _("The next link silences neurons. While drawing, press I.")
        )
        self._row.addSpacing(10)
        self.direct = self._add_button(shifts, _("Direct"), _("Neuron i drives neuron i."))
        self.crossed = self._add_button(
            shifts, _("× Crossed"), _("The halves of the field change places. While drawing, press X.")
        )
        self.shifted = self._add_button(
            shifts, _("Shifted"), _("Neuron i drives neuron i + s. While drawing, type s in digits.")
        )
        self.shift = QSpinBox(self, prefix="s=", minimum=SHIFT.lowest, maximum=SHIFT.highest, value=1)
        self.shift.setAccessibleName(_(SHIFT.title))
        self.shift.setToolTip(_(SHIFT.help))
        self.shift.setFixedWidth(self.fontMetrics().horizontalAdvance("s=00000") + 28)
        self._row.addWidget(self.shift)
        self.shifted.toggled.connect(self.shift.setVisible)
        self.shift.hide()
        self.reset()

    def options(self) -> dict[str, Any]:
        shift = CROSS if self.crossed.isChecked() else self.shift.value() if self.shifted.isChecked() else 0
        return {"effect": "inhibit" if self.inhibit.isChecked() else "excite", "shift": shift}

    def set_options(self, options: Mapping[str, Any]) -> None:
        (self.inhibit if options["effect"] == "inhibit" else self.excite).setChecked(True)
        button = {0: self.direct, CROSS: self.crossed}.get(options["shift"], self.shifted)
        button.setChecked(True)
        if button is self.shifted:
            self.shift.setValue(options["shift"])

    def reset(self) -> None:
        self.set_options({"effect": "excite", "shift": 0})

    def has_one_off_options(self) -> bool:
        return not (self.excite.isChecked() and self.direct.isChecked())

    def flip(self) -> None:
        (self.excite if self.inhibit.isChecked() else self.inhibit).setChecked(True)

    def press_key(self, key: int, digits: str) -> None:
        if key in _CROSS_KEYS:
            (self.direct if self.crossed.isChecked() else self.crossed).setChecked(True)
        elif (digits or key == Qt.Key.Key_Backspace) and int(digits or 0) <= SHIFT.highest:
            self.set_options(self.options() | {"shift": int(digits or 0)})

    def hint_text(self) -> str:
        return self._summary() + "\n" + _("I or right click: inhibit · X: cross\nDigits: shift · Esc: cancel")

    def _summary(self) -> str:
        shift = self.options()["shift"]
        if self.excite.isChecked():
            plain = {0: _("Direct excitatory link"), CROSS: _("Crossed excitatory link")}
            return plain.get(shift, _("Excitatory link, shifted by {s}").format(s=shift))
        plain = {0: _("Direct inhibitory link"), CROSS: _("Crossed inhibitory link")}
        return plain.get(shift, _("Inhibitory link, shifted by {s}").format(s=shift))


class OptionLinkBar(LinkBar):
    """A bar with a control for each option of the next link to be drawn. Values persist between links."""

    def __init__(self, parent: QWidget, declared: Sequence[Option]) -> None:
        super().__init__(parent)
        self._declared = [each for each in declared if isinstance(each, Choice | Flag | Integer | Number)]
        self._getters: dict[str, Callable[[], Any]] = {}
        self._setters: dict[str, Callable[[Any], object]] = {}
        for option in self._declared:
            if isinstance(option, Choice):
                self._add_choice(option)
            elif isinstance(option, Flag):
                button = self._add_button(None, _(option.title), _(option.help))
                self._getters[option.name], self._setters[option.name] = button.isChecked, button.setChecked
            else:
                self._add_number(option)
            self._row.addSpacing(8)
        self.set_options({option.name: option.default for option in self._declared})

    def options(self) -> dict[str, Any]:
        return {name: get() for name, get in self._getters.items()}

    def set_options(self, options: Mapping[str, Any]) -> None:
        for name, put in self._setters.items():
            put(options[name])

    def flip(self) -> None:
        choices = [option for option in self._declared if isinstance(option, Choice)]
        for option in (choices or self._declared)[:1]:
            value = self._getters[option.name]()
            if isinstance(option, Choice):
                values = list(option.captions)
                self._setters[option.name](values[(values.index(value) + 1) % len(values)])
            else:
                self._setters[option.name](not value if isinstance(option, Flag) else -value)

    def hint_text(self) -> str:
        values = self.options()
        summary = " · ".join(style.format_option(option, values[option.name]) for option in self._declared)
        return summary + "\n" + _("I or right click: the opposite link · Esc: cancel")

    def _add_choice(self, option: Choice) -> None:
        group = QButtonGroup(self)
        buttons = {
            value: self._add_button(group, _(text), _(option.help)) for value, text in option.captions.items()
        }
        self._getters[option.name] = lambda: next(value for value in buttons if buttons[value].isChecked())
        self._setters[option.name] = lambda value: buttons[value].setChecked(True)

    def _add_number(self, option: Integer | Number) -> None:
        box: Any = QSpinBox(self) if isinstance(option, Integer) else QDoubleSpinBox(self, singleStep=0.1)
        box.setRange(max(option.lowest, -999_999), min(option.highest, 999_999))
        box.setObjectName(option.name)
        box.setAccessibleName(_(option.title))
        box.setToolTip(_(option.help))
        box.setFixedWidth(
            self.fontMetrics().horizontalAdvance("-00" if isinstance(option, Integer) else "-0.00") + 30
        )
        self._row.addWidget(QLabel(_(option.title)))
        self._row.addWidget(box)
        self._getters[option.name], self._setters[option.name] = box.value, box.setValue


def create_link_bar(diagram: Diagram, parent: QWidget) -> LinkBar:
    declared = diagram.link_options
    return FieldLinkBar(parent) if declared is LINK_OPTIONS else OptionLinkBar(parent, declared)
