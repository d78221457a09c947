"""The progress of a sweep, and its display on stderr."""

import sys
from contextlib import suppress
from datetime import timedelta
from time import monotonic
from typing import NamedTuple

from apstudio.i18n import _


class Progress(NamedTuple):
    done: int
    failed: int
    total: int
    seconds_left: float | None = None
    note: str = ""

    def __str__(self) -> str:
        parts = [_("Points done: {done:,} of {total:,}.").format(done=self.done, total=self.total)]
        if self.failed:
            parts.append(_("Failed: {count:,}.").format(count=self.failed))
        if self.note:
            parts.append(self.note)
        elif self.seconds_left:
            parts.append(_("About {time} left.").format(time=timedelta(seconds=int(self.seconds_left) + 1)))
        return " ".join(parts)


class ProgressLine:
    """Shows progress on stderr: as one changing line in a terminal, or as occasional lines in a log."""

    def __init__(self) -> None:
        self._in_place = bool(sys.stderr and sys.stderr.isatty())
        self._shown, self._due = "", 0.0

    def show(self, progress: Progress) -> None:
        if monotonic() >= self._due and str(progress) != self._shown:
            self._due = monotonic() + (0.1 if self._in_place else 2)
            self._write(str(progress), "" if self._in_place else "\n")

    def finish(self, progress: Progress) -> None:
        if self._shown and (self._in_place or str(progress) != self._shown):
            self._write(str(progress), "\n")

    def _write(self, text: str, end: str) -> None:
        # A closed terminal is no reason to lose a sweep.
        with suppress(OSError):
            line = "\r" + text.ljust(len(self._shown)) if self._in_place else text
            print(line, end=end, file=sys.stderr, flush=True)
        self._shown = text
