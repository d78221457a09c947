"""Where imported cells come from: a file that was chosen or dropped, or the clipboard."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import QApplication

from apstudio.app.services import FileDialogs, Notifier
from apstudio.formats.cells.options import GUESS, AmbiguityError, ReadOptions
from apstudio.formats.cells.sheets import MAX_BYTES, Sheet, detect_encoding, parse_sheet, read_sheets
from apstudio.formats.cells.workbook import is_workbook
from apstudio.formats.files import read_bytes
from apstudio.i18n import _

GRID_FILES = "*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods"
TABLE_FILES = f"{GRID_FILES} *.arff *.tab *.data *.dat *.cxt"


@dataclass(frozen=True)
class ImportSource:
    path: Path | None = None
    text: str = ""

    @classmethod
    def pasted(cls, notifier: Notifier) -> "ImportSource | None":
        if (text := QApplication.clipboard().text()).strip():
            return cls(text=text)
        notifier.status.emit(_("The clipboard holds no cells. Copy some in a spreadsheet first."))
        return None

    @property
    def title(self) -> str:
        return self.path.name if self.path else _("Pasted cells")

    @property
    def may_be_table(self) -> bool:
        return self.path is None or f"*{self.path.suffix.casefold()}" in TABLE_FILES.split()

    def sheets(self, options: ReadOptions = GUESS) -> list[Sheet]:
        return read_sheets(self.path, options) if self.path else [parse_sheet(self.text, self.title, options)]

    def guess_encoding(self) -> str | None:
        """Return the encoding of a text file, or None if it is unclear or the source is no text file."""
        data = read_bytes(self.path, MAX_BYTES) if self.path else b""
        try:
            return detect_encoding(data, self.title) if data and not is_workbook(data) else None
        except AmbiguityError:
            return None

    def shorten_path(self, message: str) -> str:
        """Return the message with the file's name in place of its full path."""
        return message.replace(str(self.path), self.title) if self.path else message


def choose_sources(file_dialogs: FileDialogs, title: str, kinds: str) -> list[ImportSource]:
    return [ImportSource(path) for path in file_dialogs.choose_files(title, kinds, many=True)]
