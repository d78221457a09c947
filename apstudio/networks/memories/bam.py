"""The bidirectional associative memory (BAM). In each clock one layer is updated from the other."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.networks.memories import explanations
from apstudio.networks.memories.attractor_memory import NO_RECALL, AttractorMemory
from apstudio.networks.memories.pattern_matrix import PatternMatrix
from apstudio.networks.memories.patterns import Layer, Reals, Signs, sign_or_previous, signs_of
from apstudio.runtime.behaviour import State
from apstudio.runtime.explanation import Explanation


class Bam(AttractorMemory):
    """Runs a bidirectional associative memory. The state's `phase` is 0 if A updates B next, and else 1."""

    @property
    def capacity(self) -> float:
        smaller = min(layer.size for layer in self.layers)
        return max(smaller / (2 * math.log2(max(smaller, 2))), 1)

    def recall_step(self, state: State, clock: int) -> State:
        stored, rows, phase = self.stored(state), state["signs"][None], int(state["phase"]) % 2
        if not rows.any():
            return state
        after = self._half_step(stored, rows, phase)
        # At a fixed point the phase must not change either, or `settle` would report a cycle.
        if np.array_equal(after, rows) and np.array_equal(self._half_step(stored, rows, 1 - phase), rows):
            return state
        return {**state, **self._activity(after[0], 1 - phase)}

    def recall(self, state: State, cues: Iterable[Any], clocks: int) -> Signs:
        self._require_valid_patterns()
        stored, rows = self.stored(state), self._parse_rows(cues)
        from_b = ~rows[:, self.layers[0].span].any(axis=1)
        for phase, chosen in enumerate((~from_b, from_b)):
            now = rows[chosen]
            for clock in range(clocks):
                before, now = now, self._half_step(stored, now, (phase + clock) % 2)
                if clock and np.array_equal(before, now):
                    break
            rows[chosen] = now
        return self.encode(rows)

    def energy(self, state: State) -> float:
        stored, rows = self.stored(state), state["signs"]
        a, b = (self._overlaps(stored, rows, layer).astype(float) for layer in self.layers)
        return 0 - float(a @ b)

    def weights(self, stored: PatternMatrix, steps: tuple[int, int] = (1, 1)) -> Reals:
        a, b = (stored.by_neuron[layer.span] for layer in self.layers)
        return a[:: steps[0]] @ b[:: steps[1]].T

    def _overlaps(self, stored: PatternMatrix, rows: Signs, layer: Layer) -> Reals:
        values = self.encode(rows[..., layer.span]).astype(stored.matrix.dtype)
        overlaps: Reals = values @ stored.matrix[:, layer.span].T
        return overlaps

    def _half_step(self, stored: PatternMatrix, rows: Signs, phase: int) -> Signs:
        target, rows = self.layers[1 - phase].span, rows.copy()
        source, matrix = self.layers[phase].span, stored.matrix
        values = self.encode(rows[:, source]).astype(matrix.dtype)
        sums = np.linalg.multi_dot([values, matrix[:, source].T, matrix[:, target]])
        signs = sign_or_previous(sums, rows[:, target])
        rows[:, target] = signs_of(signs > 0) if self.bits else signs
        return rows

    def _unstable_mask(self, stored: PatternMatrix) -> NDArray[np.bool_]:
        a, b = (self._half_step(stored, stored.rows, phase) != stored.rows for phase in (0, 1))
        return np.asarray((a | b).any(axis=1))

    def _apply_inputs(self, state: State, inputs: Mapping[Layer, Signs], verbs: set[str]) -> State:
        phase = 0 if self.layers[0] in inputs else 1
        active_layer = self.layers[phase]
        is_new = "cue" in verbs or not np.array_equal(inputs[active_layer], state["signs"][active_layer.span])
        if is_new or len(inputs) > 1:
            signs = [inputs.get(layer, np.zeros(layer.size, np.int8)) for layer in self.layers]
            return {**state, **self._activity(np.concatenate(signs), phase)}
        if verbs & NO_RECALL:
            return state
        # A link that stays open clamps its layer, and the other layer is updated from it.
        answered = self._half_step(self.stored(state), state["signs"][None], phase)[0]
        return {**state, **self._activity(answered, 1 - phase)}

    def _parse_rows(self, given: Iterable[Any]) -> Signs:
        """Convert patterns, each an (A, B) pair or a flat list, to rows with 0 for a layer not given."""
        if not np.iterable(given):
            raise ActionError(_("Give a list of pairs, or of rows."))
        pairs = [self._split_pair(each) for each in given]
        rows = np.zeros((len(pairs), self.size), np.int8)
        for side, layer in enumerate(self.layers):
            known = [number for number, pair in enumerate(pairs) if pair[side] is not None]
            rows[known, layer.span] = self._decode([pairs[number][side] for number in known], layer.size)
        return rows

    def _split_pair(self, given: Any) -> tuple[Any, Any]:
        a, b = self.layers
        count = len(given) if isinstance(given, list | tuple) or np.ndim(given) else 0
        if count == 2 and not np.isscalar(given[0]):
            return given[0], given[1]
        if count == self.size:
            return given[a.span], given[b.span]
        if count in (a.size, b.size):
            return (given, None) if count == a.size else (None, given)
        message = _("A row has {count} values, but the layers of “{id}” have {a} and {b} neurons.")
        raise ActionError(message.format(count=count, id=self.node.id, a=a.size, b=b.size))

    def _explain_recall(self, before: State, after: State, clock: int, neuron: int) -> Explanation:
        active_layer, stored = self.layers[int(before["phase"]) % 2], self.stored(before)
        if active_layer == self.layer_of(neuron) and self.recall_step(before, clock) is before:
            active_layer = self.layers[1 - self.layers.index(active_layer)]
        if active_layer == self.layer_of(neuron):
            text = _("It was the other layer's turn, so the neuron stayed as it was.")
            return explanations.explain_unchanged("other_turn", text, self.node.id, neuron, clock)
        weights = np.zeros(self.size)
        weights[active_layer.span] = stored.by_neuron[active_layer.span] @ stored.by_neuron[neuron]
        terms = self._overlaps(stored, before["signs"], active_layer) * stored.by_neuron[neuron]
        causes = explanations.pattern_causes(stored.names, terms)
        causes += explanations.neuron_causes(self.node.id, weights, self.values(before), clock - 1)
        return explanations.explain_sum(float(terms.sum()), causes)
