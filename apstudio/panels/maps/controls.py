"""The small controls that the map's pages and dialogs share."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QLabel, QSizePolicy

from apstudio.app.style import named, plain_label
from apstudio.app.widgets import chooser, offer
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.recipe import METHOD, RESCALE
from apstudio.texts import numeral


def wide_chooser(name: str, purpose: str) -> QComboBox:
    combo = chooser(name, purpose, 6)
    combo.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return combo


def method_chooser() -> QComboBox:
    combo = wide_chooser("method", _(METHOD.help))
    offer(combo, ((_(title), name) for name, title in METHOD.captions.items()), METHOD.default)
    return combo


def rescale_box() -> QCheckBox:
    return named(QCheckBox(_(RESCALE.title)), "rescale", _(RESCALE.help))


def remark(name: str, role: str = "help") -> QLabel:
    label = named(plain_label(role=role, wrap=True), name)
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return label


def typed_number(text: str) -> float | None:
    """Return the number in `text`, or None if it is blank. Raise `ModelError` for anything else."""
    if not (digits := numeral("".join(text.split()))):
        return None
    try:
        return float(digits)
    except ValueError:
        raise ModelError(
            _("“{text}” is not a number. Type one such as −0.5.").format(text=text[:60])
        ) from None
