"""The classifier's accuracy, its speed beside Torchhd's OnlineHD, and how its cost grows with the rows.

python -m benchmarks learning
python -m benchmarks.learning [--tables FOLDER] [--pictures IDX_FILE] [--peer PYTHON]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

import apstudio as ap
from apstudio.formats.cells.options import ReadOptions
from apstudio.formats.cells.table_file import read_table_file
from apstudio.networks.learning import data, picture_files, table_columns
from apstudio.networks.learning.evaluation import evaluate
from apstudio.networks.learning.project_setup import add_structure
from benchmarks.timing import fastest

TIMED_TABLES = ("optdigits.arff", "letter.arff")
ROUNDS = 3
# The peer runs in its own interpreter, since torch takes over a gigabyte. Its import is not timed.
# The two do not take turns, because torch's threads keep spinning for a while after their work.
PEER = """
import sys, time, numpy, torch
from torchhd.classifiers import OnlineHD
saved = numpy.load(sys.argv[1])
X, y, test = torch.tensor(saved["X"]).float(), torch.tensor(saved["y"]), torch.tensor(saved["test"])
X = (X - X[~test].mean(0)) / X[~test].std(0).clamp(min=1e-6) / X.shape[1] ** 0.5
times = []
for _round in range(int(sys.argv[2])):
    torch.manual_seed(1)
    began = time.perf_counter()
    model = OnlineHD(X.shape[1], 10_000, int(y.max()) + 1, epochs=10)
    rows = torch.utils.data.TensorDataset(X[~test], y[~test])
    model.fit(torch.utils.data.DataLoader(rows, batch_size=64, shuffle=True))
    answers = torch.cat([model.predict(part) for part in X[test].split(256)])
    times.append(time.perf_counter() - began)
print(min(times), (answers == y[test]).float().mean().item())
"""


def read(path: Path, target: str) -> data.Dataset:
    reading = read_table_file(path, ReadOptions(names=False))
    return table_columns.table_dataset(
        reading.table, target, table_columns.guess_kinds(reading.table, reading.kinds)
    )


def accuracy(taught: data.Dataset, test: data.Dataset, **settings: int) -> float:
    project = ap.Project(**settings)
    add_structure(project, taught)
    return evaluate(project, taught, test=test).accuracy


def compare_accuracy(folder: Path, expected: dict) -> None:
    results = []
    for name, entry in expected.items():
        dataset = read(folder / name, entry["target"])
        folds = [np.arange(len(dataset)) % 4 == fold for fold in range(4)]
        own = np.mean([accuracy(dataset.take(~test), dataset.take(test)) for test in folds])
        results.append((own, entry["random_forest"]))
        print(f"  {name:16} apstudio {own:.3f}  random forest {entry['random_forest']:.3f}")
    print("  {:16} apstudio {:.3f}  random forest {:.3f}".format("mean", *np.mean(results, axis=0)))


def compare_speed(name: str, dataset: data.Dataset, peer: str) -> None:
    rows, labels = np.column_stack(list(dataset.inputs.columns.values())), dataset.labels
    test, scores = np.arange(len(labels)) % 4 == 0, []

    def fit_and_score() -> None:
        scores.append(ap.Classifier().fit(rows[~test], labels[~test]).score(rows[test], labels[test]))

    (own,) = fastest(fit_and_score, rounds=ROUNDS)
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "data.npz"), X=rows, y=labels, test=test)
        command = [peer, "-c", PEER, path, str(ROUNDS)]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    seconds, score = map(float, printed.split())
    print(
        f"  {name:16} OnlineHD {seconds:.2f} s, {score:.3f}  "
        f"apstudio {own:.3f} s, {scores[0]:.3f}  {seconds / own:.0f} times"
    )


def measure_growth() -> None:
    rows = np.random.default_rng(1).normal(size=(100_000, 50))
    labels = (rows[:, 0] * rows[:, 1] > 0) + 2 * (rows[:, 2] + rows[:, 3] > 0)

    def fit(count: int) -> None:
        ap.Classifier().fit(rows[:count], labels[:count])

    small, large = fastest(lambda: fit(10_000), lambda: fit(100_000), rounds=2)
    tracemalloc.start()
    fit(100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"  50 columns: 10,000 rows {small:.2f} s, 100,000 rows {large:.2f} s, {large / small:.1f} times")
    print(f"  100,000 rows allocate at most {peak / 1e6:.0f} MB")


def measure_pictures(path: Path) -> None:
    taught, test = picture_files.read_dataset(path), picture_files.read_test_dataset(path)
    for neurons in (16384, 65536):
        began = time.perf_counter()
        score = accuracy(taught, test, neurons=neurons)
        print(f"  pictures at n = {neurons}: {score:.4f} in {time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.learning", description=__doc__)
    parser.add_argument("--tables", type=Path, help="ARFF files, with their targets in expected.json")
    parser.add_argument("--pictures", type=Path, help="training pictures, with the test files beside them")
    parser.add_argument("--peer", metavar="PYTHON", help="an interpreter that has torch-hd; needs --tables")
    given = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    measure_growth()
    if given.tables:
        expected = json.loads((given.tables / "expected.json").read_text(encoding="utf-8"))
        for name in TIMED_TABLES if given.peer else ():
            compare_speed(name, read(given.tables / name, expected[name]["target"]), given.peer)
        compare_accuracy(given.tables, expected)
    if given.pictures:
        measure_pictures(given.pictures)
