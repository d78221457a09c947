"""The rows of the timing diagram."""

from collections import defaultdict

import numpy as np

from apstudio.model.actions import Action
from apstudio.model.signals import Signals, opening_text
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


def raised_by(signals: Signals) -> dict[str, str]:
    """Each signal's name, with what it carries in this clock."""
    carried: dict[str, list[str]] = {opening_text(link): [] for link in signals.opened}
    for action in signals.on_nodes:
        carried.setdefault(f"{action.verb}({action.node})", []).extend(_carried(action))
    return {name: ", ".join(parts) for name, parts in carried.items()}


def _carried(action: Action) -> list[str]:
    match action:
        case Action("present", _, (names, *_shares)):
            return list(names)
        case Action("learn", _, (reinforcement, label)):
            return [*([] if reinforcement == 1 else [f"{reinforcement:+g}"]), *filter(None, [label])]
    return [str(detail) for detail in action.details if isinstance(detail, str | int | float)]
