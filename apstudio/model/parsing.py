"""Parses a program's text with `ast`, safely on any thread and without printing Python's warnings."""

import ast
import re
import threading
import warnings

# Python's warnings about escapes such as "\d" would be printed at each keystroke, so they are filtered.
_FILE_NAME = "<apstudio program>"
warnings.filterwarnings("ignore", module=_FILE_NAME)
# In some releases of Python 3.11, two threads that parse at once can raise SystemError.
_PARSE_LOCK = threading.Lock()
_CONTINUATION = re.compile(r"^el(?=if\b)|^else\s*:\s*")


def parse_python(text: str) -> ast.Module:
    with _PARSE_LOCK:
        return ast.parse(text, _FILE_NAME)


def try_parse(text: str) -> ast.Module | None:
    """Return the syntax tree of the text, or None if Python cannot parse it."""
    try:
        return parse_python(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def standalone_line(code: str) -> str:
    """Return a logical line in a form that parses alone: a header gets a body, and `elif` becomes `if`."""
    return _CONTINUATION.sub("", code + " pass" * code.endswith(":"))
