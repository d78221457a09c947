"""The range of clocks that all the activity plots show."""

from bisect import bisect_left

from PySide6.QtCore import QObject, QTimer, Signal

from apstudio.simulation.live.snapshot import Snapshot

SPANS = (10, 20, 30, 50, 80, 120, 200, 300, 500, 800, 1200, 2000)
LONGEST_AUTOMATIC = 200
LONGEST_SEEK_MS = 600


class TimeAxis(QObject):
    """The visible range: `span` clocks starting at `first`. Clock `c` covers `c` to `c + 1` on the axis."""

    has_cursor = True

    range_changed = Signal()
    """Emitted when the user zooms, scrolls or turns following on or off."""
    seek_requested = Signal(int)
    """Emitted with the clock to which the user has dragged the cursor."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.chosen_span: int | None = None
        """The span that the user chose, or None to let it grow with the run."""
        self.pixels = SPANS[-1]
        self._held_first: int | None = None
        self._holds_still = False
        """Whether following the run is suspended until the current clock leaves the visible range."""
        self._dragged_to: int | None = None
        self._seek_timer = QTimer(self, singleShot=True, interval=LONGEST_SEEK_MS)
        """A timeout that runs while a released cursor waits for the snapshot of its clock."""
        self._seek_timer.timeout.connect(self._end_drag)
        self._seek_timer.timeout.connect(self.range_changed)
        self._snapshot = Snapshot()

    @property
    def present(self) -> int:
        """The clock of the time cursor, which during a drag may be ahead of the latest snapshot."""
        return self._snapshot.clock if self._dragged_to is None else self._dragged_to

    @property
    def history(self) -> range:
        return range(self._snapshot.earliest, self._snapshot.latest + 1)

    @property
    def shown(self) -> range:
        first = self.first
        return range(first, first + self.span)

    @property
    def following(self) -> bool:
        return self._held_first is None or self._holds_still

    @property
    def requested_span(self) -> int:
        """The number of clocks to request: never more than the pixels, or some would be invisible."""
        return max(1, min(self.chosen_span or LONGEST_AUTOMATIC, self.pixels))

    @property
    def requested_first(self) -> int | None:
        return None if self._held_first is None else max(self._held_first, self._snapshot.earliest)

    @property
    def span(self) -> int:
        if self.chosen_span:
            return self.requested_span
        recorded = min(self._snapshot.latest + 1 - self._snapshot.earliest, LONGEST_AUTOMATIC)
        return min(SPANS[bisect_left(SPANS, recorded)], max(self.pixels, 1))

    @property
    def first(self) -> int:
        if self.requested_first is not None:
            return self.requested_first
        return max(self._snapshot.trace.first_clock, self.present - self.span + 1)

    def set_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        if self._seek_timer.isActive() and snapshot.clock == self._dragged_to:
            self._end_drag()
        left_view = self._holds_still and self.present not in self.shown
        if left_view or (self._held_first is not None and self._held_first > snapshot.latest):
            self._held_first, self._holds_still = None, False

    def drag_cursor(self, clock: int, centre: bool = False) -> None:
        """Move the time cursor to a clock, and scroll to keep it visible or, with `centre`, in the middle."""
        clock = min(max(clock, self.history[0]), self.history[-1])
        self._seek_timer.stop()
        if clock == self._dragged_to:
            return
        first = min(max(self.first, clock - self.span + 1), clock)
        self._holds_still, self._dragged_to = self.following, clock
        self._held_first = self._within_history(clock - self.span // 2) if centre else first
        self.seek_requested.emit(clock)
        self.range_changed.emit()

    def drop_cursor(self) -> None:
        if self.present == self._snapshot.clock:
            self._end_drag()
        else:
            self._seek_timer.start()

    def reveal(self, clock: int) -> None:
        if clock not in self.shown:
            self.scroll_to(clock - self.span // 2)

    def set_following(self, following: bool) -> None:
        self._held_first, self._holds_still = None if following else self.first, False
        self.range_changed.emit()

    def choose_span(self, span: int | None) -> None:
        self.chosen_span = span
        self.range_changed.emit()

    def scroll_to(self, first: int) -> None:
        """Scroll so that `first` is the first visible clock. Reaching the end resumes following the run."""
        first = self._within_history(first)
        at_end = first == self._within_history(self.history[-1])
        self._held_first, self._holds_still = None if at_end and self.present >= first else first, False
        self.range_changed.emit()

    def zoom(self, closer: bool, share: float) -> None:
        """Zoom in or out by one step, keeping in place the clock at fraction `share` of the width."""
        anchor = self.first + share * self.span
        shorter = [span for span in SPANS if span < self.span]
        longer = [span for span in SPANS if self.span < span <= self.pixels]
        if choices := shorter[::-1] if closer else longer:
            self.chosen_span = choices[0]
            self.scroll_to(round(anchor - share * self.span))

    def _end_drag(self) -> None:
        self._seek_timer.stop()
        self._dragged_to = None

    def _within_history(self, first: int) -> int:
        return max(self.history[0], min(first, self.history[-1] - self.span + 1))


class FixedAxis(TimeAxis):
    """The axis of an exported figure: exactly these clocks, with no cursor."""

    has_cursor = False

    def __init__(self, clocks: range, parent: QObject) -> None:
        super().__init__(parent)
        self._clocks = clocks

    @property
    def first(self) -> int:
        return self._clocks.start

    @property
    def span(self) -> int:
        return len(self._clocks)
