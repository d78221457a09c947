"""Reads a workbook or a text file as sheets of text cells, and chooses the sheet to use."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

from apstudio.errors import did_you_mean
from apstudio.formats.cells import workbook
from apstudio.formats.cells.arff import ArffReader, is_arff
from apstudio.formats.cells.options import GUESS, AmbiguityError, ReadOptions
from apstudio.formats.cells.separators import guess_separator, split_lines
from apstudio.formats.files import file_error, read_bytes
from apstudio.i18n import _
from apstudio.text_utils import normalize_unicode

Grid: TypeAlias = list[list[str]]
"""A sheet's cells as rows of any length. Empty rows are kept, so row numbers match a spreadsheet's."""

MAX_BYTES = 120 * 10**6
MAX_CELLS = 5_200_000

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1251", "cp1252")
_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["'](?!utf-?16)([\w.-]+)""", re.IGNORECASE)
_NON_ASCII_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][A-Za-z\x80-\xff]*")
# These bytes are № and the Russian letters in Windows-1251, and mostly accented letters in Windows-1252.
_LETTER_BYTES = frozenset((0xB9, *range(0xC0, 0x100)))
_SAMPLE_WORDS = 20_000
_SAMPLE_LINES = 200
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?(?=[\r\n])', re.IGNORECASE)
# This matches Markdown's code fences and the rule under a table's header.
_MARKDOWN = re.compile(r"^(```\w*|\|?( *:?-{3,}:? *\|)+ *:?-{3,}:? *\|?) *(?=\r?$)", re.MULTILINE)
_END = "\0"


@dataclass(frozen=True)
class Sheet:
    source_name: str
    grid: Grid
    name: str = ""
    """The sheet's name in its workbook, or "" for a text file."""
    hidden: bool = False
    options: ReadOptions = GUESS
    """The caller's reading options, with the sheet, encoding and separator filled in as they were used."""
    kinds: tuple[str, ...] = ()
    """The column types that an ARFF file declares: numeric, nominal, string or date."""
    quoted: bool = False
    """Whether the text starts with a quote, as the files that R writes do."""
    merges: workbook.Merges = field(default_factory=dict)

    @property
    def place(self) -> str:
        """The file and sheet, as an error message names them."""
        if not self.name:
            return self.source_name
        return _("{file}: sheet “{name}”").format(file=self.source_name, name=self.name)


def read_sheets(path: Path, options: ReadOptions = GUESS) -> list[Sheet]:
    return parse_sheets(read_bytes(path, MAX_BYTES), str(path), options)


def parse_sheets(data: bytes, source_name: str, options: ReadOptions = GUESS) -> list[Sheet]:
    """Split a file's bytes into sheets of cells, leaving out empty sheets. The content decides the format."""
    if not workbook.is_workbook(data):
        encoding = options.encoding or detect_encoding(data, source_name)
        text = decode_text(data, source_name, encoding)
        return [parse_sheet(text, source_name, replace(options, encoding=encoding))]
    check_cell_count(source_name, workbook.count_cells(data, source_name))
    sheets = [
        Sheet(source_name, grid, name, hidden, replace(options, sheet=name), merges=merges)
        for name, grid, hidden, merges in workbook.load_sheets(data, source_name)
        if any(map(any, grid))
    ]
    return sheets or [Sheet(source_name, [])]


def find_sheet(sheets: list[Sheet], name: str) -> Sheet:
    for sheet in sheets:
        if sheet.name.casefold() == name.casefold():
            return sheet
    message = _("There is no sheet “{name}” with anything in it.").format(name=name)
    raise file_error(sheets[0].source_name, message + did_you_mean(name, (sheet.name for sheet in sheets)))


def detect_encoding(data: bytes, source_name: str) -> str:
    """Return the encoding that XML declares, or else the one that chardet detects.

    Raises:
        AmbiguityError: If chardet says Windows-1252 but all words with non-ASCII letters are one letter
            long. They may be Cyrillic, which chardet does not detect from single letters.
    """
    import chardet

    if declared := _XML_ENCODING.match(data):
        return declared[1].decode().lower()
    # chardet scores only the first 16 kB, and ASCII text there outweighs the few words that show the
    # encoding. So it is given just those words, except for UTF-16, whose zero bytes it needs.
    matches = islice(_NON_ASCII_WORD.finditer(b"" if data.isascii() else data), _SAMPLE_WORDS)
    words = dict.fromkeys(match[0] for match in matches)
    found = chardet.detect(data if b"\0" in data else b" ".join(words), include_encodings=_ENCODINGS)
    encoding = codecs.lookup(found["encoding"] or "utf-8").name.removesuffix("-sig")
    lettered = [word for word in words if not _LETTER_BYTES.isdisjoint(word)]
    if encoding == "cp1252" and set(map(len, lettered)) == {1}:
        message = _(
            "The file is not in UTF-8, and “{cyrillic}” in Windows-1251 may be “{western}” in Windows-1252."
        ).format(cyrillic=lettered[0].decode("cp1251"), western=lettered[0].decode("cp1252"))
        raise AmbiguityError(source_name, message, "encoding", ("cp1251", "cp1252"))
    return encoding


