"""A whole program, and single clocks from Python, beside numpy scripts that do the same.

python -m benchmarks.programs [N:M ...]

The program teaches 1,000 objects of 4 features out of 500, recognizes each from 3 of them and a foreign one,
and decodes it. The script keeps no history and takes only the steps that the result needs.
"""

import sys

import numpy as np

import apstudio as ap
from benchmarks.timing import fastest

PROGRAM = """
def bring(features):
    reset(Buffer), reset(Objects), reset(Features)
    present(Coder, *features)
    send(Features, Buffer), normalize(Buffer), reset(Features)
    send(Buffer, Objects)

def decode():
    found = set()
    with hold(Objects):
        while count(Objects) > 0 and len(found) < 4:
            reset(Features)
            send(Objects, Features)
            settle(Features)
            found.add(best(Features))
            inhibit(Features, Objects)
    return found

def main(names, objects, cues):
    for name in names:
        present(Coder, name)
        learn(Features), reset(Features)
    for features in objects:
        bring(features)
        learn(Objects), reset(Objects)
    right = 0
    for features, cue in zip(objects, cues):
        bring(cue)
        settle(Objects)
        right += decode() == set(features)
    return right
"""


def structure(n: int, m: int) -> ap.Project:
    project = ap.Project(neurons=n, assembly=m, program=PROGRAM)
    for node, kind in {
        "Coder": "coder",
        "Features": "associative",
        "Buffer": "buffer",
        "Objects": "associative",
    }.items():
        project.add(node, kind)
    for source, target in [
        ("Coder", "Features"),
        ("Features", "Buffer"),
        ("Buffer", "Objects"),
        ("Objects", "Features"),
    ]:
        project.link(source, target)
    project.link("Features", "Objects", effect="inhibit")
    return project


def task(objects: int) -> tuple[list[str], list[list[str]], list[list[str]]]:
    """The features' names, the objects and their cues."""
    rng, names = np.random.default_rng(0), [f"feature {number}" for number in range(500)]
    fives = [rng.choice(names, 5, replace=False).tolist() for _ in range(objects)]
    return names, [five[:4] for five in fives], [five[1:] for five in fives]


def numpy_recall(weights: np.ndarray, active: np.ndarray, m: int) -> np.ndarray:
    return np.sort(np.argpartition(weights[active].sum(axis=0, dtype=np.uint16), -m)[-m:])


def numpy_script(n: int, m: int, names: list[str], objects: list[list[str]], cues: list[list[str]]) -> int:
    rng = np.random.default_rng(1)
    masks = np.array([rng.choice(n, m, replace=False) for _ in names])
    mask_of, shifts = dict(zip(names, masks, strict=True)), rng.permutation(n - 1) + 1
    low, high = np.zeros((2, n, n), np.uint8)

    def flags(active: np.ndarray) -> np.ndarray:
        firing = np.zeros(n, bool)
        firing[active] = True
        return firing

    def bring(features: list[str]) -> np.ndarray:
        firing = flags(np.concatenate([mask_of[name] for name in features]))
        active = np.flatnonzero(firing)
        strings = np.packbits(firing[active[:, None] - shifts[:64]], axis=1).view(">u8")[:, 0]
        return active[np.argsort(strings)[-m:]]

    def settle(weights: np.ndarray, active: np.ndarray) -> np.ndarray:
        for _clock in range(50):
            before, active = active, numpy_recall(weights, active, m)
            if np.array_equal(before, active):
                break
        return active

    for mask in masks:
        low[np.ix_(mask, mask)] = 1
    for pattern in map(bring, objects):
        high[np.ix_(pattern, pattern)] = 1
    right = 0
    for features, cue in zip(objects, cues, strict=True):
        left, found = settle(high, bring(cue)), set()
        for _feature in range(4):
            firing = flags(settle(low, left))
            found.add(names[firing[masks].sum(axis=1).argmax()])
            left = left[~firing[left]]
        right += found == set(features)
    return right


def whole_program(n: int, m: int) -> str:
    project, given, right = structure(n, m), task(1000), {}
    plain, ours = fastest(
        lambda: right.update(numpy=numpy_script(n, m, *given)),
        lambda: right.update(ours=ap.Simulation(project).run("main", *given)),
        rounds=3,
    )
    return (
        f"  program  numpy {plain:7.2f} s   apstudio {ours:6.2f} s   {plain / ours:5.1f} times"
        f"  (right: {right['numpy']} and {right['ours']} of 1000)"
    )


def single_clocks(n: int, m: int) -> str:
    """Each clock forces a new half pattern, and recalls the other half of its output from all of the last."""
    rng = np.random.default_rng(2)
    patterns = np.array([rng.choice(n, m, replace=False) for _ in range(round(0.1165 * (n / m) ** 2))])
    project = ap.Project(neurons=n, assembly=m)
    project.add("AF", "associative")
    sim, weights = ap.Simulation(project), np.zeros((n, n), np.uint8)
    sim.store("AF", patterns)
    for pattern in patterns:
        weights[np.ix_(pattern, pattern)] = 1

    def new_cues() -> np.ndarray:
        return rng.permuted(patterns[rng.integers(len(patterns), size=2000)], axis=1)[:, : m // 2]

    def numpy_clocks() -> None:
        active = patterns[0]
        for cue in batches.pop():
            sums = weights[active].sum(axis=0, dtype=np.uint16)
            sums[cue] = m + 1
            active = np.argpartition(sums, -m)[-m:]

    def our_clocks() -> None:
        for cue in batches.pop():
            sim.tick(ap.force("AF", cue))

    batches = [new_cues() for _ in range(10)]
    plain, ours = fastest(numpy_clocks, our_clocks, rounds=5)
    return f"  tick     numpy {plain * 500:7.1f} µs  apstudio {ours * 500:6.1f} µs  {plain / ours:5.1f} times"


if __name__ == "__main__":
    for size in sys.argv[1:] or ["4096:64", "16384:128"]:
        n, m = map(int, size.split(":"))
        print(f"n = {n}, m = {m}", whole_program(n, m), single_clocks(n, m), sep="\n")
