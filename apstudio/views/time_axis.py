"""The stretch of clocks that all the plots show."""

from PySide6.QtCore import QObject, Signal

from apstudio.simulation.snapshot import Snapshot

SPANS = (10, 20, 30, 50, 80, 120, 200, 300, 500, 800, 1200, 2000)
LONGEST_AUTOMATIC = 200


class TimeAxis(QObject):
    """Shows `span` clocks from `first`. Clock `c` takes up the stretch from `c` to `c + 1`."""

    steered = Signal()
    """The user zoomed, scrolled or went back to following."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.chosen_span: int | None = None
        """With None the span grows with the run."""
        self.pixels = SPANS[-1]
        self._held_first: int | None = None
        self._snapshot = Snapshot()

    @property
    def present(self) -> int:
        return self._snapshot.clock

    @property
    def following(self) -> bool:
        return self._held_first is None

    @property
    def clocks_wanted(self) -> int:
        """Never more than the pixels, or a clock could fall between two."""
        return max(1, min(self.chosen_span or LONGEST_AUTOMATIC, self.pixels))

    @property
    def first_wanted(self) -> int | None:
        return None if self._held_first is None else max(self._held_first, self._snapshot.earliest)

    @property
    def span(self) -> int:
        if self.chosen_span:
            return self.clocks_wanted
        recorded = self._snapshot.latest - self._snapshot.earliest + 1
        return min(next((span for span in SPANS if span >= recorded), recorded), self.clocks_wanted)

    @property
    def first(self) -> int:
        if self.first_wanted is not None:
            return self.first_wanted
        return max(self._snapshot.trace.first_clock, self.present - self.span + 1)

    def follow_run(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        if self._held_first is not None and self._held_first > snapshot.latest:
            self._held_first = None

    def set_following(self, following: bool) -> None:
        self._held_first = None if following else self.first
        self.steered.emit()

    def choose_span(self, span: int | None) -> None:
        self.chosen_span = span
        self.steered.emit()

    def scroll_to(self, first: int) -> None:
        """Scrolling to the end of the run follows it again."""
        last_first = max(self._snapshot.earliest, self._snapshot.latest - self.span + 1)
        first = max(self._snapshot.earliest, min(first, last_first))
        self._held_first = None if first == last_first and self.present >= first else first
        self.steered.emit()

    def zoom(self, closer: bool, share: float) -> None:
        """Take the next span, keeping in place the clock that lies at this share of the width."""
        anchor = self.first + share * self.span
        shorter = [span for span in SPANS if span < self.span]
        longer = [span for span in SPANS if self.span < span <= self.pixels]
        if choices := shorter[::-1] if closer else longer:
            self.chosen_span = choices[0]
            self.scroll_to(round(anchor - share * self.span))
