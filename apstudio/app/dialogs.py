"""Message boxes for questions and errors. Their text is plain, and the safe answer is the default."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from apstudio.i18n import _
from apstudio.texts import listed

Button = QMessageBox.StandardButton
_MAX_NAMED = 8


def report(parent: QWidget, what: str, why: str) -> None:
    _ask(_box(parent, QMessageBox.Icon.Critical, what, why, Button.Ok))


def ask_to_save(parent: QWidget, name: str, details: str) -> Button:
    question = _("Save “{name}” first?").format(name=name)
    box = _box(
        parent, QMessageBox.Icon.Warning, question, details, Button.Save | Button.Discard | Button.Cancel
    )
    # Qt's Russian for Discard reads much like Cancel.
    box.button(Button.Discard).setText(_("Don't save"))
    box.setDefaultButton(Button.Save)
    return _ask(box)


def confirm_loss(parent: QWidget, node_ids: Iterable[str]) -> bool:
    """Whether to go on with something that throws away what these nodes were taught by hand."""
    nodes = listed(sorted(node_ids), _MAX_NAMED)
    details = _("What you taught {nodes} by hand is not saved, and will be lost.").format(nodes=nodes)
    question = _("Throw away what was learned?")
    answers = {Button.Discard: _("Throw it away")}
    return ask(parent, question, details, answers, Button.Cancel) == Button.Discard


def ask_to_overwrite(parent: QWidget, changed: Iterable[Path]) -> Button:
    """Save is to save under another name, and Discard to write over the other changes."""
    details = _(
        "Another person, window or program has written {files}. Saving here would destroy those changes."
    ).format(files=", ".join(f"“{path.name}”" for path in changed))
    answers = {Button.Save: _("Save &as…"), Button.Discard: _("&Overwrite")}
    return ask(parent, _("The project was changed on disk."), details, answers, Button.Save)


def ask(parent: QWidget, question: str, details: str, answers: Mapping[Button, str], safe: Button) -> Button:
    """A question whose buttons have captions of their own. Cancel is always among them."""
    box = _box(parent, QMessageBox.Icon.Warning, question, details, Button.Cancel)
    for button, caption in answers.items():
        (box.button(button) or box.addButton(button)).setText(caption)
    box.setDefaultButton(safe)
    return _ask(box)


def _box(parent: QWidget, sign: QMessageBox.Icon, text: str, details: str, buttons: Button) -> QMessageBox:
    box = QMessageBox(sign, "apstudio", f"{text}\n\n{details}", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def _ask(box: QMessageBox) -> Button:
    answer = Button(box.exec())
    box.deleteLater()
    return answer
