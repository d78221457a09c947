"""Reads one procedure of a program into a timing chart, with a column for each simple statement."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias

from apstudio.model.project import Project
from apstudio.model.source_lines import (
    LogicalLine,
    global_variables,
    procedure_headers,
    procedure_lines,
    split_outside_brackets,
)
from apstudio.program.chart.actions import EMPTY_CLOCK, ActionCall, ControlSignal, parse_statement
from apstudio.program.chart.signals import canonical_signal

StatementKind: TypeAlias = Literal["clock", "wait", "call", "other", "def", "with", "loop", "branch"]

_BLOCK_KINDS: dict[str, StatementKind] = {
    "def": "def",
    "with": "with",
    "for": "loop",
    "while": "loop",
    "if": "branch",
    "elif": "branch",
    "else": "branch",
}
_KEYWORD = re.compile(r"\w*")


@dataclass(eq=False, slots=True)
class Statement:
    """A statement in a timing chart: one column, or a block that spans the columns `first` to `last`.

    A column's `kind` is "clock" for a line of actions, "wait" for `settle` or `idle(n)`, "call" for a call of
    a procedure, and otherwise "other". A block's is "def", "with", "loop" or "branch".
    """

    kind: StatementKind
    code: str
    source: LogicalLine
    """The source line of the statement. Statements can share a line, as in `if done: break`."""
    parent: "Statement | None"
    first: int
    last: int
    actions: tuple[ActionCall, ...] = ()
    callee: str | None = None
    """The first procedure of the program that the statement calls."""
    assigned: tuple[str, ...] = ()
    body: "list[Statement]" = field(default_factory=list)

    @property
    def line(self) -> int:
        return self.source.line

    @property
    def end_line(self) -> int:
        """The last line of the statement, with its body."""
        return self.body[-1].end_line if self.body else self.source.last_line

    @property
    def keyword(self) -> str:
        return _first_word(self.code)

    @property
    def continues_block(self) -> bool:
        return self.keyword in ("elif", "else")

    @property
    def takes_clocks(self) -> bool:
        return self.kind in ("clock", "wait", "call")

    def ancestors(self) -> "Iterator[Statement]":
        """Yield the compound statements that contain this one, the innermost first and the `def` last."""
        block = self.parent
        while block:
            yield block
            block = block.parent

    def action(self, signal: ControlSignal) -> ActionCall | None:
        return next((action for action in self.actions if action.signal == signal), None)

    def raised_by(self, signal: ControlSignal) -> "Statement | None":
        """Return the statement that turns `signal` on here: this one, an enclosing `with` block, or None."""
        return next((each for each in (self, *self.ancestors()) if each.action(signal)), None)


class Span(NamedTuple):
    """A range of a timing chart's columns, from `first` to `last` inclusive.

    If the range stands for a block, such as a loop, `block` is its index in `Chart.blocks`.
    """

    first: int
    last: int
    block: int | None = None

    @property
    def columns(self) -> range:
        return range(self.first, self.last + 1)


class Chart:
    """A procedure parsed into a timing chart's columns and blocks. It stays empty until `read` fills it."""

    def __init__(self, project: Project, name: str, text: str | None = None) -> None:
        self.project, self.name = project, name
        self.text = project.program if text is None else text
        self.columns: list[Statement] = []
        self.blocks: list[Statement] = []
        self.signals: dict[ControlSignal, None] = {}
        """The signals that the procedure turns on anywhere, as an ordered set."""
        self.error_line: int | None = None
        """The first line with a syntax error. A chart with one can be shown, but not edited."""
        self._procedures = procedure_headers(self.text)
        self._canonical = cache(partial(canonical_signal, project))
        source = self._procedures[name]
        self.header = Statement("def", source.code, source, None, 0, -1)
        self.body_start = source
        """The line after which the procedure's statements begin: its docstring, or else its `def` line."""
        self.body_indent = ""
        self._steps = self._read_lines()

    def read(self, lines: int | None = None) -> bool:
        """Parse this many more lines, or all the rest, and return whether the chart is complete."""
        count = sum(1 for _line in islice(self._steps, lines))
        return lines is None or count < lines

    def with_text(self, text: str) -> "Chart":
        """Return the fully parsed chart of the same procedure in `text`, an edited version of the program."""
        return read_chart(self.project, self.name, text)

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.header.assigned

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The names of the procedure's parameters and local variables, and of the program's globals."""
        local = (name for each in (self.header, *self.blocks, *self.columns) for name in each.assigned)
        return tuple(dict.fromkeys([*local, *global_variables(self.text)]))

    def column_at_line(self, line: int) -> int:
        """Return the index of the first column whose statement is on program line `line` or a later one."""
        return bisect_left(self.columns, line, key=lambda column: column.line)

    def span_of(self, statement: Statement) -> Span:
        block = self.blocks.index(statement) if statement.body else None
        return Span(statement.first, statement.last, block)

    def statement_of(self, span: Span) -> Statement:
        return self.columns[span.first] if span.block is None else self.blocks[span.block]

    def _read_lines(self) -> Iterator[None]:
        lines = procedure_lines(self.text, self.name)
        header, *inline = _split_line(next(lines))
        self.header = self._create_statement(header, self.header.source, None)
        for code in inline:
            self._add(code, self.header.source, self.header)
        open_blocks = [self.header]
        for source in lines:
            self.body_indent = self.body_indent or source.indent
            while len(source.indent) <= len(open_blocks[-1].source.indent):
                self._close(open_blocks.pop())
            parent = open_blocks[-1]
            if parent.body and parent.body[0].source.indent != source.indent:
                self._note_error(source)
            first, *others = _split_line(source)
            if not self.columns and parent is self.header and set(source.masked) == {'"'}:
                self.body_start = source
            elif (statement := self._add(first, source, parent)).code.endswith(":"):
                open_blocks.append(statement)
            for code in others:
                self._add(code, source, open_blocks[-1])
            yield
        for block in reversed(open_blocks):
            self._close(block)

    def _add(self, code: str, source: LogicalLine, parent: Statement) -> Statement:
        statement = self._create_statement(code, source, parent)
        parent.body.append(statement)
        (self.blocks if code.endswith(":") else self.columns).append(statement)
        return statement

    def _create_statement(self, code: str, source: LogicalLine, parent: Statement | None) -> Statement:
        index, is_block = len(self.columns), code.endswith(":")
        kind = _BLOCK_KINDS.get(_first_word(code), "branch") if is_block else "other"
        statement = Statement(kind, code, source, parent, index, index)
        if (syntax := parse_statement(code)) is None:
            self._note_error(source)
            return statement
        statement.assigned = syntax.assigned
        statement.callee = next((name for name in syntax.called if name in self._procedures), None)
        # A procedure hides the action of the same name.
        if not (statement.callee and any(each.signal.verb in self._procedures for each in syntax.actions)):
            statement.actions = tuple(map(self._with_canonical_signal, syntax.actions))
        if is_block:
            return statement
        if statement.actions or (code == EMPTY_CLOCK and not statement.callee):
            statement.kind = "clock"
        elif statement.callee:
            statement.kind = "call"
        elif "settle" in syntax.called or "idle" in syntax.called:
            statement.kind = "wait"
        return statement

    def _with_canonical_signal(self, action: ActionCall) -> ActionCall:
        signal = self._canonical(action.signal)
        self.signals[signal] = None
        return action if signal == action.signal else action._replace(signal=signal)

    def _close(self, block: Statement) -> None:
        if not block.body and block is not self.header:
            # Show a header that has no body yet as a column, since it has nothing to span.
            self._note_error(block.source)
            self.blocks.remove(block)
            self.columns.append(block)
            block.kind = "other"
        block.last = len(self.columns) - 1

    def _note_error(self, source: LogicalLine) -> None:
        self.error_line = self.error_line or source.line


def read_chart(project: Project, name: str, text: str | None = None) -> Chart:
    """Return the complete chart of a procedure of the project's program, or of `text` if that is given."""
    chart = Chart(project, name, text)
    chart.read()
    return chart


def _first_word(code: str) -> str:
    return found[0] if (found := _KEYWORD.match(code)) else ""


def _split_line(source: LogicalLine) -> list[str]:
    """Split a line of code into its header (such as `if x:`), if any, and its `;`-separated statements."""
    code, masked, parts = source.code, source.masked, []
    if ":" in masked[:-1] and _first_word(code) in _BLOCK_KINDS:
        end = split_outside_brackets(masked, ":(?!=)")[0].stop + 1
        parts, code, masked = [code[:end]], code[end:], masked[end:]
    elif ";" not in masked:
        return [code]
    parts += [code[part].strip(" \t\r\n\\") for part in split_outside_brackets(masked, ";")]
    return list(filter(None, parts)) or [source.code]
