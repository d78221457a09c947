"""Edits of a map. Each gives a new one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.links import Links, numbers_of, pair_numbers
from apstudio.networks.maps.names import name_key, tidy
from apstudio.networks.state_migration import former_places, keys_of

Value = TypeVar("Value")


def with_weights(chart: CognitiveMap, links: Iterable[tuple[str, str, float]]) -> CognitiveMap:
    """With these (cause, effect, weight) set. A weight of zero takes the link away."""
    wanted = {(chart.index(cause), chart.index(effect)): weight for cause, effect, weight in links}
    causes, effects = np.array(list(wanted), np.int32).reshape(-1, 2).T
    weights = numbers_of(list(wanted.values()), _("The weights of links must be numbers."))
    old = chart.links
    kept = ~np.isin(old.pairs, pair_numbers(causes, effects))
    parts: Iterable[tuple[ArrayLike, ArrayLike]]
    parts = (old.causes[kept], causes), (old.effects[kept], effects), (old.weights[kept], weights)
    return chart.replace(links=Links.summed(*(np.concatenate(part) for part in parts)))


def renamed(chart: CognitiveMap, names: Mapping[str, str | None]) -> CognitiveMap:
    """Concepts that get one name become one, and their links add up. One that gets None is removed."""
    wanted = {chart.spelled(old): new if new is None else tidy(new) for old, new in names.items()}
    spellings = {name_key(new): new for new in wanted.values() if new is not None}
    becomes = {
        old: spellings.setdefault(name_key(new), new)
        for old in chart.concepts
        if (new := wanted.get(old, old)) is not None
    }
    if list(becomes.values()) == chart.concepts:
        return chart
    numbers = {name: number for number, name in enumerate(dict.fromkeys(becomes.values()))}

    def moved(details: Mapping[str, Value]) -> dict[str, Value]:
        """Of several that are joined, the one that keeps its name has the last word."""
        order = sorted((old for old in details if old in becomes), key=lambda old: becomes[old] == old)
        return {becomes[old]: details[old] for old in order}

    for title, clamps in chart.scenarios.items():
        joined = moved(clamps)
        for old in clamps.keys() & becomes.keys():
            if joined[becomes[old]] != clamps[old]:
                message = _("The scenario “{title}” would clamp “{name}” at two levels. Change it first.")
                raise ModelError(message.format(title=title, name=becomes[old]))
    return chart.replace(
        concepts=list(numbers),
        links=chart.links.renumbered(
            [numbers[becomes[old]] if old in becomes else -1 for old in chart.concepts]
        ),
        positions=moved(chart.positions),
        groups=moved(chart.groups),
        notes=gathered((becomes[old], note) for old, note in chart.notes.items() if old in becomes),
        link_notes=gathered(
            ((becomes[cause], becomes[effect]), note)
            for (cause, effect), note in chart.link_notes.items()
            if cause in becomes and effect in becomes
        ),
        scenarios={title: moved(clamps) for title, clamps in chart.scenarios.items()},
        experts=[
            renamed(expert, {old: becomes.get(old) for old in expert.concepts}) for expert in chart.experts
        ],
    )


def concept_keys(chart: CognitiveMap) -> NDArray[np.uint64]:
    return keys_of(map(name_key, chart.concepts))


def carried(clamps: Mapping[str, float], before: CognitiveMap, after: CognitiveMap) -> dict[str, float]:
    """The clamps, under the new names of the concepts that an edit has only renamed."""
    if before.concepts == after.concepts or before.links != after.links:
        return dict(clamps)
    places = former_places(concept_keys(before), concept_keys(after), range(len(after.concepts)))
    names = {name_key(before.concepts[was]): after.concepts[place] for place, was in places.items()}
    return {names.get(name_key(name), name): level for name, level in clamps.items()}


def gathered(notes: Iterable[tuple[Value, str]]) -> dict[Value, str]:
    """All the different notes on each subject, a line each."""
    by_subject: dict[Value, dict[str, None]] = defaultdict(dict)
    for subject, note in notes:
        by_subject[subject][note] = None
    return {subject: "\n".join(lines) for subject, lines in by_subject.items()}
