"""A generated study of 32 stakeholders, with 107 concepts and 385 links, 298 of them drawn by one person."""

from itertools import product

import numpy as np

import apstudio as ap

GROUPS = ("Anglers", "Commercial fishers", "Managers")
_MAIN = (
    "Bass population, Commercial fishing, Recreational fishing, Prey Abundance, Habitat, Water quality, "
    "Average size of bass, Predators, Water temperature, Spawning, Regulatory limits, Price, Weather, "
    "Economy, Climate change, Fish health, Demand, Poaching and illegal activity, Inclement Weather, "
    "Prey availability, Habitats, Fuel costs, Coastal development"
)
_PLACES = "River Harbour Estuary Offshore Winter Summer Local"
_THINGS = "tourism dredging runoff patrols shipping research jobs algae permits noise erosion festivals"
CONCEPTS = [*_MAIN.split(", "), *map(" ".join, product(_PLACES.split(), _THINGS.split()))]


def stakeholder_maps(seed=0):
    """Return the maps. A few concepts are in most links, and about one opinion in ten has the other sign."""
    rng = np.random.default_rng(seed)
    popularity = 1 / np.arange(1, len(CONCEPTS) + 1)
    popularity /= popularity.sum()
    pairs = dict.fromkeys((rare, int(rng.integers(8))) for rare in range(8, len(CONCEPTS)))
    while len(pairs) < 385:
        pairs[tuple(rng.choice(len(CONCEPTS), 2, replace=False, p=popularity).tolist())] = None
    drawn = [[] for _person in range(32)]
    for rank, (cause, effect) in enumerate(sorted(pairs, key=lambda pair: (pair[0] + 1) * (pair[1] + 1))):
        sign = rng.choice([1, -1], p=[0.6, 0.4])
        for person in rng.choice(32, 2 + int(26 * 0.94**rank) if rank < 87 else 1, replace=False):
            weight = sign * rng.choice([1, -1], p=[0.9, 0.1]) * round(rng.uniform(0.1, 1), 5)
            drawn[person].append((CONCEPTS[cause], CONCEPTS[effect], weight))
    return [
        ap.CognitiveMap.from_links(links, name=f"Person {number + 1}", expert_group=GROUPS[number % 5 % 3])
        for number, links in enumerate(drawn)
    ]
