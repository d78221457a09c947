"""Measures how well a Hopfield net or BAM recalls random patterns as more of them are stored."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from apstudio.model.project import Project
from apstudio.networks.memories.attractor_memory import AttractorMemory
from apstudio.networks.memories.bam import Bam
from apstudio.networks.memories.patterns import signs_of

CUE_NOISE = 0.1
MIN_OVERLAP = 0.9

_MAX_LAYER_SIZE = 1024
# These settings cannot recall on packed bits, so they are measured on smaller nets.
_MAX_SLOW_SIZES = {"asynchronous": 512, "projection": 256, "continuous": 128}
_MAX_TRIALS = 30
_LOADS = 15
_MIN_PATTERNS = 8
_CAPACITIES = 3
# The number is odd, so that a cycle of two clocks does not pass for a fixed point.
_CLOCKS = 25
# Small nets vary more from trial to trial and cost less, so they are tested with more cues.
_PROBED_NEURONS = 40_000
_MIN_PROBES, _MAX_PROBES = 60, 300


@dataclass(frozen=True)
class CapacityCurve:
    sizes: tuple[int, ...]
    """The numbers of neurons in the measured layers. A very large memory is scaled down to measure it."""
    capacity: float
    """The number of patterns that theory says a memory with layers of `sizes` can store."""
    loads: tuple[int, ...]
    """The numbers of stored patterns at which recall was measured."""
    stable: tuple[float, ...]
    """For each number of stored patterns, the fraction of them that recall leaves exactly as they are."""
    recalled: tuple[float, ...]
    """For each number of stored patterns, the fraction of noisy cues that are recalled almost exactly."""


def measure_capacity(kind: str, options: Mapping[str, Any]) -> CapacityCurve:
    """Measure, repeatably, how recall falls as a "hopfield" or "bam" node stores more random patterns."""
    largest = min(
        _MAX_SLOW_SIZES.get(options.get(name, ""), _MAX_LAYER_SIZE) for name in ("rule", "updating")
    )
    sizes = {name: min(options[name], largest) for name in ("neurons", "neurons_b") if name in options}
    project = Project()
    project.add("M", kind, **{**options, **sizes, "patterns": ()})
    # Importing this loads the kernels, which the window must not do when it imports its panels.
    from apstudio.networks.memories.hopfield import Hopfield

    memory = (Bam if kind == "bam" else Hopfield)(project, project.node("M"))
    most = max(math.ceil(min(_CAPACITIES * memory.capacity, memory.size)), _MIN_PATTERNS)
    loads = tuple(np.unique(np.linspace(1, most, _LOADS).round()).astype(int).tolist())
    stable, recalled = zip(*(_measure_load(memory, load) for load in loads), strict=True)
    return CapacityCurve(tuple(each.size for each in memory.layers), memory.capacity, loads, stable, recalled)


def _measure_load(memory: AttractorMemory, load: int) -> tuple[float, float]:
    """Store `load` random patterns, and return the fractions that are stable and that noisy cues recall."""
    rng, cued = np.random.default_rng(load), memory.layers[0]
    probes = min(max(_PROBED_NEURONS // memory.size, _MIN_PROBES), _MAX_PROBES)
    noise = signs_of(np.arange(cued.size) >= round(CUE_NOISE * cued.size))
    stable, recalled = [], []
    for _trial in range(min(math.ceil(probes / load), _MAX_TRIALS)):
        patterns = signs_of(rng.integers(2, size=(load, memory.size)))
        state, probed = memory.store(memory.initial(), patterns), patterns[:probes]
        cues = probed[:, cued.span] * rng.permuted(np.tile(noise, (len(probed), 1)), axis=1)
        wanted = memory.encode(probed)
        stable.append((memory.recall(state, probed, _CLOCKS) == wanted).all(axis=1))
        overlaps = 2 * (memory.recall(state, cues, _CLOCKS) == wanted).mean(axis=1) - 1
        recalled.append(overlaps > MIN_OVERLAP)
    return float(np.mean(stable)), float(np.mean(recalled))
