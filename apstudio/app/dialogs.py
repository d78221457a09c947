"""Message boxes and prompts. Their text is plain, and the safe answer is the default."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMessageBox, QWidget

from apstudio.i18n import _
from apstudio.text_utils import join_names

Button = QMessageBox.StandardButton
_Captions = Mapping[Button, str]
_MAX_NAMED = 8


def show_error(parent: QWidget, summary: str, reason: str) -> None:
    _exec_message_box(parent, QMessageBox.Icon.Critical, summary, reason, {Button.Ok: ""}, Button.Ok)


def ask_to_save(parent: QWidget, name: str, details: str) -> Button:
    question = _("Save “{name}” first?").format(name=name)
    # Qt's Russian caption for Discard is easily confused with Cancel.
    answers = {Button.Save: "", Button.Discard: _("Don't save")}
    return ask_question(parent, question, details, answers, Button.Save)


def confirm(
    parent: QWidget, question: str, details: str, caption: str, button: Button = Button.Discard
) -> bool:
    """Ask a question, and return True if the user presses the button with `caption` rather than Cancel."""
    return ask_question(parent, question, details, {button: caption}, Button.Cancel) == button


def confirm_loss(parent: QWidget, node_ids: Iterable[str]) -> bool:
    nodes = join_names(sorted(node_ids), _MAX_NAMED)
    details = _("What {nodes} learned is not saved, and will be lost.").format(nodes=nodes)
    return confirm(parent, _("Throw away what was learned?"), details, _("Throw it away"))


def ask_to_overwrite(parent: QWidget, changed: Iterable[Path]) -> Button:
    """Ask what to do about saving over files that something else has changed on disk.

    Return `Button.Save` for "Save as", `Button.Discard` for "Overwrite", or `Button.Cancel`.
    """
    details = _(
        "Another person, window or program has written {files}. Saving here would destroy those changes."
    ).format(files=", ".join(f"“{path.name}”" for path in changed))
    answers = {Button.Save: _("Save &as…"), Button.Discard: _("&Overwrite")}
    return ask_question(parent, _("The project was changed on disk."), details, answers, Button.Save)


def ask_question(parent: QWidget, question: str, details: str, answers: _Captions, safe: Button) -> Button:
    """Offer the captioned buttons in `answers` and Cancel, with `safe` the default. Return the choice."""
    captions = {Button.Cancel: "", **answers}
    return _exec_message_box(parent, QMessageBox.Icon.Warning, question, details, captions, safe)


def ask_name(
    parent: QWidget, title: str, label: str, text: str = "", known: Sequence[str] = ()
) -> str | None:
    """Ask for a name, proposing `text` and offering those `known`. Return None if the user cancels."""
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(label)
    if known:
        dialog.setComboBoxEditable(True)
        dialog.setComboBoxItems(known)
    dialog.setTextValue(text)
    # Qt's own width would cut off the title.
    dialog.resize(420, dialog.sizeHint().height())
    name = dialog.textValue() if dialog.exec() else None
    dialog.deleteLater()
    return name


def _exec_message_box(
    parent: QWidget, sign: QMessageBox.Icon, text: str, details: str, buttons: _Captions, safe: Button
) -> Button:
    """Show a message box and return the pressed button. A button with an empty caption keeps Qt's own."""
    box = QMessageBox(sign, "apstudio", f"{text}\n\n{details}", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    for role, caption in buttons.items():
        button = box.addButton(role)
        button.setText(caption or button.text())
    box.setDefaultButton(safe)
    answer = Button(box.exec())
    box.deleteLater()
    return answer
