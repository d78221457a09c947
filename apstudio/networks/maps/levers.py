"""Measures how far clamping each concept of a map (a lever) moves a target concept. This loads numba.

It gives the same results as `CognitiveMap.infer_many`, but faster: many runs advance side by side, and only
the target's level is recorded. A run that may be either cycling or slowly settling is handed to the ordinary
inference.
"""

import numpy as np
from numpy.typing import NDArray

from apstudio.networks.maps import kernels
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.inference import TAIL_STEPS, Stepper
from apstudio.networks.maps.links import Clamps, Floats, Indices
from apstudio.networks.progress import Progress, parallel_map

_RUNS_TOGETHER = 64
_MAX_LOGGED_STEPS = 1_000_000
_CHECKSUMS = 4
_SAME_STATE = 1e-14
_LEVEL, _MOVE, _STATE = 0, 1, slice(2, None)


class LeverRuns:
    """Runs a map with each of many concepts (levers) clamped in turn, on top of the clamps in `others`."""

    def __init__(self, cognitive_map: CognitiveMap, target: int, others: Clamps) -> None:
        self._map, self._target, self._others = cognitive_map, target, dict(others)
        recipe, count = cognitive_map.recipe, len(cognitive_map.concepts)
        self._stepper = Stepper(cognitive_map, recipe)
        clamped = np.array(list(map(cognitive_map.index, others)), np.int32)
        self._start = np.full(count, recipe.start)
        self._start[clamped] = list(others.values())
        self._held = np.concatenate([clamped, self._stepper.frozen])
        self._by_effect = np.argsort(cognitive_map.links.effects, kind="stable").astype(np.int32)
        effects = cognitive_map.links.effects[self._by_effect]
        self._bounds = np.searchsorted(effects, range(count + 1)).astype(np.int32)
        # States are compared by random weighted sums of their levels. A sum's weights add up to 1 at most, so
        # it changes no more than a level does.
        self._mixing = np.random.default_rng(0).uniform(0.5, 1, count) / -(-count // _CHECKSUMS)
        # From all zeros, with an odd activation function, the run with a clamp of −1 is the negative of the
        # run with 1.
        self._is_symmetric = recipe.lowest == -1 and recipe.rule != "rescale" and not self._start.any()

    def effects(self, levers: Indices, progress: Progress) -> list[tuple[float, bool]]:
        """Return each lever's effect on the target concept, and whether its runs settled.

        An effect is the target's level with the lever clamped at 1, minus that with it at the lowest level.
        """
        size = int(np.clip(_MAX_LOGGED_STEPS // self._map.recipe.max_steps, 1, _RUNS_TOGETHER))
        batches = [levers[first : first + size] for first in range(0, len(levers), size)]
        return [each for batch in parallel_map(self._compare, batches, progress) for each in batch]

    def _compare(self, levers: Indices) -> list[tuple[float, bool]]:
        high, steady = self._run(levers, 1)
        lowest = self._map.recipe.lowest
        low, low_steady = (-high, steady) if self._is_symmetric else self._run(levers, lowest)
        return list(zip((high - low).tolist(), (steady & low_steady).tolist(), strict=True))

    def _run(self, levers: Indices, level: float) -> tuple[Floats, NDArray[np.bool_]]:
        """Clamp each of `levers` at `level` in its own run. Return the target's levels and which settled."""
        recipe = self._map.recipe
        means, steady = np.empty(len(levers)), np.zeros(len(levers), bool)
        running = np.arange(len(levers))
        levels = np.repeat(self._start[:, None], len(levers), axis=1)
        levels[levers, running] = level
        log = np.empty((0, 2 + _CHECKSUMS, len(levers)))
        while len(running) and len(log) < recipe.max_steps:
            steps = min(max(len(log) // 2, 8), recipe.max_steps - len(log))
            log = np.concatenate([log, self._advance(levers[running], levels, steps)])
            still = log[:, _MOVE] <= recipe.tolerance
            repeats = _gaps_to_last(log) <= min(_SAME_STATE, recipe.tolerance)
            ended = still.any(axis=0) | repeats.any(axis=0)
            for column in np.flatnonzero(ended):
                run, history = running[column], log[:, _LEVEL, column]
                steady[run] = still[:, column].any()
                if steady[run]:
                    means[run] = history[still[:, column].argmax()]
                else:
                    means[run] = history[np.flatnonzero(repeats[:, column])[-1] + 1 :].mean()
            running, levels, log = running[~ended], levels.compress(~ended, 1), log.compress(~ended, 2)
        if len(running):
            means[running] = log[-TAIL_STEPS:, _LEVEL].mean(axis=0)
            # A run is redone in full if it nearly repeats a state, as both a cycle and a decaying oscillation
            # do, or if the log is too short to average.
            nearly = (_gaps_to_last(log) <= recipe.tolerance).any(axis=0)
            doubtful = running[nearly | (len(log) <= TAIL_STEPS)]
            clamps = [self._others | {self._map.concepts[lever]: level} for lever in levers[doubtful]]
            means[doubtful] = self._stepper.run(clamps).means()[:, self._target]
        return means, steady

    def _advance(self, levers: Indices, levels: Floats, steps: int) -> Floats:
        log = np.zeros((steps, 2 + _CHECKSUMS, len(levers)))
        links = self._stepper.wiring, self._by_effect, self._bounds
        kernels.advance_together(*links, self._held, levers, self._target, self._mixing, levels, log)
        return log


def _gaps_to_last(log: Floats) -> Floats:
    """Return how far each earlier state of a run is from its last, with a row per step and a column per run.

    A gap near 0 means that the run has returned to that state, so it cycles. Keeping every state would take
    too much memory, so `log` holds a few checksums of the levels, and those are compared.
    """
    gaps: Floats = np.abs(log[:-1, _STATE] - log[-1, _STATE]).max(axis=1)
    return gaps
