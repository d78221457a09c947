"""Editing operations on a cognitive map, its clamps and its notes. None changes its arguments."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap, name_key, normalize_name
from apstudio.networks.maps.links import Links, finite_array, pair_keys
from apstudio.networks.maps.settings import COMBINE
from apstudio.networks.state_arrays import name_hashes, previous_indices

Value = TypeVar("Value")


def with_weights(cognitive_map: CognitiveMap, links: Iterable[tuple[str, str, float]]) -> CognitiveMap:
    """Return the map with these (cause, effect, weight) links set. A zero weight removes the link."""
    wanted = {
        (cognitive_map.index(cause), cognitive_map.index(effect)): weight for cause, effect, weight in links
    }
    causes, effects = np.array(list(wanted), np.int32).reshape(-1, 2).T
    weights = finite_array(list(wanted.values()), _("The weights of links must be numbers."))
    old = cognitive_map.links
    kept = ~np.isin(old.pairs, pair_keys(causes, effects))
    parts: Iterable[tuple[ArrayLike, ArrayLike]]
    parts = (old.causes[kept], causes), (old.effects[kept], effects), (old.weights[kept], weights)
    return cognitive_map.replace(links=Links.from_unsorted(*(np.concatenate(part) for part in parts)))


def rename_concepts(
    cognitive_map: CognitiveMap,
    names: Mapping[str, str | None],
    combine: str = "sum",
    self_loops: bool = True,
) -> CognitiveMap:
    """Return the map with concepts renamed by `names`. None removes one, and those given one name are joined.

    Links that then have the same ends are combined by "sum", "mean" or "strongest". Without `self_loops`,
    links between joined concepts are dropped.
    """
    COMBINE.validate(combine)
    wanted = {
        cognitive_map.canonical_name(old): new if new is None else normalize_name(new)
        for old, new in names.items()
    }
    spellings = {name_key(new): new for new in wanted.values() if new is not None}
    new_names = {
        old: spellings.setdefault(name_key(new), new)
        for old in cognitive_map.concepts
        if (new := wanted.get(old, old)) is not None
    }
    if list(new_names.values()) == cognitive_map.concepts:
        return cognitive_map
    numbers = {name: number for number, name in enumerate(dict.fromkeys(new_names.values()))}

    def rekeyed(details: Mapping[str, Value]) -> dict[str, Value]:
        """Return the dict with its keys renamed. When concepts merge, the one that keeps its name wins."""
        order = sorted((old for old in details if old in new_names), key=lambda old: new_names[old] == old)
        return {new_names[old]: details[old] for old in order}

    for title, clamps in cognitive_map.scenarios.items():
        joined = rekeyed(clamps)
        for old in clamps.keys() & new_names.keys():
            if joined[new_names[old]] != clamps[old]:
                message = _("The scenario “{title}” would clamp “{name}” at two levels. Change it first.")
                raise ModelError(message.format(title=title, name=new_names[old]))
    new_numbers = [numbers[new_names[old]] if old in new_names else -1 for old in cognitive_map.concepts]
    return cognitive_map.replace(
        concepts=list(numbers),
        links=cognitive_map.links.renumbered(new_numbers, combine, self_loops),
        positions=rekeyed(cognitive_map.positions),
        groups=rekeyed(cognitive_map.groups),
        notes=merge_notes(
            (new_names[old], note) for old, note in cognitive_map.notes.items() if old in new_names
        ),
        link_notes=merge_notes(
            ((new_names[cause], new_names[effect]), note)
            for (cause, effect), note in cognitive_map.link_notes.items()
            if cause in new_names and effect in new_names
        ),
        scenarios={title: rekeyed(clamps) for title, clamps in cognitive_map.scenarios.items()},
        recoding={old: new_names[new] for old, new in cognitive_map.recoding.items() if new in new_names},
        experts=[
            rename_concepts(expert, {old: new_names.get(old) for old in expert.concepts}, combine, self_loops)
            for expert in cognitive_map.experts
        ],
    )


def concept_keys(cognitive_map: CognitiveMap) -> NDArray[np.uint64]:
    return name_hashes(map(name_key, cognitive_map.concepts))


def migrate_clamps(
    clamps: Mapping[str, float], before: CognitiveMap, after: CognitiveMap
) -> dict[str, float]:
    """Return `clamps` with any concept renames from `before` to `after`, unless the links changed too."""
    if before.concepts == after.concepts or before.links != after.links:
        return dict(clamps)
    places = previous_indices(concept_keys(before), concept_keys(after), range(len(after.concepts)))
    names = {name_key(before.concepts[was]): after.concepts[place] for place, was in places.items()}
    return {names.get(name_key(name), name): level for name, level in clamps.items()}


def merge_notes(notes: Iterable[tuple[Value, str]]) -> dict[Value, str]:
    """Group (subject, note) pairs by subject, joining the distinct notes with newlines."""
    by_subject: dict[Value, dict[str, None]] = defaultdict(dict)
    for subject, note in notes:
        by_subject[subject][note] = None
    return {subject: "\n".join(lines) for subject, lines in by_subject.items()}
