"""Questions and error reports. All are plain text, and the safe answer is the default."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from apstudio.i18n import _

Button = QMessageBox.StandardButton
_MOST_NAMED = 8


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
    named = sorted(node_ids)
    listed = ", ".join(named[:_MOST_NAMED]) + ("…" if len(named) > _MOST_NAMED else "")
    details = _("What you taught {nodes} by hand is not saved, and will be lost.").format(nodes=listed)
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


def choose_project(parent: QWidget, start: Path, to_save: bool) -> Path | None:
    title = _("Save the project") if to_save else _("Open a project")
    dialog = QFileDialog(parent, title, str(start), _("Projects (*.aps)"))
    if to_save:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("aps")
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def _box(parent: QWidget, sign: QMessageBox.Icon, text: str, details: str, buttons: Button) -> QMessageBox:
    box = QMessageBox(sign, "apstudio", f"{text}\n\n{details}", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def _ask(box: QMessageBox) -> Button:
    answer = Button(box.exec())
    box.deleteLater()
    return answer
