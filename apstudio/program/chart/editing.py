"""Edits of a timing chart. Each rewrites only the program lines that it must, or raises `ProgramError`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, takewhile
from typing import NamedTuple

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.source_lines import LogicalLine, comments, lines_inside_strings, logical_lines, mask
from apstudio.program.chart.actions import (
    EMPTY_CLOCK,
    Arguments,
    ControlSignal,
    format_action,
    parse_statement,
)
from apstudio.program.chart.reading import Chart, Span, Statement

INDENT = "    "


class LineRewriter:
    """Collects edits to a program's lines. Line numbers always refer to the text before any edit."""

    def __init__(self, chart: Chart) -> None:
        self._text = chart.text
        self._original = ["", *chart.text.split("\n")]
        self._lines = [[line] for line in self._original]
        """For each line number, the lines that will stand in its place."""
        self.indent_step = chart.body_indent or INDENT

    def text(self) -> str:
        return "\n".join(chain.from_iterable(self._lines[1:]))

    def insert_before(self, line: int, new: Sequence[str]) -> None:
        self._lines[line][:0] = new

    def insert_after(self, line: int, new: Sequence[str]) -> None:
        self._lines[line] += new

    def replace(self, source: LogicalLine, *codes: str) -> None:
        """Replace the line `source` by one line for each of `codes`, keeping its indent and its comments."""
        old = "\n".join(self._original[source.line : source.last_line + 1])
        new = [source.indent + code for code in codes]
        if new:
            new[0] += old[len(source.indent) + len(source.code) :]
        lost = Counter(comments(old)) - Counter(comments("\n".join(new)))
        self.cut(source.line, source.last_line)
        self._lines[source.line] = [*(source.indent + comment for comment in lost.elements()), *new]

    def replace_actions(self, statement: Statement, calls: Sequence[str]) -> None:
        """Replace the actions on a line or in a `with` header by `calls`. An emptied header is removed."""
        if statement.kind != "with":
            self.replace(statement.source, ", ".join(calls) or EMPTY_CLOCK)
        elif calls:
            self.replace(statement.source, f"with {', '.join(calls)}:")
        else:
            self.unwrap(statement)

    def cut(self, first: int, last: int) -> None:
        self._lines[first : last + 1] = [[] for _number in range(first, last + 1)]

    def reindented(self, first: int, last: int, old: str, new: str) -> list[str]:
        """Return these lines with the indent `old` changed to `new`. The text of strings stays as it is."""
        in_strings = lines_inside_strings(self._text)
        lines = []
        for number in range(first, last + 1):
            for line in self._lines[number]:
                moves = line.strip() and line.startswith(old) and number not in in_strings
                lines.append(new + line.removeprefix(old) if moves else line)
        return lines

    def reindent(self, first: int, last: int, old: str, new: str) -> None:
        for number in range(first, last + 1):
            self._lines[number] = self.reindented(number, number, old, new)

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
        while self._original[line - 1].lstrip().startswith("#") and line - 1 not in in_strings:
            line -= 1
        return line


class Position(NamedTuple):
    """An insertion point in a timing chart: before or after the columns `span`, at their depth of nesting.

    Where a position is optional, None stands for the procedure's end.
    """

    span: Span
    after: bool = False


def with_separate_lines(chart: Chart, statements: Iterable[Statement]) -> Chart:
    """Return a chart in which each of these statements has its own line, by splitting lines like `a(); b()`.

    Raise `ProgramError` if the procedure has a syntax error.
    """
    if chart.error_line:
        message = _("Line {line} has a syntax error. Correct it first.").format(line=chart.error_line)
        raise ProgramError(message, chart.error_line)
    shared: dict[LogicalLine, list[str]] = {
        each.source: [] for each in statements if each.code != each.source.code
    }
    if not shared:
        return chart
    rewriter = LineRewriter(chart)
    for each in (chart.header, *chart.blocks, *chart.columns):
        if each.source in shared:
            is_inline_body = each.parent and each.parent.line == each.line
            shared[each.source].append((rewriter.indent_step if is_inline_body else "") + each.code)
    for source, codes in shared.items():
        rewriter.replace(source, *codes)
    return chart.with_text(rewriter.text())


def raise_signal(chart: Chart, span: Span, signal: ControlSignal, arguments: Arguments = ()) -> str:
    """Return the program with `signal` on in each timing chart column in `span` that takes clocks.

    A `settle`, an `idle(n)` or a procedure call is wrapped in a `with` statement for that.
    """
    columns = (chart.columns[index] for index in span.columns)
    lacking = [each for each in columns if each.takes_clocks and not each.raised_by(signal)]
    chart = with_separate_lines(chart, lacking)
    rewriter, call = LineRewriter(chart), format_action(signal, arguments)
    for column in (chart.columns[each.first] for each in lacking):
        holder = column if column.kind == "clock" else _outermost_wrapper(column)
        if holder.kind in ("clock", "with"):
            rewriter.replace_actions(holder, [*(action.code for action in holder.actions), call])
        else:
            rewriter.wrap([column], f"with {call}:")
    return rewriter.text()


