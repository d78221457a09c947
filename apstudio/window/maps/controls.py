"""The small controls that the map's pages and dialogs share."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QLabel, QSizePolicy, QToolButton

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.recipe import METHOD, RESCALE
from apstudio.window.core.style import icon, named, plain_label


def button(name: str, symbol: str, tip: str, run: Callable[[], object], text: str = "") -> QToolButton:
    made = named(QToolButton(), name, tip)
    made.setIcon(icon(symbol))
    made.setText(text)
    made.setAutoRaise(not text)
    made.setAccessibleName(text or tip)
    if text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.clicked.connect(lambda: run())
    return made


def chooser(name: str, tip: str) -> QComboBox:
    """It takes the room that there is, however long its items are."""
    combo = named(QComboBox(), name, tip)
    combo.setAccessibleName(tip)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.setMinimumContentsLength(6)
    combo.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return combo


def offer(combo: QComboBox, items: Iterable[tuple[str, object]], chosen: object) -> None:
    """Each item is a caption and a value. If the chosen value is not among them, the first is."""
    listed = list(items)
    with QSignalBlocker(combo):
        if listed != [(combo.itemText(row), combo.itemData(row)) for row in range(combo.count())]:
            combo.clear()
            for caption, value in listed:
                combo.addItem(caption, value)
        combo.setCurrentIndex(max(combo.findData(chosen), 0))


def method_chooser() -> QComboBox:
    combo = chooser("method", _(METHOD.help))
    offer(combo, ((_(title), name) for name, title in METHOD.captions.items()), METHOD.default)
    return combo


def rescale_box() -> QCheckBox:
    return named(QCheckBox(_(RESCALE.title)), "rescale", _(RESCALE.help))


def remark(name: str, role: str = "help") -> QLabel:
    label = named(plain_label(role=role, wrap=True), name)
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return label


def typed_number(text: str) -> float | None:
    """None if nothing was typed."""
    if not (digits := "".join(text.split()).replace("−", "-").replace(",", ".")):
        return None
    try:
        return float(digits)
    except ValueError:
        raise ModelError(
            _("“{text}” is not a number. Type one such as −0.5.").format(text=text[:60])
        ) from None
