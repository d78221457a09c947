"""Runs a net of formal neurons as a node: its state, one time step, and why a neuron fired."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial

import numpy as np

from apstudio.errors import ActionError, ModelError
from apstudio.i18n import _, ngettext
from apstudio.model.actions import Action
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.networks.formal.circuit import Circuit, Values, decode_layout
from apstudio.networks.formal.net import Net, Tap
from apstudio.networks.formal.parts import Junction, Output
from apstudio.networks.state_arrays import name_hashes, previous_indices
from apstudio.runtime import rng
from apstudio.runtime.behaviour import Behaviour, LinkInput, State, same_layout
from apstudio.runtime.explanation import Cause, Explanation

_MAX_ACTIVATION = 1e100


def _resolve_cell(net: Net, name: str) -> str:
    """Return the name of an input or neuron unchanged, and for an output the name of its neuron."""
    return net.neuron(name).name if isinstance(net.part(name), Output | Junction) else name


def _fed_values(net: Net, actions: Iterable[Action]) -> dict[str, float]:
    """Return the value that `feed` actions give each input or neuron. Of several, the greatest wins."""
    values: dict[str, float] = {}
    for action in actions:
        for given in action.details if action.verb == "feed" else ():
            try:
                for name, value in _parse_feed_argument(net, given).items():
                    values[name] = max(value, values.get(name, value))
            except ModelError as error:
                raise ActionError(
                    _("“{id}” cannot be fed. {reason}").format(id=action.node, reason=error)
                ) from None
    return values


def _parse_feed_argument(net: Net, given: str | tuple[float, ...]) -> dict[str, float]:
    if isinstance(given, str) and given.strip("01"):
        return {_resolve_cell(net, given): 1}
    choices = dict.fromkeys((tuple(part.name for part in net.inputs), net.start))
    for letters in choices:
        if len(letters) == len(given):
            return dict(zip(letters, map(float, given), strict=True))
    message = _("A word needs a value for each of {letters}, and this one has {count}.")
    letters_text = _(" or ").join(f"({', '.join(letters)})" for letters in choices)
    raise ModelError(message.format(letters=letters_text, count=len(given)))


class FormalNet(Behaviour):
    """Runs a net of formal neurons as a node of a project.

    In its state, `lines` has the current and delayed values of the inputs and neurons. `layout`, `wiring` and
    `keys` describe the net, so that those values survive an edit. `draw` is the clock of the last reset,
    which seeds the random choice of each threshold from its interval.

    Thresholds that are drawn at each clock depend only on the seed and the clock, so they need no state.
    `last_chance` is the last clock whose outcome depended on such a draw. It keeps a program's `settle` from
    mistaking a state that came back by chance for a cycle.
    """

    def __init__(self, project: Project, node: Node) -> None:
        super().__init__(project, node)
        self.net: Net = self.settings["net"]
        self._circuit = Circuit(self.net)
        self._index = {name: place for place, name in enumerate(self.net.cells)}
        keys = name_hashes((name, place < self._circuit.input_count) for name, place in self._index.items())
        self._identity: State = {"keys": keys, "wiring": self._circuit.wiring}
        self._output_cells = [
            (row, self._index[each.source]) for row, each in enumerate(self.net.outputs) if each.source
        ]
        self._has_threshold_intervals = any(len(each.thresholds) > 1 for each in self.net.neurons)
        self._has_linear_neurons = any(each.function == "linear" for each in self.net.neurons)
        self._redrawn_rows = [row for row, each in enumerate(self.net.neurons) if each.varies_each_clock]
        spans = [self.net.neurons[row].thresholds for row in self._redrawn_rows]
        self._redrawn_bounds = np.array([[span[end] for span in spans] for end in (0, -1)])
        self._cached_thresholds = lru_cache(maxsize=1)(
            partial(self._draw_thresholds, range(len(self.net.neurons)))
        )

    def initial(self) -> State:
        return {
            "lines": self._circuit.zero_lines(),
            "draw": np.zeros(1, np.int64),
            "last_chance": np.zeros(1, np.int64),
            "layout": self._circuit.layout,
            **self._identity,
        }

    def adapt_state(self, saved: State) -> State | None:
        # A state file may lack `keys` and `wiring`, and is then assumed to belong to this net.
        blank = self.initial()
        saved = {**self._identity, "last_chance": blank["last_chance"], **saved}
        cells, delayed = saved["keys"].size, max(np.size(saved.get("layout", ())) - 2, 0)
        sized: State = {
            "lines": np.zeros((cells + delayed, 1)),
            "layout": np.zeros(2 + delayed, np.int64),
            "keys": np.zeros(cells, np.uint64),
        }
        if not same_layout(saved, {**blank, **sized}) or saved["layout"][1] != cells:
            return None
        if (rows := decode_layout(saved["layout"])) is None:
            return None
        alike = range(cells) if np.array_equal(saved["wiring"], blank["wiring"]) else ()
        places = previous_indices(saved["keys"], blank["keys"], alike)
        held = dict(zip(rows, saved["lines"][:, 0].tolist(), strict=True))
        lines = [
            held.get((places.get(self._index[name], -1), delay), 0) for name, delay in self._circuit.rows
        ]
        return {**blank, "lines": np.array(lines, float)[:, None], "draw": saved["draw"]}

    def step(
        self, state: State, link_inputs: Sequence[LinkInput], actions: Sequence[Action], clock: int
    ) -> State:
        fed = _fed_values(self.net, actions)
        if _has_reset(actions):
            return {**self.initial(), "draw": np.array([clock * self._has_threshold_intervals], np.int64)}
        lines = self._circuit.step(state["lines"], self._thresholds(state, actions, clock))
        if self._depends_on_chance(state, actions):
            state = {**state, "last_chance": np.array([clock], np.int64)}
        inputs = lines[: self._circuit.input_count, 0]
        if len(inputs):
            for link_input in sorted(link_inputs, key=lambda each: each.link.effect == "inhibit"):
                if link_input.link.effect == "inhibit":
                    inputs[link_input.values > 0] = 0
                else:
                    inputs += link_input.values
        for name, value in fed.items():
            lines[self._index[name]] = value
        can_grow = self._has_linear_neurons or link_inputs
        if can_grow and (beyond := np.flatnonzero(np.abs(lines) > _MAX_ACTIVATION)).size:
            message = _("“{name}” in “{id}” has grown past {most:g}. Weaken its loop, or clear the activity.")
            raise ActionError(
                message.format(name=self.net.cells[beyond[0]], id=self.node.id, most=_MAX_ACTIVATION)
            )
        return state if np.array_equal(lines, state["lines"]) else {**state, "lines": lines}

    def output(self, state: State, port: str) -> Values:
        cells: Values = state["lines"][: self._circuit.cell_count, 0]
        if port != "out":
            return cells if len(cells) else np.zeros(1)
        shown = np.zeros(max(len(self.net.outputs), 1))
        for row, place in self._output_cells:
            shown[row] = cells[place]
        return shown

    def value(self, state: State, name: str) -> float:
        return float(state["lines"][self._index[_resolve_cell(self.net, name)], 0])

    def neuron_names(self) -> Sequence[str]:
        return self.net.cells

    def explain(
        self,
        before: State,
        after: State,
        link_inputs: Sequence[LinkInput],
        actions: Sequence[Action],
        clock: int,
        neuron: int,
    ) -> Explanation:
        if not self.net.cells:
            return Explanation("empty", _("The net is empty."))
        name = self.net.cells[neuron]
        fields = {"name": name, "value": self.value(after, name)}
        if _has_reset(actions):
            return Explanation("reset", _("{name} was silent because the net was reset.").format(**fields))
        if name in _fed_values(self.net, actions):
            return Explanation("fed", _("{name} was fed {value:.10g} in this clock.").format(**fields))
        if neuron < self._circuit.input_count:
            causes = tuple(_link_cause(each, neuron, clock) for each in link_inputs if each.values[neuron])
            if causes:
                text = _("Links gave the input {name} the value {value:.10g}.")
                return Explanation("linked", text.format(**fields), causes)
            return Explanation("not_fed", _("Nothing was fed to the input {name}.").format(**fields))
        row, part = neuron - self._circuit.input_count, self.net.neuron(name)
        total, causes = float(self._circuit.sums(before["lines"])[row, 0]), self._causes(before, name, clock)
        if part.smooth:
            text = _("{name} gave {value:.10g}: the {function} output for the sum {sum:.10g}.")
            return Explanation(
                "smooth", text.format(function=part.function, sum=total, **fields), causes, total
            )
        threshold = float(self._thresholds(before, actions, clock)[row, 0])
        if total >= threshold:
            reason = "reached"
            text = _("{name} fired: its sum {sum:.10g} reached its threshold {threshold:.10g}.")
        else:
            reason = "below"
            text = _("{name} was silent: its sum {sum:.10g} was below its threshold {threshold:.10g}.")
        text = text.format(sum=total, threshold=threshold, **fields)
        return Explanation(reason, text, causes, total, threshold)

    def _causes(self, before: State, name: str, clock: int) -> tuple[Cause, ...]:
        def value_at(tap: Tap) -> float:
            return float(before["lines"][self._circuit.rows[tap], 0])

        def cause(tap: Tap, text: str, amount: float = 0) -> Cause:
            ago = ngettext("{count} clock earlier", "{count} clocks earlier", tap.delay)
            sentence = text.format(source=tap.source, ago=ago.format(count=tap.delay), amount=amount)
            return Cause(sentence, self.node.id, self._index[tap.source], clock - tap.delay)

        causes = []
        for bundle in self.net.bundles[name]:
            forbidding = [tap for tap in bundle.forbidding if value_at(tap) > 0]
            text = (
                _("{source}, {ago}, would have added {amount:+.10g}, but its fibre was forbidden.")
                if forbidding
                else _("{source}, {ago}, added {amount:+.10g}.")
            )
            causes += [
                cause(tap, text, weight * value_at(tap)) for tap, weight in bundle.terms if value_at(tap)
            ]
            causes += [cause(tap, _("{source}, {ago}, forbade a fibre.")) for tap in forbidding]
        if bias := self.net.neuron(name).bias:
            causes.append(Cause(_("The bias added {amount:+.10g}.").format(amount=bias)))
        return tuple(causes)

    def _thresholds(self, state: State, actions: Sequence[Action], clock: int) -> Values:
        thresholds = self._cached_thresholds(int(state["draw"][0])).copy()
        if self._redrawn_rows:
            thresholds[self._redrawn_rows] = self._draw_thresholds(self._redrawn_rows, clock)
        return thresholds + _drift(actions)

    def _draw_thresholds(self, rows: Iterable[int], clock: int) -> Values:
        key = f"{self.settings['seed']}:thresholds:{self.node.key}:{clock}"
        spans = ((self.net.neurons[row].name, self.net.neurons[row].thresholds) for row in rows)
        drawn = [span[rng.salt(f"{key}:{name}") % len(span)] for name, span in spans]
        return np.array(drawn, float)[:, None]

    def _depends_on_chance(self, state: State, actions: Sequence[Action]) -> bool:
        """Return whether any neuron's firing in the next clock depends on which random threshold it draws."""
        if not self._redrawn_rows:
            return False
        sums = self._circuit.sums(state["lines"])[self._redrawn_rows, 0]
        lowest, highest = self._redrawn_bounds + _drift(actions)
        return bool(((lowest <= sums) & (sums < highest)).any())


def _drift(actions: Sequence[Action]) -> int:
    return sum(action.details[0] for action in actions if action.verb == "drift")


def _has_reset(actions: Sequence[Action]) -> bool:
    return any(action.verb == "reset" for action in actions)


def _link_cause(link_input: LinkInput, place: int, clock: int) -> Cause:
    link = link_input.link
    text = _("The link {link} carried {value:.10g}.").format(link=link, value=link_input.values[place])
    # Only neurons of the source's first output port can be explained further.
    return Cause(text, link.source, None if link.source_port or link.shift else place, clock - 1)
