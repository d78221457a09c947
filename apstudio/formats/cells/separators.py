"""Guesses the character that separates the cells of delimited text, such as CSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from apstudio.formats.cells.options import AmbiguityError
from apstudio.i18n import _

# The earlier separator in this list wins a tie, because cells hold commas far more often than tabs or
# semicolons.
_SEPARATORS = "\t;|,"
# Quotes, padding, numbers and yes/no values show that spaces separate cells and not just words.
_SPACED_CELLS = re.compile(r'" | "|\S  +\S|(^| )([-+]?[\d.,]*\d|true|false|yes|no|да|нет)( |$)', re.I)


def split_lines(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def guess_separator(sample: list[str], source_name: str, wide: bool) -> str:
    """Return the character that splits the most lines of `sample` into the same number of cells.

    `wide` says that the text is known to have several columns. csv.Sniffer is not used because titles and
    decimal commas mislead it.
    """
    lines = [line[: csv.field_size_limit() // 2].strip(" \n") for line in sample if line.strip()]

    def count_widths(separator: str) -> Counter[int]:
        return Counter(len(row) for line in lines for row in split_lines([line], separator) if len(row) > 1)

    def score(separator: str) -> int:
        widths = count_widths(separator)
        return widths.total() + max(widths.values(), default=0)

    def even_width(separator: str) -> int:
        """Return how many cells the separator gives in nearly all lines, or 0 if the lines disagree."""
        for width, times in count_widths(separator).most_common(1):
            # R writes a header that is one cell short.
            short_header = len(next(split_lines(lines[:1], separator))) == width - 1
            if times + (short_header and (width > 2 or lines[0][:1] == '"')) >= 0.8 * len(lines):
                return width
        return 0

    best = max(_SEPARATORS, key=score)
    if count_widths(best).total() * 3 >= len(lines):
        return best
    if even_width(":") and (wide or any(":" in line for line in lines[:1]) or even_width(":") > 3):
        return ":"
    width = even_width(" ")
    if wide or (width and sum(bool(_SPACED_CELLS.search(line)) for line in lines) * 2 >= len(lines)):
        return " "
    is_csv = source_name.casefold().endswith((".csv", ".tsv"))
    if not width or " " not in lines[0] or (is_csv and width == 2):
        return "\t"
    if width > 2 and not is_csv:
        return " "
    message = _("Spaces may separate the columns, or this may be one column of names with spaces in them.")
    raise AmbiguityError(source_name, message, "separator", ("\t", " "))
