"""Turning what goes wrong in a run into an error that names the program's line."""

from apstudio.errors import Error, ProgramError
from apstudio.i18n import _
from apstudio.program.library.limits import too_deep

FAULTS = (Error, ArithmeticError, LookupError, TypeError, ValueError, RecursionError, MemoryError)
"""What a program can cause. Anything else is the product's own fault, and is not dressed up."""

_LONGEST_REASON = 300


def explained(error: Exception, line: int | None) -> ProgramError:
    if isinstance(error, ProgramError):
        return type(error)(error.message, error.line or line)
    return ProgramError(_message(error), line)


def top_level_clock() -> ProgramError:
    return ProgramError(_("The top level takes no clock. Move this line into a procedure, such as main."))


def _message(error: Exception) -> str:
    reason = str(error)[:_LONGEST_REASON].replace("NodeName", "node").replace("'NoneType'", "None")
    match error:
        case Error():
            return str(error)
        case ZeroDivisionError():
            return _("Division by zero.")
        case OverflowError():
            return _("A number is too large for this operation.")
        case MemoryError():
            return _("There is not enough memory for this line.")
        case RecursionError():
            return too_deep().message
        case TypeError() if "unhashable type" in reason:
            return _("A list, dict or set cannot be a key or a member of a set. Use a tuple.")
        case TypeError():
            return _("A value of the wrong kind: {reason}.").format(reason=reason)
        case LookupError():
            return _("Something asked for is not there: {reason}.").format(reason=reason)
    return _("A value that does not fit: {reason}.").format(reason=reason)
