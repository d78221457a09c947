"""Wiring for the tests of operations, with only the links that lead up, and things that share parts."""

import random

import apstudio as ap


def two_levels(ids=("FeatureCoder", "NameCoder", "Features", "Names", "Buffer", "Objects"), **settings):
    project = ap.Project(**settings)
    kinds = ("coder", "coder", "associative", "associative", "buffer", "associative")
    for node, kind in zip(ids, kinds, strict=True):
        project.add(node, kind)
    for source, target in ((0, 2), (1, 3), (2, 4), (3, 4), (4, 5)):
        project.link(ids[source], ids[target])
    return project


def three_levels(named=True, **settings):
    project = two_levels(**settings)
    project.add("Members", "buffer")
    project.add("Scenes", "associative")
    for source, target in (("Objects", "Members"), ("Names", "Members"), ("Members", "Scenes")):
        project.link(source, target)
    if not named:
        project.remove("Names")
        project.remove("NameCoder")
    return project


def random_wholes(seed, stem, count, pool, sizes):
    chance, wholes = random.Random(seed), {}
    while len(wholes) < count:
        parts = sorted(chance.sample(pool, chance.choice(sizes)))
        if parts not in wholes.values():
            wholes[f"{stem} {len(wholes)}"] = parts
    return wholes
