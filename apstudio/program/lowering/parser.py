"""Parses a program's text into a syntax tree of bounded size and depth."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.parsing import parse_python
from apstudio.model.scopes import MAX_CHARACTERS
from apstudio.model.source_lines import LogicalLine, logical_lines

MAX_SYNTAX_DEPTH = 100
_PIECE_LINES = 100
_CONTINUATION = re.compile(r"(elif|else)\b")


def parse(text: str) -> ast.Module:
    if len(text) > MAX_CHARACTERS:
        message = _("The program is too long: the limit is {most:,} characters. Keep data in a table.")
        raise ProgramError(message.format(most=MAX_CHARACTERS), 1)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ProgramError(_("This line holds an invisible null character. Type it anew."), line)
    try:
        tree = _parse_module(text)
    except SyntaxError as error:
        raise ProgramError(_("Syntax error: {reason}.").format(reason=error.msg), error.lineno or 1) from None
    except ValueError as error:
        raise ProgramError(_("Syntax error: {reason}.").format(reason=error), 1) from None
    except (RecursionError, MemoryError):
        raise _too_deep_error(1) from None
    # A short text, such as one line of a chart, cannot nest deeply.
    if len(text) > MAX_SYNTAX_DEPTH // 2:
        _check_depth(tree)
    return tree


def _parse_module(text: str) -> ast.Module:
    """Parse a long text in pieces, because `ast.parse` holds the GIL, which stalls the window."""
    if text.count("\n") > 2 * _PIECE_LINES and "\r" not in text and "\f" not in text:
        lines = list(logical_lines(text))
        # After an error the whole text is parsed, so that the message is Python's own.
        with suppress(SyntaxError):
            if lines and not lines[0].indent:
                return ast.Module(_parse_suite(text, lines, len(text)), [])
    return parse_python(text)


def _parse_suite(text: str, lines: list[LogicalLine], end: int) -> list[ast.stmt]:
    """Parse a suite of statements in small chunks. Its logical `lines` end at offset `end` in `text`."""
    indent, offsets = lines[0].indent, [*(line.offset for line in lines), end]
    clauses = [index for index, line in enumerate(lines) if line.indent == indent]
    starts = [index for index in clauses if not _CONTINUATION.match(lines[index].code)]
    statements: list[ast.stmt] = []
    first = 0

    def parse_at(index: int, source: str) -> list[ast.stmt]:
        # Blank lines keep the line numbers, and a header above makes the indent valid.
        above = "\n" * (lines[index].line - 1)
        body = parse_python(f"{above[1:]}if 1:\n{source}" if indent else above + source).body
        return body[0].body if indent and isinstance(body[0], ast.If) else body

    for start, stop in pairwise([0, *filter(None, starts), len(lines)]):
        inner = lines[start + 1 : stop]
        if len(inner) > _PIECE_LINES and all(
            line.indent.startswith((indent + " ", indent + "\t")) for line in inner
        ):
            if first < start:
                statements += parse_at(first, text[offsets[first] : offsets[start]])
            block: Any = parse_at(start, f"{indent}{lines[start].code} pass")[0]
            block.body = _parse_suite(text, inner, offsets[stop])
            block.end_lineno, block.end_col_offset = block.body[-1].end_lineno, block.body[-1].end_col_offset
            statements.append(block)
            first = stop
        elif stop - first > _PIECE_LINES or stop == len(lines):
            statements += parse_at(first, text[offsets[first] : offsets[stop]])
            first = stop
    return statements


def _check_depth(tree: ast.Module) -> None:
    pending: list[tuple[ast.AST, int, int]] = [(tree, 0, 1)]
    while pending:
        node, depth, line = pending.pop()
        line = getattr(node, "lineno", line)
        if depth > MAX_SYNTAX_DEPTH:
            raise _too_deep_error(line)
        if not isinstance(node, ast.Name | ast.Constant):
            # A chain of `elif` is compiled by a loop, so it does not count towards the depth.
            beside = elif_branch(node) if isinstance(node, ast.If) else None
            pending += [(part, depth + (part is not beside), line) for part in ast.iter_child_nodes(node)]


def bound_names(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Yield the name of each of these syntax tree nodes that is an assigned variable or a parameter."""
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                yield name


def elif_branch(node: ast.If) -> ast.If | None:
    return node.orelse[0] if len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If) else None


def _too_deep_error(line: int) -> ProgramError:
    message = _("The program is nested more than {most} deep. Split it into shorter lines and procedures.")
    return ProgramError(message.format(most=MAX_SYNTAX_DEPTH), line)
