"""A Hopfield net beside the `hopfieldnetwork` package, with N/10 patterns and cues with 10% noise.

python -m benchmarks hopfield
"""

import sys

import numpy as np
from hopfieldnetwork import HopfieldNetwork

import apstudio as ap
from benchmarks.timing import fastest

CUES = 20
CLOCKS = 3
UPDATING = {"synchronous": "sync", "asynchronous": "async"}


def taught(patterns: np.ndarray, updating: str) -> ap.Simulation:
    project = ap.Project()
    project.add("H", "hopfield", neurons=patterns.shape[1], updating=updating)
    sim = ap.Simulation(project)
    sim.store("H", patterns)
    # What recall needs is prepared at its first use, which must count as storing.
    sim.recall("H", patterns[:1])
    return sim


def peer_taught(patterns: np.ndarray) -> HopfieldNetwork:
    """All at once, which is its quickest way."""
    net = HopfieldNetwork(patterns.shape[1])
    net.train_pattern(patterns.T)
    return net


def line(title: str, peer: float, ours: float) -> str:
    return f"  {title:32} peer {peer * 1e3:9.3f} ms  apstudio {ours * 1e3:7.3f} ms  {peer / ours:6.1f} times"


def compare_recall(patterns: np.ndarray, cues: np.ndarray, net: HopfieldNetwork, updating: str) -> None:
    sim = taught(patterns, updating)

    def peer() -> list[np.ndarray]:
        results = []
        for cue in cues:
            net.set_initial_neurons_state(cue.astype(float))
            net.update_neurons(CLOCKS, UPDATING[updating])
            results.append(net.S)
        return results

    def batch() -> np.ndarray:
        return sim.recall("H", cues, CLOCKS)

    def singly() -> list[np.ndarray]:
        return [sim.recall("H", cue[None], CLOCKS) for cue in cues]

    theirs, together, alone = (time / CUES for time in fastest(peer, batch, singly, rounds=3))
    print(line(f"{updating}, a batch", theirs, together))
    print(line(f"{updating}, a cue a call", theirs, alone))
    overlaps = (np.mean(patterns[: len(cues)] * np.array(recall())) for recall in (peer, batch))
    print("    mean overlap reached: {:.4f} and {:.4f}".format(*overlaps))


def compare(n: int) -> None:
    rng = np.random.default_rng(n)
    patterns = rng.choice(np.array([-1, 1], np.int8), (n // 10, n))
    cues = patterns[:CUES] * np.where(rng.random(patterns[:CUES].shape) < 0.1, -1, 1).astype(np.int8)
    print(f"N = {n}, {len(patterns)} patterns; recall is {CLOCKS} clocks, timed for each cue")
    times = fastest(lambda: peer_taught(patterns), lambda: taught(patterns, "synchronous"), rounds=3)
    print(line("storing", *times))
    net = peer_taught(patterns)
    for updating in UPDATING:
        compare_recall(patterns, cues, net, updating)


if __name__ == "__main__":
    for size in sys.argv[1:] or ["1000", "4000"]:
        compare(int(size))
