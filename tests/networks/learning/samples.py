"""Generated tables and pictures for the tests of learning."""

import numpy as np

import apstudio as ap
from apstudio.model.tables import Table
from apstudio.networks.learning.project_setup import add_structure
from apstudio.networks.learning.table_columns import table_dataset


def parcels(count=240, seed=0):
    """The class follows from weight and route. The ID and the noise, which has gaps, tell nothing."""
    random = np.random.default_rng(seed)
    rows = []
    for number in range(count):
        weight, route = random.lognormal(1, 0.6), random.choice(["air", "sea", "дорога"])
        price = "dear" if route == "air" and weight > 2 else "fair" if weight > 3 else "cheap"
        noise = "" if number % 7 == 0 else f"{random.normal():.3f}"
        rows.append((f"P-{number}", f"{weight:.2f}", str(route), noise, price))
    return Table(("parcel", "weight, kg", "route", "noise", "price"), tuple(rows), named=False)


def bars(count=90, seed=0, side=16):
    """Noisy pictures of a bar that lies, stands or slants, at a random place."""
    random = np.random.default_rng(seed)
    pictures, labels = random.integers(0, 20, (count, side, side), np.uint8), np.arange(count) % 3
    for picture, label in zip(pictures, labels, strict=True):
        top, left = random.integers(1, side - 8, 2)
        along = np.arange(7)
        picture[top + along * (label > 0), left + along * (label != 1)] = 250
    return pictures, np.array(["lying", "standing", "slanting"])[labels]


def structure(table, target="price", **settings):
    project, dataset = ap.Project(neurons=4096, assembly=32), table_dataset(table, target)
    project.set_table("data", table)
    add_structure(project, dataset)
    project.configure(**settings)
    return project, dataset
