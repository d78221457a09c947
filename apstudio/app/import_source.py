"""Where imported cells come from: a file that was chosen or dropped, or the clipboard."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import QApplication

from apstudio.app.dialogs import choose_files
from apstudio.app.session import Session
from apstudio.formats.cells.grid import Sheet, parse_grid, read_sheets
from apstudio.i18n import _

GRID_FILES = "*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods"


@dataclass(frozen=True)
class Source:
    path: Path | None = None
    text: str = ""

    @classmethod
    def pasted(cls, session: Session) -> "Source | None":
        if (text := QApplication.clipboard().text()).strip():
            return cls(text=text)
        session.status.emit(_("The clipboard holds no cells. Copy some in a spreadsheet first."))
        return None

    @property
    def title(self) -> str:
        return self.path.name if self.path else _("Pasted cells")

    @property
    def may_be_table(self) -> bool:
        return self.path is None or f"*{self.path.suffix.casefold()}" in GRID_FILES.split()

    def sheets(self) -> list[Sheet]:
        return read_sheets(self.path) if self.path else [Sheet(self.title, parse_grid(self.text, self.title))]

    def shortened(self, message: str) -> str:
        """A message about it, without the folders."""
        return message.replace(str(self.path), self.title) if self.path else message


def choose_sources(session: Session, title: str, kinds: str) -> list[Source]:
    return [Source(path) for path in choose_files(session, title, kinds, many=True)]