def decode_text(data: bytes, source_name: str, encoding: str) -> str:
    binary = _("This is not a text table. Save it as CSV in UTF-8, or as xlsx.")
    try:
        text = data.decode(encoding)
    except LookupError:
        raise file_error(source_name, _("There is no encoding “{name}”.").format(name=encoding)) from None
    except ValueError:
        message = _("The text is not in the encoding {name}. Choose another encoding.").format(name=encoding)
        raise file_error(source_name, binary if b"\0\0" in data else message) from None
    if _END in text:
        raise file_error(source_name, binary)
    return text.removeprefix("\ufeff")


def parse_sheet(text: str, source_name: str, options: ReadOptions = GUESS, wide: bool = False) -> Sheet:
    """Split ARFF or delimited text into cells. With `wide`, assume that it has several columns."""
    if is_arff(text):
        reader = ArffReader(_iter_lines(text.rstrip("\x1a")), source_name)
        grid = _collect_rows(chain([reader.columns], reader), source_name)
        return Sheet(source_name, grid, options=options, kinds=tuple(reader.kinds))
    if "```" in text or "---" in text:
        text = _MARKDOWN.sub("", text)
    hint = _EXCEL_HINT.match(text)
    lines = _iter_lines(text[hint.end() :] if hint else text)
    sample = list(islice(lines, _SAMPLE_LINES))
    separator = options.separator or (hint[1] if hint else guess_separator(sample, source_name, wide))
    if len(separator) != 1 or separator in '"\r\n\0':
        raise file_error(source_name, _("The separator must be one character other than a quote."))
    grid = _collect_rows(_parse_rows(chain(sample, lines), separator, source_name), source_name)
    return Sheet(
        source_name, grid, options=replace(options, separator=separator), quoted=text.startswith('"')
    )


def check_cell_count(source_name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        message = _("A file can hold at most {most:,} cells, with the empty ones between. Remove some.")
        raise file_error(source_name, message.format(most=MAX_CELLS))


def row_place(number: int) -> str:
    return _("row {number}").format(number=number)


def _iter_lines(text: str) -> Iterator[str]:
    # Normalizing a large text at once, or copying it into a StringIO, would hold the GIL for too long.
    file = io.BytesIO(text.encode(errors="surrogatepass"))
    return map(normalize_unicode, io.TextIOWrapper(file, "utf-8", "surrogatepass"))


def _collect_rows(rows: Iterable[list[str]], source_name: str) -> Grid:
    grid, cells = [], 0
    for row in rows:
        cells += len(row) or 1
        check_cell_count(source_name, cells)
        grid.append(row)
    return grid


def _parse_rows(lines: Iterable[str], separator: str, source_name: str) -> Iterator[list[str]]:
    number = 1
    try:
        # A quote that is never closed swallows the appended end marker along with the rest of the file.
        for row in split_lines(chain(lines, [_END]), separator):
            if row == [_END]:
                return
            if row and _END in row[-1]:
                break
            yield [" ".join(cell.split()) for cell in row]
            number += 1
    except csv.Error:
        pass
    message = _("A cell opens a quote that is never closed, or is far too long. Close or remove the quote.")
    raise file_error(source_name, message, row_place(number))


def select_sheet(sheets: list[Sheet], name: str | None) -> Sheet:
    """Return the named sheet, or else the first visible one that is more than a cover page."""

    def is_cover(sheet: Sheet) -> bool:
        wide_rows = (row for row in sheet.grid if filled_count(row) > 1)
        return len(list(islice(wide_rows, 2))) < 2

    if name is not None:
        return find_sheet(sheets, name)
    return min(sheets, key=lambda sheet: (sheet.hidden, is_cover(sheet)))


def filled_count(row: Sequence[str]) -> int:
    return len(row) - row.count("")