def lower_signal(chart: Chart, span: Span, signal: ControlSignal) -> str:
    """Return the program's text with a signal turned off in the timing chart's columns in `span`.

    If a `with` statement turns the signal on, it is turned off in all the columns of that statement.
    """

    def raising(chart: Chart) -> list[Statement]:
        around = (block for block in chart.blocks if block.first <= span.last and span.first <= block.last)
        inner_first = (*chart.columns[span.first : span.last + 1], *reversed(list(around)))
        return [each for each in inner_first if each.action(signal)]

    chart = with_separate_lines(chart, raising(chart))
    rewriter = LineRewriter(chart)
    for statement in raising(chart):
        kept = [each.code for each in statement.actions if each.signal != signal]
        rewriter.replace_actions(statement, kept)
    return rewriter.text()


def keep_signal_on(chart: Chart, span: Span, signal: ControlSignal, arguments: Arguments = ()) -> str:
    """Return the program with one `with` block that keeps a signal on for the chart columns in `span`.

    The block is widened to replace any `with` block for that signal which overlaps those columns.
    """
    holders = filter(None, (chart.columns[index].raised_by(signal) for index in span.columns))
    covered = [span, *map(chart.span_of, holders)]
    span = Span(min(each.first for each in covered), max(each.last for each in covered))
    lowered = chart.with_text(lower_signal(chart, span, signal))
    return wrap(lowered, span, f"with {format_action(signal, arguments)}:")


def set_arguments(chart: Chart, column: int, signal: ControlSignal, arguments: Arguments) -> str:
    """Return the program with a signal's action in one column set to these arguments, or added with them."""
    if not (holder := chart.columns[column].raised_by(signal)):
        return raise_signal(chart, Span(column, column), signal, arguments)
    span = chart.span_of(holder)
    chart = with_separate_lines(chart, [holder])
    holder, rewriter = chart.statement_of(span), LineRewriter(chart)
    old, call = holder.action(signal), format_action(signal, arguments)
    if old and old.arguments != arguments:
        rewriter.replace_actions(holder, [call if each is old else each.code for each in holder.actions])
    return rewriter.text()


def insert(chart: Chart, position: Position | None, code: str) -> str:
    """Return the program with a simple statement inserted at `position`, as a new column of the chart."""
    _check_code(code, is_header=False)
    chart = with_separate_lines(chart, _statements_beside(chart, position) or [chart.header])
    rewriter = LineRewriter(chart)
    _insert_lines(chart, position, rewriter, [_indent_at(chart, position, rewriter) + code])
    return rewriter.text()


def insertion_index(chart: Chart, position: Position | None) -> int:
    """Return the index of the timing chart column that a statement inserted at `position` would get."""
    if not (position := position or _end_position(chart)):
        return 0
    beside = _statements_beside(chart, position)
    return beside[-1].last + 1 if position.after and not _is_placeholder(beside[0]) else beside[0].first


def delete(chart: Chart, span: Span) -> str:
    """Return the program without the statements of the timing chart's columns in `span`.

    A compound statement, such as a loop, is deleted too if it holds only those. Comments are kept.
    """
    chart = with_separate_lines(chart, _statements_within(chart, span))
    rewriter, statements = LineRewriter(chart), _statements_within(chart, span)
    for source in {each.source for statement in statements for each in _walk(statement)}:
        rewriter.replace(source)
    _fill_emptied_blocks(rewriter, statements)
    return rewriter.text()


def move(chart: Chart, span: Span, position: Position | None) -> str:
    """Return the program with the statements in the timing chart columns `span` moved to `position`.

    None means the procedure's end. Comments move too, as does a loop or other block wholly in `span`.
    """
    position = position or _end_position(chart)
    if position is None or all(index in span.columns for index in position.span.columns):
        return chart.text
    chart = with_separate_lines(chart, [*_siblings(chart, span), *_statements_beside(chart, position)])
    rewriter, statements = LineRewriter(chart), _siblings(chart, span)
    first, last = rewriter.first_comment_line(statements[0]), statements[-1].end_line
    indent = _indent_at(chart, position, rewriter)
    lines = rewriter.reindented(first, last, statements[0].source.indent, indent)
    rewriter.cut(first, last)
    _fill_emptied_blocks(rewriter, statements)
    _insert_lines(chart, position, rewriter, lines)
    return rewriter.text()


def wrap(chart: Chart, span: Span, header: str) -> str:
    """Return the program text with the chart columns `span` indented under `header`, such as a `for` line."""
    _check_code(header, is_header=True)
    chart = with_separate_lines(chart, _siblings(chart, span))
    rewriter = LineRewriter(chart)
    rewriter.wrap(_siblings(chart, span), header)
    return rewriter.text()


def unwrap(chart: Chart, span: Span) -> str:
    """Return the program without the header of a block, such as a loop, but with the statements inside it."""
    if len(_clauses(chart.statement_of(span))) > 1:
        raise ProgramError(_("This block has several branches. Change it in the program's text."))
    chart = with_separate_lines(chart, [chart.statement_of(span)])
    rewriter = LineRewriter(chart)
    rewriter.unwrap(chart.statement_of(span))
    return rewriter.text()


