"""The built-in functions `idle` and `settle`, which let several clocks (time steps) pass."""

from dataclasses import dataclass, field

from apstudio.i18n import N_
from apstudio.model.actions import validate_integer, validate_node_id
from apstudio.model.builtins import builtin
from apstudio.program.builtins.queries import Host

MAX_SETTLING_CLOCKS = 1_000_000


@dataclass(slots=True)
class Idling:
    clocks: int
    """The number of clocks still to run, which may all run at once. It is 0 when `idle` has finished."""
    watched: None = None
    result: None = None
    result_name: str = ""

    def advance(self, host: Host, clocks: int) -> None:
        self.clocks -= clocks


@dataclass(slots=True)
class Settling:
    clocks: int
    watched: str
    clocks_left: int
    result: str | None = None
    result_name: str = ""
    last: int | None = None
    seen: set[int] = field(default_factory=set)

    def advance(self, host: Host, clocks: int) -> None:
        for state in host.engine.fingerprints(self.watched, clocks):
            if state in self.seen:
                self.result, self.clocks = "stable" if state == self.last else "cycle", 0
                return
            self.seen.add(state)
            self.last = state
        self.clocks_left -= clocks
        # The kernel detects a repeated state only within one call, so later calls take one clock each.
        self.result, self.clocks = (None, 1) if self.clocks_left else ("limit", 0)


@builtin("clocks", N_("Take clocks with no action."))
def idle(clocks: int = 1) -> Idling:
    return Idling(validate_integer("clocks", clocks, 0))


@builtin("clocks", N_("Take clocks until the node repeats a state. Gives “stable”, “cycle” or “limit”."))
def settle(node: str, limit: int = 50) -> Settling:
    limit = validate_integer("limit", limit, 1, MAX_SETTLING_CLOCKS)
    return Settling(limit, validate_node_id(node), limit)
