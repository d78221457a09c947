"""Importing a matrix of 1,000 concepts, beside `numpy.loadtxt` on the bare numbers."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import apstudio as ap
from benchmarks.timing import fastest

CONCEPTS = 1_000


def main() -> None:
    chance = np.random.default_rng(1)
    dense = chance.uniform(-1, 1, (CONCEPTS, CONCEPTS))
    sparse = dense.round(2) * (chance.random(dense.shape) < 4 / CONCEPTS)
    names = [f"Concept {number}" for number in range(CONCEPTS)]
    with tempfile.TemporaryDirectory() as folder:
        for title, weights in (("four links each", sparse), ("every link, 17 digits", dense)):
            bare, text, book = (Path(folder, name) for name in ("bare.txt", "map.csv", "map.xlsx"))
            np.savetxt(bare, weights, "%.17g")
            for path in (text, book):
                ap.write_map(ap.CognitiveMap(names, weights), path)
            readers = partial(np.loadtxt, bare), partial(ap.read_maps, text), partial(ap.read_maps, book)
            floor, *times = fastest(*readers, rounds=2)
            for kind, seconds in zip(("CSV", "xlsx"), times, strict=True):
                print(f"{title}, {kind}: {seconds:.2f} s, {seconds / floor:.1f} times loadtxt")


if __name__ == "__main__":
    main()
