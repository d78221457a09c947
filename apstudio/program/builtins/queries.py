"""The built-in queries, such as `best` and `overlap`, through which a program reads the simulation."""

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from apstudio.errors import ActionError
from apstudio.i18n import N_, _
from apstudio.model.actions import (
    Neurons,
    normalize_name,
    pattern_indices,
    validate_fraction,
    validate_integer,
)
from apstudio.model.builtins import NodeName, builtin
from apstudio.model.project import Project
from apstudio.model.tables import Table
from apstudio.program.builtins.willshaw import expected_spurious_neurons
from apstudio.runtime import rng

if TYPE_CHECKING:
    from apstudio.runtime.engine import Engine

Item = TypeVar("Item")
MIN_RECOGNIZED_OVERLAP = 0.5
MAX_POINTS = 1_000_000


class Host:
    """The running simulation as a program sees it: queries about its state, and the program's output.

    Each query is both a built-in function of the language and a Python method. A query takes no clock.
    """

    def __init__(self, project: Project, engine: "Engine") -> None:
        self.project = project
        self.engine = engine
        self.output: list[str] = []
        self.points: list[tuple[str, float, float]] = []
        self.at_top_level = False
        """True while the program's top level runs, whose random draws must not depend on the clock."""
        self.last_draw: tuple[int, int] = (0, 0)
        """The clock of the last random draw, and how many draws were made in that clock."""
        self._table_readings: dict[tuple[str, object], tuple[Table, list[Any]]] = {}

    def print_line(self, line: str) -> None:
        self.output.append(line)

    @builtin("query", N_("The number of clocks taken."), name="clock")
    def present_clock(self) -> int:
        return self.engine.clock

    @builtin("query", N_("How many of the node's neurons fire."))
    def count(self, node: str) -> int:
        """Return how many of the node's neurons fire."""
        return self.engine.unit(node).count(node)

    @builtin("query", N_("The numbers of the neurons that fire, in order."))
    def active(self, node: str) -> Neurons:
        """Return the sorted numbers of the node's neurons that fire."""
        return self.engine.unit(node).active(node)

    @builtin("query", N_("The regulator's threshold in the last clock; 0 if it had no room to fill."))
    def threshold(self, field: str) -> int:
        """Return the threshold that an associative field's activity regulator chose in the last clock.

        It is 0 if the inputs alone fired an assembly's worth of neurons, unless the threshold is fixed.
        """
        return self.engine.fields.threshold(field)

    @builtin("query", N_("Whether the last clock changed the node's output."))
    def changed(self, node: str) -> bool:
        """Return whether the last clock changed the node's output."""
        return self.engine.unit(node).changed(node)

    @builtin("query", N_("The share of that mask, labelled assembly or other node's output that fires here."))
    def overlap(self, node: str, name_or_node: str) -> float:
        """Return the fraction, 0 to 1, of a pattern's neurons that fire in `node`.

        The pattern is a name's mask, a labelled assembly, or the output of another field.
        """
        unit, other = self.engine.unit(node), name_or_node
        # From Python, names and node IDs are both plain strings, and a known name wins.
        bare = type(other) is NodeName
        if bare or (type(node) is not NodeName and other in self.project and not unit.knows(node, other)):
            return self.engine.fields.overlap_with_node(node, other)
        return unit.overlap(node, normalize_name(other))

    @builtin("query", N_("The known name or label with most overlap, or None if it is below one half."))
    def best(self, node: str) -> str | None:
        """Return the name or label that overlaps the node's output most, or None if none reaches 0.5."""
        best_matches = self.engine.unit(node).best_matches(node, MIN_RECOGNIZED_OVERLAP)
        return best_matches[0][0] if best_matches else None

    @builtin("query", N_("All known names and labels that reach that overlap, in order of their spelling."))
    def names(self, node: str, at_least: float = 0.9) -> list[str]:
        """Return the sorted names and labels whose overlap with the node's output is `at_least` or more."""
        best_matches = self.engine.unit(node).best_matches(node, validate_fraction("at_least", at_least))
        return sorted(name for name, _share in best_matches)

    @builtin("query", N_("The labels of the field's own assemblies that reach that overlap, the best first."))
    def labels(self, field: str, at_least: float = 1) -> list[str]:
        """Return the labels of the assemblies of which the fraction `at_least` or more fires, best first."""
        fields = self.engine.fields
        fields.associative_index(field)
        matches = fields.best_matches(field, validate_fraction("at_least", at_least))
        return [name for name, _share in matches if name in fields.labels(field)]

    @builtin("query", N_("The neurons of the assembly that the field learned with this label, or none."))
    def assembly(self, field: str, label: str) -> Neurons:
        """Return the sorted neurons of a labelled assembly, or an empty array if there is no such label."""
        fields = self.engine.fields
        fields.associative_index(field)
        return fields.labels(field).get(normalize_name(label), np.empty(0, np.int32)).copy()

    @builtin("query", N_("The numbers of the neurons of a name's mask, in order."))
    def mask(self, name: str) -> Neurons:
        """Return the sorted numbers of the neurons that encode a name."""
        return self.engine.fields.masks.of(normalize_name(name)).copy()

    @builtin(
        "query", N_("The number coder's value that has most overlap here, or None if that is below at_least.")
    )
    def value(self, field: str, coder: str, at_least: float = 0.5) -> float | None:
        """Decode the field's output as a number of `coder`. Return None if no overlap reaches `at_least`."""
        scales = self.engine.fields.masks.scales
        if self.project.node(coder).id not in scales:
            raise ActionError(_("“{id}” is not a number coder.").format(id=coder))
        return scales[coder].read(self.active(field), validate_fraction("at_least", at_least))

    @builtin(
        "query",
        N_("The spurious neurons that Willshaw's formula expects in one recall, at the project's n and m."),
    )
    def willshaw(self, stored: int, cue: int) -> float:
        """Return the expected number of spurious neurons in one recall, by Willshaw's formula.

        `stored` is the number of learned patterns, and `cue` is the number of neurons in the cue.
        """
        return expected_spurious_neurons(self.project.neurons, self.project.assembly, stored, cue)

    @builtin("query", N_("k different items, picked by chance."))
    def sample(self, items: Iterable[Item], k: int) -> list[Item]:
        """Return `k` different random items, determined by the seed, the clock and its earlier draws."""
        if not isinstance(items, Iterable):
            raise ActionError(_("sample takes a list of items, not {value}.").format(value=f"{items!r:.60}"))
        pool = list(items)
        k = validate_integer("k", k, 0, len(pool))
        return [pool[index] for index in rng.draws(self._next_random_key(), max(len(pool), 1), k)]

    @builtin("query", N_("The neurons, with that share of them replaced by others, by chance."))
    def noisy(self, neurons: Iterable[int], share: float) -> Neurons:
        """Return the neurons with the given fraction of them, 0 to 1, replaced by random others."""
        size = self.project.neurons
        given, share = np.unique(pattern_indices(neurons, size)), validate_fraction("share", share)
        return rng.with_noise(self._next_random_key(), given, share, size)

    @builtin("query", N_("Add a point to a chart of results."))
    def plot(self, series: str, x: float, y: float) -> None:
        """Add the point (x, y), two finite numbers, to the named series of the program's charts."""
        if not all(isinstance(value, int | float | np.number) and math.isfinite(value) for value in (x, y)):
            raise ActionError(_("The x and y of a point must be finite numbers."))
        if len(self.points) >= MAX_POINTS:
            raise ActionError(_("The charts can hold at most {most:,} points.").format(most=MAX_POINTS))
        self.points.append((normalize_name(series), float(x), float(y)))

    def _objects_view(self, table: str) -> list[tuple[str, list[str]]]:
        return self._read_table(table, _normalized_objects)

    def _rows_view(self, table: str) -> list[dict[str, Any]]:
        return self._read_table(table, Table.records)

    @builtin("query", N_("The name and the features of each row of a table."), view=_objects_view)
    def objects(self, table: str) -> list[tuple[str, list[str]]]:
        """Return the name and the features of each row of one of the project's tables."""
        return [(name, features.copy()) for name, features in self._objects_view(table)]

    @builtin("query", N_("Each row of a table as a dict."), view=_rows_view)
    def rows(self, table: str) -> list[dict[str, Any]]:
        """Return each row of one of the project's tables as a dict by column name."""
        return [row.copy() for row in self._rows_view(table)]

    def _read_table(self, name: str, read: Callable[[Table], list[Item]]) -> list[Item]:
        """Return `read(table)`, cached until the table is replaced. Callers must not change the result."""
        name = normalize_name(name)
        table, cached = self.project.table(name), self._table_readings.get((name, read))
        if cached is None or cached[0] is not table:
            cached = self._table_readings[name, read] = table, read(table)
        return cached[1]

    def _next_random_key(self) -> str:
        moment = -1 if self.at_top_level else self.engine.clock
        earlier = self.last_draw[1] if self.last_draw[0] == moment else 0
        self.last_draw = (moment, earlier + 1)
        return f"{self.project.seed}:chance:{moment}:{earlier}"


def _normalized_objects(table: Table) -> list[tuple[str, list[str]]]:
    # Names are normalized as in `best` and `names`, so that a program can compare them.
    return [(normalize_name(name), [*map(normalize_name, row)]) for name, row in table.objects()]
