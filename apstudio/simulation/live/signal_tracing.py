"""The rows of the timing diagram."""

from collections import defaultdict

import numpy as np

from apstudio.model.signals import raised_by
from apstudio.runtime.history import History
from apstudio.simulation.live.snapshot import SignalRow


def signal_rows(history: History, first: int, last: int) -> tuple[SignalRow, ...]:
    """One for each signal that was raised in these clocks, in order of their names."""
    details: dict[str, dict[int, str]] = defaultdict(dict)
    named: dict[int, dict[str, str]] = {}
    for column, signals in enumerate(map(history.signals_at, range(first, last + 1))):
        if signals:
            if id(signals) not in named:
                named[id(signals)] = raised_by(signals)
            for name, detail in named[id(signals)].items():
                details[name][column] = detail
    rows = []
    for name, by_column in sorted(details.items()):
        raised = np.zeros(last + 1 - first, np.bool_)
        raised[list(by_column)] = True
        rows.append(SignalRow(name, raised, {column: text for column, text in by_column.items() if text}))
    return tuple(rows)
