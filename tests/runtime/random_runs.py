"""Random structures and random clocks for them, busy enough that fields learn, tie and recall."""

import contextlib

import apstudio as ap
from apstudio.model import actions

SIZES = [2, 3, 17, 63, 64, 65, 100, 128, 191, 512, 513, 700]
KINDS = ["coder", "associative", "associative", "buffer", "difference"]


def random_project(rng):
    n = int(rng.choice(SIZES))
    m = int(rng.integers(1, n + 1) if rng.random() < 0.2 else rng.integers(1, n // 5 + 2))
    project = ap.Project(neurons=n, assembly=m, seed=int(rng.integers(-5, 1000)))
    kinds = ["coder", "associative", "buffer", *rng.choice(KINDS, rng.integers(0, 4))]
    ids = [
        project.add(f"N{index}", str(kind), **random_options(rng, kind, n)).id
        for index, kind in enumerate(rng.permutation(kinds))
    ]
    for _ in range(rng.integers(3, 16)):
        shift = [0, 0, 0, "cross", int(rng.integers(-n, 2 * n))][rng.integers(5)]
        options = {"effect": "inhibit" if rng.random() < 0.25 else "excite", "shift": shift}
        if rng.random() < 0.25:
            options["open"] = str(rng.choice(["always", "gated"]))
        with contextlib.suppress(ap.ModelError):
            project.link(str(rng.choice(ids)), str(rng.choice(ids)), **options)
    return project


def random_options(rng, kind, n):
    offered = {"assembly": int(rng.integers(1, n // 4 + 2))} if kind in ("associative", "buffer") else {}
    if kind == "associative":
        offered |= {"regulator": str(rng.choice(["nearest", "fixed"])), "synapses": "counting"}
        offered["threshold"] = int(rng.integers(1, 6))
    elif kind == "buffer":
        offered |= {"thinning": "subtractive", "level": int(rng.integers(1, 4))}
    return {name: value for name, value in offered.items() if rng.random() < 0.35}


def random_clock(rng, project):
    """Actions as the reference takes them."""
    if rng.random() < 0.3:
        return []
    clock = [("open", link, None) for link in project.links if rng.random() < 0.2]
    for node in project.nodes:
        told = {verb for verb in node.kind.actions if rng.random() < CHANCES[verb]}
        for verb in sorted(told - {"forget"} if "learn" in told else told):
            repeats = rng.integers(1, 3) if verb in ("present", "force", "suppress") else 1
            clock += [(verb, node.id, random_argument(rng, verb, project)) for _ in range(repeats)]
    return clock


CHANCES = {
    "present": 0.4,
    "force": 0.25,
    "suppress": 0.15,
    "reset": 0.08,
    "hold": 0.1,
    "normalize": 0.4,
    "learn": 0.4,
    "forget": 0.04,
    "limit": 0.1,
}


def random_argument(rng, verb, project):
    if verb == "present":
        return str(rng.choice(["a", "b", "c", "ё"]))
    if verb == "limit":
        return int(rng.integers(1, project.neurons // 3 + 2))
    if verb == "learn":
        return float(rng.choice([1, 1, 1, 1, 0.5, 0.1, 0, -0.3, -1]))
    if verb in ("force", "suppress"):
        most = project.neurons * 3 if rng.random() < 0.05 else project.assembly
        neurons = rng.integers(0, project.neurons, rng.integers(0, most + 1)).tolist()
        # With repeats, nothing but 0 and 1 would be read as a row of values.
        return neurons if max(neurons, default=0) > 1 else sorted(set(neurons))
    return None


def as_actions(clock):
    return [as_action(*action) for action in clock]


def as_action(verb, place, argument):
    if verb == "open":
        return (ap.send if place.effect == "excite" else ap.inhibit)(place.source, place.target, place.shift)
    return getattr(actions, verb)(place, *([] if argument is None else [argument]))


def synapses(sim, node):
    everyone = range(sim.project.neurons)
    return sim.synapses(node, everyone, everyone)


def picture(sim):
    """All that a user can see of a run at its present clock."""
    seen = {"clock": sim.clock, "line": sim.line, "output": list(sim.output), "points": list(sim.points)}
    for node in sim.project.nodes:
        seen[node.id] = [
            sim.active(node.id).tolist(),
            sim.changed(node.id),
            sim.names(node.id, 0),
            sim.best(node.id),
        ]
        if node.kind.name == "associative":
            seen[node.id] += [sim.threshold(node.id), synapses(sim, node.id).tobytes()]
            seen[node.id] += [(stored.name, stored.neurons.tolist()) for stored in sim.assemblies(node.id)]
    return seen
