"""Limits on the size and the work of enumerating all combinations of a net's inputs."""

from collections.abc import Sized

from apstudio.errors import Error
from apstudio.i18n import _

MAX_LETTERS = 16
MAX_LETTERS_OF_CYCLES = 12
MAX_CELLS = 2**20
MAX_STEPS = 500_000_000
MAX_TIME = 1_000
MAX_NEURONS_TOGETHER = 100


class TooLargeError(Error):
    """Raised when a diagram would exceed a limit on its size or on the work to compute it."""


def count_words(letters: Sized, most: int = MAX_LETTERS) -> int:
    if len(letters) > most:
        message = _("The words have {count} letters, and at most {most} can be enumerated. Use fewer inputs.")
        raise TooLargeError(message.format(count=len(letters), most=most))
    return 1 << len(letters)


def check_cells(cells: int, remedy: str) -> None:
    if cells > MAX_CELLS:
        message = _("The diagrams would have {count:,} cells, and the limit is {most:,}.")
        raise TooLargeError(f"{message.format(count=cells, most=MAX_CELLS)} {remedy}")


def check_steps(steps: int, remedy: str) -> None:
    if steps > MAX_STEPS:
        count = f"{steps:,}" if steps < 10**15 else f"10^{int((steps.bit_length() - 1) * 0.30102)}"
        message = _("This would take {count} steps or more, and the limit is {most:,}.")
        raise TooLargeError(f"{message.format(count=count, most=MAX_STEPS)} {remedy}")
