"""Static analysis of a cognitive map: its graph metrics and feedback loops."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from apstudio.i18n import N_
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.links import Floats, Indices

ROLES = {
    (True, False): N_("driver"),
    (False, True): N_("receiver"),
    (True, True): N_("ordinary"),
    (False, False): N_("unconnected"),
}
_MAX_SEARCH_STEPS = 3_000_000


@dataclass(frozen=True, eq=False)
class Metrics:
    """A map's graph metrics. `roles` and the arrays have an item for each concept, in the map's order."""

    concepts: int
    links: int
    density: float
    links_per_concept: float
    complexity: float | None
    """Receivers (concepts with only incoming links) per driver (only outgoing), or None without drivers."""
    drivers: list[str]
    receivers: list[str]
    roles: list[str]
    out_degree: Floats
    in_degree: Floats
    centrality: Floats


class FeedbackLoop(NamedTuple):
    concepts: tuple[str, ...]
    sign: int
    """The loop's polarity: 1 if it reinforces a change, −1 if it balances one."""
    strength: float
    """The product of the loop's weights."""


class FeedbackLoops(NamedTuple):
    found: list[FeedbackLoop]
    """The loops, sorted by length and then by decreasing absolute strength."""
    complete: bool


def metrics(cognitive_map: CognitiveMap) -> Metrics:
    """Return the map's density, drivers and receivers, and each concept's weighted degrees."""
    links, count = cognitive_map.links, len(cognitive_map.concepts)
    out, into = (
        np.bincount(ends, np.abs(links.weights), count).astype(np.float64)
        for ends in (links.causes, links.effects)
    )
    roles = [ROLES[flows] for flows in zip((out > 0).tolist(), (into > 0).tolist(), strict=True)]
    drivers, receivers = (
        [name for name, role in zip(cognitive_map.concepts, roles, strict=True) if role == wanted]
        for wanted in ("driver", "receiver")
    )
    return Metrics(
        concepts=count,
        links=len(links),
        density=len(links) / (count * (count - 1)) if count > 1 else 0.0,
        links_per_concept=len(links) / max(count, 1),
        complexity=len(receivers) / len(drivers) if drivers else None,
        drivers=drivers,
        receivers=receivers,
        roles=roles,
        out_degree=out,
        in_degree=into,
        centrality=out + into,
    )


def feedback_loops(cognitive_map: CognitiveMap, most: int = 1000) -> FeedbackLoops:
    """Return the map's feedback loops. If there are more than `most`, return only that many short ones."""
    import networkx as nx

    links, count = cognitive_map.links, len(cognitive_map.concepts)
    bounds = np.searchsorted(links.causes, np.arange(count + 1)).tolist()
    effects = [links.effects[first:last].tolist() for first, last in pairwise(bounds)]
    paths = list(islice(_shortest_loops(effects), most + 1))
    if complete := len(paths) <= most:
        # Johnson's algorithm is quick on few loops, however long, but gives them in no useful order.
        graph = nx.DiGraph((cause, effect) for cause, each in enumerate(effects) for effect in each)
        every = list(islice(nx.simple_cycles(graph), most + 1))
        complete = len(every) <= most
        paths = every if complete or not paths else paths
    loops = []
    for path in paths[:most]:
        first = path.index(min(path))
        names = tuple(cognitive_map.concepts[number] for number in path[first:] + path[:first])
        weights = [cognitive_map.weight(*ends) for ends in pairwise((*names, names[0]))]
        loops.append(FeedbackLoop(names, (-1) ** sum(weight < 0 for weight in weights), math.prod(weights)))
    return FeedbackLoops(sorted(loops, key=lambda loop: (len(loop.concepts), -abs(loop.strength))), complete)


def reachable(count: int, starts: ArrayLike, tails: Indices, heads: Indices) -> NDArray[np.bool_]:
    """Return a mask of the concepts reachable from `starts` along the links `tails` → `heads`."""
    reached = np.isin(np.arange(count), starts)
    while not reached[ahead := heads[reached[tails]]].all():
        reached[ahead] = True
    return reached


def _shortest_loops(effects: list[list[int]]) -> Iterator[list[int]]:
    """Yield the cycles of a graph given as an adjacency list, shortest first, up to a limit on work."""
    reaches = [set(each) for each in effects]
    paths = [[start] for start in range(len(effects))]
    steps = 0
    while paths:
        yield from (path for path in paths if path[0] in reaches[path[-1]])
        longer: list[list[int]] = []
        for path in paths:
            steps += len(effects[path[-1]]) * (len(path) + 3)
            if steps > _MAX_SEARCH_STEPS:
                yield from (path for path in longer if path[0] in reaches[path[-1]])
                return
            longer += [[*path, last] for last in effects[path[-1]] if last > path[0] and last not in path]
        paths = longer
