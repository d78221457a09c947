"""Moves a breakpoint to a line of the program at which a run can pause."""

import re

from apstudio.model.source_lines import logical_lines, procedure_headers

_NEVER_RUN = re.compile(r'def\b.*:|global\b.*|else\s*:|[rRuU]?["\s]+|[\d.]+', re.DOTALL)


def breakpoint_line(text: str, line: int) -> int | None:
    """Return the first line of the statement at or after `line`, where a breakpoint can pause."""
    above = [header for header in procedure_headers(text).values() if header.line <= line]
    for each in logical_lines(text, above[-1].offset, above[-1].line) if above else logical_lines(text):
        if each.last_line >= line and not _NEVER_RUN.fullmatch(each.masked):
            return each.line
    return None
