"""Changes some lines of a chart's text, and leaves the other lines and all comments as they are."""

from collections import Counter
from collections.abc import Iterable, Sequence

from apstudio.model.source_lines import LogicalLine, comments, lines_inside_strings
from apstudio.program.chart.reading import Chart, Statement

INDENT = "    "


class LineRewriter:
    """Collects changes by the line numbers of the original text, so that one does not displace another."""

    def __init__(self, chart: Chart) -> None:
        self._text = chart.text
        self._lines = ["", *chart.text.split("\n")]
        self._changed: dict[int, list[str]] = {}
        self.indent_step = chart.body_indent or INDENT

    def text(self) -> str:
        lines: list[str | list[str]] = list(self._lines)
        for number, changed in self._changed.items():
            lines[number] = changed
        return "\n".join(
            each if isinstance(each, str) else "\n".join(each) for each in lines[1:] if each != []
        )

    def insert_before(self, line: int, new: Sequence[str]) -> None:
        self._changed[line] = [*new, *self._current(line)]

    def insert_after(self, line: int, new: Sequence[str]) -> None:
        self._changed[line] = [*self._current(line), *new]

    def replace(self, source: LogicalLine, *codes: str) -> None:
        """Replace a line's code with these lines. Comments that would be lost get lines of their own."""
        old = "\n".join(self._lines[source.line : source.last_line + 1])
        new = [source.indent + code for code in codes]
        if new:
            new[0] += old[len(source.indent) + len(source.code) :]
        lost = Counter(comments(old)) - Counter(comments("\n".join(new)))
        self.cut(source.line, source.last_line)
        self._changed[source.line] = [*(source.indent + comment for comment in lost.elements()), *new]

    def cut(self, first: int, last: int) -> None:
        self._changed |= {number: [] for number in range(first, last + 1)}

    def reindented(self, first: int, last: int, old: str, new: str) -> list[str]:
        """Return these lines with the indent `old` changed to `new`. The text of strings stays as it is."""
        in_strings = lines_inside_strings(self._text)
        lines = []
        for number in range(first, last + 1):
            is_text = number in in_strings
            for line in self._current(number):
                moves = line.strip() and line.startswith(old) and not is_text
                lines.append(new + line.removeprefix(old) if moves else line)
        return lines

    def reindent(self, first: int, last: int, old: str, new: str) -> None:
        for number in range(first, last + 1):
            self._changed[number] = self.reindented(number, number, old, new)

    def wrap(self, statements: Sequence[Statement], header: str) -> None:
        first, indent = statements[0].line, statements[0].source.indent
        self.reindent(first, statements[-1].end_line, indent, indent + self.indent_step)
        self.insert_before(first, [indent + header])

    def unwrap(self, block: Statement) -> None:
        source = block.source
        self.replace(source)
        self.reindent(source.last_line + 1, block.end_line, block.body[0].source.indent, source.indent)

    def first_comment_line(self, statement: Statement) -> int:
        """Return the line at which the comments directly above a statement begin, or else its own line."""
        line, in_strings = statement.line, lines_inside_strings(self._text)
        while self._lines[line - 1].lstrip().startswith("#") and line - 1 not in in_strings:
            line -= 1
        return line

    def split_shared_lines(self, chart: Chart, sources: Iterable[LogicalLine]) -> None:
        """Give each statement on these lines a line of its own."""
        codes: dict[int, list[str]] = {source.line: [] for source in sources}
        by_line: dict[int, LogicalLine] = {}
        for each in (chart.header, *chart.blocks, *chart.columns):
            if each.line in codes:
                is_inline_body = each.parent and each.parent.line == each.line
                codes[each.line].append((self.indent_step if is_inline_body else "") + each.code)
                by_line[each.line] = each.source
        for line, source in by_line.items():
            self.replace(source, *codes[line])

    def _current(self, line: int) -> list[str]:
        return self._changed.get(line, [self._lines[line]])
