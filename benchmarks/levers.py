"""Ranking the levers of a concept, beside two runs of `infer_many` for each, with four links a concept.

python -m benchmarks levers
"""

import numpy as np

import apstudio as ap
from apstudio.networks.maps import Recipe, what_if
from benchmarks.timing import fastest

# The plain way is timed on this many levers, and scaled up.
PLAIN_LEVERS = 40


def compare(count: int, recipe: Recipe) -> str:
    rng = np.random.default_rng(count)
    matrix = np.zeros((count, count))
    for cause in range(count):
        matrix[cause, rng.choice(count, 4, replace=False)] = rng.uniform(-1, 1, 4)
    cognitive_map = ap.CognitiveMap([f"C{number}" for number in range(count)], matrix, recipe=recipe)
    ranked = what_if.influences(cognitive_map, "C0")
    sample = ranked[:: len(ranked) // PLAIN_LEVERS]

    def plain() -> np.ndarray:
        runs = cognitive_map.infer_many({each.concept: end} for each in sample for end in (1, recipe.lowest))
        return -np.diff(runs.means()[:, 0].reshape(-1, 2))[:, 0]

    gap = np.abs(plain() - [each.effect for each in sample]).max()
    some, ours = fastest(plain, lambda: what_if.influences(cognitive_map, "C0"), rounds=2)
    whole = some * len(ranked) / len(sample)
    return (
        f"{count} concepts, {recipe.squash:9}  settled {np.mean([each.steady for each in ranked]):4.0%}  "
        f"infer_many {whole:6.2f} s  influences {ours:5.2f} s  {whole / ours:3.0f} times  "
        f"(differ by {gap:.0e})"
    )


if __name__ == "__main__":
    for size in (300, 1000):
        for settings in (Recipe(), Recipe(squash="tanh"), Recipe(squash="sigmoid", start=1)):
            print(compare(size, settings))
