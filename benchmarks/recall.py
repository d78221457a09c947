"""`sim.recall` and `sim.store` beside plain numpy, with 11% of the synapses set and a new cue each time.

python -m benchmarks.recall [N:M ...]
"""

import math
import sys

import numpy as np

import apstudio as ap
from benchmarks.timing import fastest

FILL = 0.11
CUES = 2000
# numpy is timed on only the first of the cues, since all of them would take it a minute.
NUMPY_CUES = 400
STORED_AT_ONCE = 5000


def compare(n: int, m: int) -> str:
    rng = np.random.default_rng(n)
    stored = round(math.log(1 - FILL) / math.log(1 - (m / n) ** 2))
    patterns = np.array([rng.choice(n, m, replace=False) for _ in range(stored)])
    # Each cue is a whole assembly's worth of neurons: half of a stored pattern, and as many strangers.
    cues = patterns[rng.integers(stored, size=CUES)]
    wanted = np.sort(cues, axis=1)
    cues[:, m // 2 :] = rng.integers(n, size=(CUES, m - m // 2))

    project = ap.Project(neurons=n, assembly=m)
    project.add("AF", "associative")
    sim, weights = ap.Simulation(project), np.zeros((n, n), np.uint8)

    # Repeated, or at the smallest size the whole job would be over in a millisecond.
    batch = np.resize(patterns, (max(stored, STORED_AT_ONCE), m))

    def numpy_store() -> None:
        for pattern in batch:
            weights[np.ix_(pattern, pattern)] = 1

    def numpy_recall() -> list[np.ndarray]:
        # The narrowest sum that numpy partitions quickly: its default of 64 bits is several times slower.
        return [
            np.argpartition(weights[cue].sum(axis=0, dtype=np.uint16), -m)[-m:] for cue in cues[:NUMPY_CUES]
        ]

    plain_store, our_store = fastest(numpy_store, lambda: sim.store("AF", batch), rounds=2)
    plain, ours = fastest(numpy_recall, lambda: sim.recall("AF", cues), rounds=5)
    plain_right = (np.sort(numpy_recall(), axis=1) == wanted[:NUMPY_CUES]).all(axis=1).mean()
    plain *= CUES / NUMPY_CUES
    our_right = (np.array(sim.recall("AF", cues)) == wanted).all(axis=1).mean()
    return (
        f"n = {n}, m = {m}, {weights.mean():.0%} of synapses set\n"
        f"  recall  numpy {plain / CUES * 1e6:7.1f} µs  apstudio {ours / CUES * 1e6:6.2f} µs  "
        f"{plain / ours:5.1f} times  (exact: {plain_right:.1%} and {our_right:.1%})\n"
        f"  store   numpy {plain_store / len(batch) * 1e6:7.1f} µs  "
        f"apstudio {our_store / len(batch) * 1e6:6.2f} µs  "
        f"{plain_store / our_store:5.1f} times"
    )


if __name__ == "__main__":
    for size in sys.argv[1:] or ["4096:64", "16384:128", "65536:256"]:
        print(compare(*map(int, size.split(":"))))
