"""Parse a program's text into a syntax tree of bounded size and depth."""

import ast
import threading
import warnings

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.scopes import MAX_CHARACTERS

MAX_SYNTAX_DEPTH = 100

# Python's warnings about escapes such as "\d" would be printed at each keystroke, so they are filtered.
_FILE_NAME = "<apstudio program>"
warnings.filterwarnings("ignore", module=_FILE_NAME)
# In some releases of Python 3.11, two threads that parse at once can raise SystemError.
_PARSE_LOCK = threading.Lock()


def parse(text: str) -> ast.Module:
    if len(text) > MAX_CHARACTERS:
        message = _("The program is too long: the limit is {most:,} characters. Keep data in a table.")
        raise ProgramError(message.format(most=MAX_CHARACTERS), 1)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ProgramError(_("This line holds an invisible null character. Type it anew."), line)
    try:
        with _PARSE_LOCK:
            tree = ast.parse(text, _FILE_NAME)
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


def elif_branch(node: ast.If) -> ast.If | None:
    return node.orelse[0] if len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If) else None


def _too_deep_error(line: int) -> ProgramError:
    message = _("The program is nested more than {most} deep. Split it into shorter lines and procedures.")
    return ProgramError(message.format(most=MAX_SYNTAX_DEPTH), line)