def replace_code(chart: Chart, span: Span | None, code: str) -> str:
    """Return the program with `code` in place of the chart's statement at `span`.

    Of a compound statement only the header is replaced. If `span` is None, the `def` line is replaced.
    """

    def statement(chart: Chart) -> Statement:
        return chart.statement_of(span) if span else chart.header

    old = statement(chart)
    _check_code(code, is_header=not span or span.block is not None)
    if (old.kind == "def") != code.startswith("def "):
        raise ProgramError(_("Only the first line of a procedure begins with “def”."))
    if old.code != old.source.code:
        chart = with_separate_lines(chart, [old])
    rewriter = LineRewriter(chart)
    rewriter.replace(statement(chart).source, code)
    return rewriter.text()


def joined_lines(code: str) -> str:
    """Return a statement that continues over several lines on one line, without its comments."""
    parts, start = [], 0
    for gap in re.finditer(r"[ \t]*(?:#*\\?\r?\n\s*)+", mask(code)):
        parts.append(code[start : gap.start()])
        start = gap.end()
    return " ".join([*parts, code[start:]])


def _check_code(code: str, is_header: bool) -> None:
    is_one_line = [each.code for each in logical_lines(code)] == [code]
    if not (is_one_line and parse_statement(code) and code.endswith(":") == is_header):
        message = (
            _("{code} is not a valid first line of a block, which ends in a colon.")
            if is_header
            else _("{code} is not a valid statement.")
        )
        raise ProgramError(message.format(code=code))


def _walk(statement: Statement) -> Iterator[Statement]:
    yield statement
    for each in statement.body:
        yield from _walk(each)


def _clauses(statement: Statement) -> list[Statement]:
    """Return all branches of the `if` chain of which `statement` is one, or else just `[statement]`."""
    if not (statement.body and statement.parent):
        return [statement]
    siblings = statement.parent.body
    start = siblings.index(statement)
    while start and siblings[start].continues_block:
        start -= 1
    return [siblings[start], *takewhile(lambda each: each.continues_block, siblings[start + 1 :])]


def _statements_within(chart: Chart, span: Span, block: Statement | None = None) -> list[Statement]:
    """Return the outermost statements in the body of `block` (or the procedure) within the columns `span`."""
    found = []
    for each in (block or chart.header).body:
        if each.first <= span.last and span.first <= each.last:
            clauses = _clauses(each)
            is_whole = span.first <= clauses[0].first and clauses[-1].last <= span.last
            found += [each] if is_whole else _statements_within(chart, span, each)
    return found


def _siblings(chart: Chart, span: Span) -> list[Statement]:
    statements = _statements_within(chart, span)
    if len({each.parent for each in statements}) > 1:
        raise ProgramError(_("These columns cross the edge of a block. Select all of it, or only within it."))
    return statements


def _outermost_wrapper(column: Statement) -> Statement:
    """Return the outermost `with` around a chart column's statement alone, or else the statement itself."""
    while (block := column.parent) and block.kind == "with" and block.actions and len(block.body) == 1:
        column = block
    return column


def _end_position(chart: Chart) -> Position | None:
    """Return the position at the end of the procedure, before any final `return`, or None if it is empty."""
    if not chart.header.body:
        return None
    last = chart.header.body[-1]
    returns = chart.columns[-1].keyword == "return" and _outermost_wrapper(chart.columns[-1]) is last
    return Position(chart.span_of(last), after=not returns)


def _statements_beside(chart: Chart, position: Position | None) -> list[Statement]:
    """Return the statement next to an insertion point or, for an `if`, all of its branches."""
    if not (position := position or _end_position(chart)):
        return []
    span = position.span
    if span.block is not None:
        return _clauses(chart.blocks[span.block])
    return [_outermost_wrapper(chart.columns[span.last if position.after else span.first])]


def _indent_at(chart: Chart, position: Position | None, rewriter: LineRewriter) -> str:
    beside = _statements_beside(chart, position)
    return beside[0].source.indent if beside else rewriter.indent_step


def _insert_lines(chart: Chart, position: Position | None, rewriter: LineRewriter, lines: list[str]) -> None:
    position = position or _end_position(chart)
    beside = _statements_beside(chart, position)
    if position is None:
        rewriter.insert_after(chart.body_start.last_line, lines)
    elif _is_placeholder(beside[0]):
        rewriter.replace(beside[0].source)
        rewriter.insert_after(beside[0].line, lines)
    elif position.after:
        rewriter.insert_after(beside[-1].end_line, lines)
    else:
        rewriter.insert_before(rewriter.first_comment_line(beside[0]), lines)


def _is_placeholder(statement: Statement) -> bool:
    return statement.code == "pass" and statement.parent is not None and len(statement.parent.body) == 1


def _fill_emptied_blocks(rewriter: LineRewriter, removed: Sequence[Statement]) -> None:
    gone = set(removed)
    for block in {each.parent for each in removed}:
        if block and gone.issuperset(block.body):
            rewriter.insert_after(block.end_line, [block.body[0].source.indent + "pass"])
