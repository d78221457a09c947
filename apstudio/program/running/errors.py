"""Convert exceptions raised by a running program into a `ProgramError` with its line number."""

from apstudio.errors import Error, ProgramError
from apstudio.i18n import _
from apstudio.program.library.limits import too_deep_error

PROGRAM_EXCEPTIONS = (Error, ArithmeticError, LookupError, TypeError, ValueError, RecursionError, MemoryError)
"""The exceptions that a user's program can cause. Any other is a bug in apstudio and propagates."""

_MAX_REASON_LENGTH = 300


def to_program_error(error: Exception, line: int | None) -> ProgramError:
    if isinstance(error, ProgramError):
        return type(error)(error.message, error.line or line)
    return ProgramError(_message(error), line)


def top_level_clock_error() -> ProgramError:
    return ProgramError(_("The top level takes no clock. Move this line into a procedure, such as main."))


def _message(error: Exception) -> str:
    reason = str(error)[:_MAX_REASON_LENGTH].replace("NodeName", "node").replace("'NoneType'", "None")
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
            return too_deep_error().message
        case TypeError() if "unhashable type" in reason:
            return _("A list, dict or set cannot be a key or a member of a set. Use a tuple.")
        case TypeError():
            return _("A value of the wrong kind: {reason}.").format(reason=reason)
        case LookupError():
            return _("Something asked for is not there: {reason}.").format(reason=reason)
    return _("A value that does not fit: {reason}.").format(reason=reason)
