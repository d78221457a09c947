"""Reading files where there is no import preview, with a question for the user if one is ambiguous."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from apstudio.app.read_options_form import ReadOptionsForm
from apstudio.formats.cells.options import GUESS, AmbiguityError, ReadOptions
from apstudio.i18n import _
from apstudio.widgets import vbox


class ReadPrompt:
    """Reads files in the background. If one is ambiguous, it asks how to read it, and reads again.

    `start(work, on_result)` must run `work` off the GUI thread and report its errors. The user's answers are
    kept for as long as this object is.
    """

    def __init__(self, parent: QWidget, start: Callable[..., object]) -> None:
        self._parent, self._start = parent, start
        self._options: dict[Path | str, ReadOptions] = {}

    def read(
        self,
        files: Sequence[Path | str],
        reader: Callable[..., object],
        on_read: Callable[..., object],
        on_cancel: Callable[[], object] = lambda: None,
    ) -> None:
        """Call `reader(file, options)` for each file, and then `on_read` with the results as its arguments.

        Any arguments that `start` gives to its work, such as a progress callback, are passed on to `reader`.
        """

        def work(*arguments: object) -> list[object]:
            results = []
            for file in files:
                try:
                    results.append(reader(file, self._options.get(file, GUESS), *arguments))
                except AmbiguityError as doubt:
                    return [*results, doubt]
            return results

        def finish(results: list[object]) -> None:
            if not isinstance(doubt := results[-1], AmbiguityError):
                on_read(*results)
            elif self._ask(files[len(results) - 1], doubt):
                self._start(work, finish)
            else:
                on_cancel()

        self._start(work, finish)

    def _ask(self, file: Path | str, doubt: AmbiguityError) -> bool:
        """Ask for the option that settles the doubt, and keep it. Return False if the user cancels."""
        dialog, form = QDialog(self._parent), ReadOptionsForm([doubt.option])
        dialog.setWindowTitle(_("How to read “{name}”").format(name=Path(file).name))
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(dialog.accept)
        buttons.rejected.connect(dialog.reject)
        accept = buttons.button(QDialogButtonBox.StandardButton.Ok)
        accept.setEnabled(False)
        form.changed.connect(lambda: accept.setEnabled(True))
        dialog.setLayout(vbox(form, buttons, spacing=12, margins=(12, 12, 12, 12)))
        dialog.setMinimumWidth(480)
        form.show_options(GUESS, {}, doubt)
        if accepted := bool(dialog.exec()):
            answer = {doubt.option: getattr(form.options, doubt.option)}
            self._options[file] = replace(self._options.get(file, GUESS), **answer)
        dialog.deleteLater()
        return accepted
