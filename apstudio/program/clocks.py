"""The words that take several clocks."""

from dataclasses import dataclass, field

from apstudio.errors import ActionError
from apstudio.i18n import N_, _
from apstudio.model.words import word
from apstudio.program.host import Host

MOST_IDLE_CLOCKS = 10**15
MOST_SETTLING_CLOCKS = 1_000_000


@dataclass(slots=True)
class Idling:
    clocks: int
    """How many may be taken at once; 0 when it is over."""
    result: None = None
    result_name: str = ""

    def begin(self, host: Host) -> None:
        pass

    def took(self, host: Host, clocks: int) -> None:
        self.clocks -= clocks


@dataclass(slots=True)
class Settling:
    node: str
    clocks_left: int
    clocks: int = 1
    result: str | None = None
    result_name: str = ""
    last: bytes | None = None
    earlier: set[int] = field(default_factory=set)
    """Hashes of the states before the last."""

    def begin(self, host: Host) -> None:
        # An unknown node is refused before any clock is taken.
        host.engine.fingerprint(self.node)

    def took(self, host: Host, clocks: int) -> None:
        state = host.engine.fingerprint(self.node)
        self.clocks_left -= clocks
        if state == self.last:
            self.result = "stable"
        elif self.earlier and hash(state) in self.earlier:
            self.result = "cycle"
        elif not self.clocks_left:
            self.result = "limit"
        else:
            if self.last is not None:
                self.earlier.add(hash(self.last))
            self.last = state
            return
        self.clocks = 0


@word("clocks", N_("Take clocks with no action."))
def idle(clocks: int = 1) -> Idling:
    return Idling(_whole("clocks", clocks, 0, MOST_IDLE_CLOCKS))


@word("clocks", N_("Take clocks until the node repeats a state. Gives “stable”, “cycle” or “limit”."))
def settle(node: str, limit: int = 50) -> Settling:
    if not isinstance(node, str):
        raise ActionError(_("A node is given by its ID, not by a {kind}.").format(kind=type(node).__name__))
    return Settling(node, _whole("limit", limit, 1, MOST_SETTLING_CLOCKS))


def _whole(name: str, value: object, lowest: int, highest: int) -> int:
    if not isinstance(value, int) or not lowest <= value <= highest:
        message = _("“{name}” must be a whole number from {lowest} to {highest:,}, not {value}.")
        raise ActionError(message.format(name=name, lowest=lowest, highest=highest, value=f"{value!r:.60}"))
    return int(value)
