"""A sweep's rows as curves to draw. This takes time, so it is done off the GUI thread."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from apstudio.analysis.sweep.cells import cell_of
from apstudio.analysis.sweep.plan import CLOCKS, Plan
from apstudio.analysis.sweep.point import Outcome
from apstudio.analysis.sweep.summary import is_number, means, place_text
from apstudio.formats.cells.results import name_of
from apstudio.plots.charts import MAX_SERIES


@dataclass(frozen=True)
class Curves:
    results: list[str] = field(default_factory=list)
    """The columns that hold numbers."""
    axes: list[str] = field(default_factory=list)
    """What can run along the bottom."""
    x: str = ""
    y: str = ""
    """The result, if just one is drawn."""
    ticks: list[str] = field(default_factory=list)
    """The names of 0, 1, 2… along the bottom, if the values there are not numbers."""
    series: dict[str, list[tuple[float, float, float]]] = field(default_factory=dict)
    """X, mean and spread."""


def curves_of(plan: Plan, outcomes: Mapping[int, Outcome], result: str | None, x: str | None) -> Curves:
    """With no `result`, all are drawn; with no `x`, against the name that has most values."""
    found = {name: None for p in sorted(outcomes) for name, value in outcomes[p].items() if is_number(value)}
    results = [name for name in found if name != CLOCKS]
    drawn = [result] if result in found and result is not None else results[:MAX_SERIES] or list(found)
    varied = {axis.column: axis.values for axis in plan.axes[:-1] if len(axis.values) > 1}
    if x is None or x not in varied:
        x = max(varied, key=lambda name: len(varied[name]), default="")
    along = varied.get(x, (plan.procedure,))
    named = not all(is_number(value) and not isinstance(value, bool) for value in along)
    places = {cell_of(value): place if named else value for place, value in enumerate(along)}
    series = defaultdict(list)
    for column in drawn:
        for at, mean, spread, _runs in means(plan, outcomes, column):
            others = place_text({name: at[name] for name in varied if name != x})
            title = f"{column}, {others}" if others and len(drawn) > 1 else others or column
            series[title].append((float(places[cell_of(at[x])] if x else 0), mean, spread))
    return Curves(
        [*results, *([CLOCKS] if found else [])],
        list(varied),
        x,
        drawn[0] if len(drawn) == 1 else "",
        list(map(name_of, along)) if named else [],
        {title: sorted(points) for title, points in series.items()},
    )
