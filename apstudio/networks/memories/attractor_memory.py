"""What Hopfield nets and BAMs share: taking cues and link inputs, storing patterns, and judging recall."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError, did_you_mean
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.networks.memories import explanations
from apstudio.networks.memories.pattern_matrix import (
    PatternMatrix,
    add_named_pattern,
    add_unnamed_patterns,
    check_value_count,
    empty_taught_state,
    has_valid_taught_state,
)
from apstudio.networks.memories.patterns import (
    Layer,
    Reals,
    Signs,
    corrupt_cue,
    layers_of,
    parse_sign_rows,
    signs_of,
)
from apstudio.runtime.behaviour import Behaviour, LinkInput, State
from apstudio.runtime.explanation import Explanation
from apstudio.runtime.rng import random_order

NO_RECALL = frozenset({"hold", "imprint", "forget"})
_NO_LEVELS = np.empty(0)


class RecallOutcome(NamedTuple):
    kind: Literal["pattern", "inverse", "spurious", "cycle", "moving", "silent"]
    name: str | None = None


class AttractorMemory(Behaviour):
    """The base class of the Hopfield net and the bidirectional associative memory (BAM).

    The state has each neuron's ±1, or 0 if unknown, in `signs`, real values in `levels` under the continuous
    rule, the learned patterns, and a counter `phase` whose meaning the subclass defines.
    """

    memory = frozenset({"taught", "names"})

    def __init__(self, project: Project, node: Node) -> None:
        super().__init__(project, node)
        self.project = project
        self.layers = layers_of(self.settings)
        self.size = sum(layer.size for layer in self.layers)
        self.bits = self.settings.get("coding") == "bits"
        self.pattern_error: str | None = None
        """Why the patterns stored in the project cannot be used, or None. Every clock then raises it."""
        patterns = self.settings["patterns"]
        try:
            check_value_count(len(patterns) * self.size)
            drawn = [pattern.signs(self.layers) for pattern in patterns]
        except ActionError as error:
            self.pattern_error, patterns, drawn = f"{node.id}: {error}", (), []
        self._drawn_names = [pattern.name for pattern in patterns]
        self._drawn = np.array(drawn, np.int8).reshape(len(drawn), self.size)
        self._stored: tuple[object, PatternMatrix] | None = None
        self._fixed_point: State | None = None
        self._unstable: tuple[PatternMatrix, list[str]] | None = None

    @property
    @abstractmethod
    def capacity(self) -> float:
        """Roughly how many random patterns the memory can store."""

    @abstractmethod
    def recall_step(self, state: State, clock: int) -> State:
        """Return the state after one clock of recall. At a fixed point, return `state` itself."""

    @abstractmethod
    def energy(self, state: State) -> float: ...

    @abstractmethod
    def weights(self, stored: PatternMatrix, steps: tuple[int, int] = (1, 1)) -> Reals:
        """Return the weight matrix, or only every `steps[0]`-th row and `steps[1]`-th column of it."""

    @abstractmethod
    def _unstable_mask(self, stored: PatternMatrix) -> NDArray[np.bool_]:
        """Return, for each stored pattern, whether recall leads away from it."""

    @abstractmethod
    def _explain_recall(self, before: State, after: State, clock: int, neuron: int) -> Explanation: ...

    def initial(self) -> State:
        return {**self._blank_activity(), **empty_taught_state(self.size)}

    def adapt_state(self, saved: State) -> State | None:
        blank = self.initial()
        fits = (
            saved.keys() == blank.keys()
            and all(saved[name].dtype == blank[name].dtype for name in blank)
            and (saved["signs"].shape, saved["phase"].shape) == ((self.size,), ())
            and saved["levels"].shape in ((0,), (self.size,))
            and has_valid_taught_state(saved, self.size)
        )
        return saved if fits else None

    def step(
        self, state: State, link_inputs: Sequence[LinkInput], actions: Sequence[Action], clock: int
    ) -> State:
        self._require_valid_patterns()
        verbs = {action.verb for action in actions}
        inputs = self._layer_inputs(state, link_inputs, actions, clock)
        state = self._apply_learning(state, actions)
        if "reset" in verbs:
            return {**state, **self._blank_activity()}
        if inputs:
            return self._apply_inputs(state, inputs, verbs)
        if verbs & NO_RECALL or state is self._fixed_point:
            return state
        if (after := self.recall_step(state, clock)) is state:
            self._fixed_point = state
        return after

    def output(self, state: State, port: str) -> Signs:
        return next((state["signs"][each.span] for each in self.layers if each.name == port), state["signs"])

    def overlaps(self, state: State) -> Mapping[str, float]:
        stored = self.stored(state)
        shares = ((stored.matrix @ state["signs"]).astype(float) / self.size).tolist()
        return {name: shares[place] for name, place in stored.indices.items()}

    def explain(
        self,
        before: State,
        after: State,
        link_inputs: Sequence[LinkInput],
        actions: Sequence[Action],
        clock: int,
        neuron: int,
    ) -> Explanation:
        verbs, layer = {action.verb for action in actions}, self.layer_of(neuron)
        inputs = self._layer_inputs(before, link_inputs, actions, clock)
        if "reset" in verbs:
            return Explanation("reset", _("The memory was reset, so the neuron is unknown."))
        if layer in inputs:
            cues = [action for action in actions if self._cued_layer(action) == layer]
            return explanations.explain_input(
                self.project,
                neuron - layer.start,
                int(after["signs"][neuron]),
                [(cue, self._cue(before, cue, clock)) for cue in cues],
                self._link_inputs(layer, link_inputs),
                clock,
            )
        if inputs and not after["signs"][layer.span].any():
            return Explanation("cleared", _("The other layer was given a cue, which made this one unknown."))
        if verbs & NO_RECALL:
            text = _("There was no recall in this clock, so the neuron stayed as it was.")
            return explanations.explain_unchanged("held", text, self.node.id, neuron, clock)
        if inputs:  # The other layer of a BAM was set, so that layer updated this one.
            before = {**before, "phase": np.array(int(self.layers[1] in inputs))}
        return self._explain_recall(before, after, clock, neuron)

    def store(self, state: State, patterns: Iterable[Any]) -> State:
        return add_unnamed_patterns(state, self._require_complete(self._parse_rows(patterns)))

    def stored(self, state: State) -> PatternMatrix:
        if self._stored is None or self._stored[0] is not state["taught"]:
            self._stored = state["taught"], PatternMatrix(self._drawn_names, self._drawn, state)
        return self._stored[1]

    def pattern(self, state: State, name: str) -> Signs:
        self._require_valid_patterns()
        stored = self.stored(state)
        if name not in stored.indices:
            message = _("“{id}” keeps no pattern called “{name}”.").format(id=self.node.id, name=name)
            raise ActionError(message + did_you_mean(name, stored.indices))
        row: Signs = stored.rows[stored.indices[name]]
        return row

    def outcome(self, state: State) -> RecallOutcome:
        signs = state["signs"]
        if not signs.any():
            return RecallOutcome("silent")
        if (following := self.recall_step(state, 0)) is not state:
            # Symmetric weights allow no cycle longer than two clocks.
            third = self.recall_step(following, 0)
            returns = all(np.array_equal(third[name], state[name]) for name in ("signs", "levels", "phase"))
            return RecallOutcome("cycle" if returns else "moving")
        stored = self.stored(state)
        matches = stored.matrix @ signs
        if self.size in matches:
            return RecallOutcome("pattern", stored.names[matches.argmax()])
        if -self.size in matches:
            return RecallOutcome("inverse", stored.names[matches.argmin()])
        return RecallOutcome("spurious")

    def unstable(self, state: State) -> list[str]:
        stored = self.stored(state)
        if self._unstable is None or self._unstable[0] is not stored:
            names = [stored.names[each] for each in np.flatnonzero(self._unstable_mask(stored))]
            self._unstable = stored, names
        return list(self._unstable[1])

    def values(self, state: State) -> NDArray[Any]:
        """Return the neurons' values for the weighted sums: ±1, 0/1 if `self.bits`, or continuous levels."""
        return self.encode(state["signs"])

    def encode(self, signs: Signs) -> Signs:
        return np.maximum(signs, 0) if self.bits else signs

    def layer(self, side: str) -> Layer:
        for layer in self.layers:
            if layer.name == side:
                return layer
        raise ActionError(_("“{id}” has just one layer. Leave the side out.").format(id=self.node.id))

    def layer_of(self, neuron: int) -> Layer:
        return self.layers[0] if neuron < self.layers[0].size else self.layers[1]

    def _require_valid_patterns(self) -> None:
        if self.pattern_error:
            raise ActionError(self.pattern_error)

    def _activity(self, signs: Signs, phase: int = 0) -> State:
        return {"signs": signs, "levels": _NO_LEVELS, "phase": np.array(phase, np.int64)}

    def _blank_activity(self) -> State:
        return self._activity(np.zeros(self.size, np.int8))

    def _apply_inputs(self, state: State, inputs: Mapping[Layer, Signs], verbs: set[str]) -> State:
        """Return the state after a clock in which cues or links set each layer in `inputs` to its values."""
        return {**state, **self._activity(inputs[self.layers[0]])}

    def _parse_rows(self, given: Iterable[Any]) -> Signs:
        return self._decode(given, self.size)

    def _decode(self, given: Any, width: int) -> Signs:
        rows = parse_sign_rows(given, width)
        return signs_of(rows > 0) if self.bits else rows

    def _require_complete(self, rows: Signs) -> Signs:
        if not rows.all():
            message = _(
                "A pattern for “{id}” to keep needs 1 or −1 for every neuron; 0 means unknown. "
                "If yours are 0 and 1, pass 2 * x - 1."
            )
            raise ActionError(message.format(id=self.node.id))
        return rows

    def _layer_inputs(
        self, state: State, link_inputs: Sequence[LinkInput], actions: Sequence[Action], clock: int
    ) -> dict[Layer, Signs]:
        """Return, for each layer that gets cues or link inputs in this clock, the sign of their sum."""
        inputs = {}
        for layer in self.layers if link_inputs or actions else ():
            votes = [self._cue(state, each, clock) for each in actions if self._cued_layer(each) == layer]
            votes += [link_input.values for link_input in self._link_inputs(layer, link_inputs)]
            if votes:
                inputs[layer] = np.sign(np.sum(votes, axis=0)).astype(np.int8)
        return inputs

    def _link_inputs(self, layer: Layer, link_inputs: Sequence[LinkInput]) -> list[LinkInput]:
        """Return the layer's link inputs, with inhibitory ones negated and all-zero ones left out."""
        return [
            LinkInput(link, values if link.effect == "excite" else -values)
            for link, values in link_inputs
            if (link.target_port == "b") == (layer.name == "b") and values.any()
        ]

    def _cued_layer(self, action: Action) -> Layer | None:
        return self.layer(action.details[-1]) if action.verb == "cue" else None

    def _cue(self, state: State, action: Action, clock: int) -> Signs:
        given, noise, erase, side = action.details
        layer = self.layer(side)
        if isinstance(given, str):
            values = self.pattern(state, given)[layer.span]
        else:
            values = self._decode([given], layer.size)[0]
        name = given if isinstance(given, str) else ""
        order = random_order(self._rng_key(f"noise:{side}:{name}", clock), layer.size)
        return corrupt_cue(values, order[: round(noise * layer.size)], erase)

    def _rng_key(self, purpose: str, clock: int) -> str:
        return f"{self.settings['seed']}:{self.node.key}:{clock}:{purpose}"

    def _apply_learning(self, state: State, actions: Sequence[Action]) -> State:
        if any(action.verb == "forget" for action in actions):
            state = {**state, **empty_taught_state(self.size)}
        for action in actions:
            if action.verb == "imprint":
                state = self._imprint(state, *action.details)
        return state

    def _imprint(self, state: State, name: str, a: Any, b: Any) -> State:
        if name in self._drawn_names:
            message = _("“{id}” has a drawn pattern called “{name}”. Choose another name.")
            raise ActionError(message.format(id=self.node.id, name=name))
        row = state["signs"].copy()
        for side, given in (("a", a), ("b", b)):
            if given is not None:
                layer = self.layer(side)
                row[layer.span] = self._require_complete(self._decode([given], layer.size))[0]
        if not row.all():
            message = _("Some neurons of “{id}” are unknown. Give imprint the values, or give a cue first.")
            raise ActionError(message.format(id=self.node.id))
        return add_named_pattern(state, name, row)
