"""`projects/objects.aps` among objects that are much alike, beside a nearest-neighbour search.

100 objects have 4 features out of only 30. A cue is 3 of them and a foreign one, so it often fits
several objects equally well. Run with `python -m benchmarks.similar_objects`.
"""

import random
from pathlib import Path
from statistics import mean

import apstudio as ap

PROJECT = Path(__file__).parents[1] / "projects" / "objects.aps"
FEATURES = [f"f{number}" for number in range(30)]
OBJECTS = 100
CUES_EACH = 2
SEEDS = range(1, 6)


def compare(seed: int, thinned_to: int = 0) -> dict[str, float]:
    """The share of right answers. The search gets its average over the objects that tie."""
    chance = random.Random(seed)
    things = {f"o{number}": chance.sample(FEATURES, 4) for number in range(OBJECTS)}
    trials = [
        (set(own), [*chance.sample(own, 3), chance.choice([each for each in FEATURES if each not in own])])
        for own in things.values()
        for _repeat in range(CUES_EACH)
    ]
    for _own, cue in trials:
        chance.shuffle(cue)
    project = ap.load(PROJECT)
    project.seed = seed
    for node in ("Buffer", "Objects"):
        project.edit(node, assembly=thinned_to)
    sim = ap.Simulation(project)
    sim.run("teach", things)
    shares = {
        procedure: mean(set(things.get(sim.run(procedure, cue), ())) == own for own, cue in trials)
        for procedure in ("recognize", "identify")
    }
    stored = [set(own) for own in things.values()]
    shares["search"] = mean(mean(each == own for each in _nearest(stored, cue)) for own, cue in trials)
    return shares


def _nearest(stored: list[set[str]], cue: list[str]) -> list[set[str]]:
    most = max(len(each.intersection(cue)) for each in stored)
    return [each for each in stored if len(each.intersection(cue)) == most]


if __name__ == "__main__":
    for size in (128, 64):
        runs = [compare(seed, size) for seed in SEEDS]
        figures = ", ".join(f"{method} {mean(run[method] for run in runs):.3f}" for method in runs[0])
        print(f"objects of {size} neurons: {figures}")
