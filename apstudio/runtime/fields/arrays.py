"""Holds the state of all fields and name coders in arrays, and answers queries about their outputs."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import N_, _
from apstudio.model.actions import Neurons
from apstudio.model.control_signals import ClockSignals
from apstudio.model.elements import Link, Node, shift_offset
from apstudio.model.fields import assembly_size, synapse_bits
from apstudio.model.memory_limits import validate_synapse_memory
from apstudio.model.project import Project
from apstudio.runtime import rng
from apstudio.runtime.fields import batches
from apstudio.runtime.fields.assembly_index import Peaks
from apstudio.runtime.fields.batches import PatternBatch
from apstudio.runtime.fields.drivers import Drivers, LinkSource
from apstudio.runtime.fields.masks import Masks
from apstudio.runtime.fields.memory import FieldMemory, is_pattern
from apstudio.runtime.kernels import bits, layout
from apstudio.runtime.kernels.recall import SCRATCH_ROWS, sum_synapses
from apstudio.runtime.state import NodeState, RunState, StateKey, StoredAssembly, aligned_zeros
from apstudio.runtime.unit import sort_by_overlap

_ROLES = {
    "coder": layout.CODER,
    "number": layout.CODER,
    "buffer": layout.BUFFER,
    "difference": layout.DIFFERENCE,
    "associative": layout.ASSOCIATIVE,
}
_REGULATORS = {"exact": layout.EXACT, "nearest": layout.NEAREST, "fixed": layout.FIXED}
_MAX_ASSEMBLIES_IN_PATTERN = 2
_FIELDS_IN_HUGE_PAGES = 4
"""How many fields get faster huge memory pages for their synapses. Those pages can waste memory."""
_OVERSIZED = N_(
    "“{id}” learned a pattern of more than twice its m neurons, so it cannot recall it whole. "
    "Teach the names one by one, or normalize the pattern in a buffer first."
)
_SPANS_IGNORED = N_(
    "“{id}” keeps the scale that the fields learned with. "
    "Its new “spans” applies once you forget the learning."
)


class Fields:
    """Holds the outputs, settings and synapses of all coders and fields, in arrays for the kernels."""

    graded = False

    def __init__(self, project: Project, state: RunState | None = None) -> None:
        """Restore the clock, masks and number coders' scales of `state`. `load_state` restores each node."""
        self.project = project
        state = state or RunState()
        keys = {StateKey.of(project, node) for node in project.nodes}
        matching = [saved for saved in state.nodes if saved.state_key in keys]
        self.masks = Masks(project, [saved for saved in matching if saved.learned])
        self.masks.restore(state.names, state.nodes)
        nodes = [node for node in project.nodes if not node.kind.behaviour]
        self.index_of = {node.id: index for index, node in enumerate(nodes)}
        self.outputs = aligned_zeros((len(nodes), bits.words_for(project.neurons)))
        self.table = np.zeros(len(nodes), layout.FIELD)
        self.levels: list[int] = sorted({node.options.get("level", 0) for node in nodes})
        for field, node in zip(self.table, nodes, strict=True):
            self._configure(field, node)
        self.memories: dict[str, FieldMemory] = {}
        """The memory of each field that has learned something."""
        self.drivers = Drivers(project)
        self.clock = state.clock
        self.warnings = [
            (coder, _SPANS_IGNORED) for coder, scale in self.masks.scales.items() if scale.ignores_spans
        ]
        """Pairs of a node ID and an untranslated warning, which the simulation removes and reports."""
        self._always_into: dict[str, list[Link]] = {node: [] for node in project.graph}
        for link in project.always_open:
            self._always_into[link.target].append(link)
        self._counts = self.table["count"]
        self._outputs_outdated = not all(self.masks.agree_with(saved.scales or {}) for saved in matching)
        """Whether a number coder's scale has changed, so that the saved outputs would decode wrongly."""

    def index(self, node: str) -> int:
        if not isinstance(node, str) or node not in self.index_of:
            raise ActionError(_("“{id}” is not a field.").format(id=self.project.node(node).id))
        return self.index_of[node]

    def set_memory(self, node: str, memory: FieldMemory | None) -> None:
        field = self.table[self.index_of[node]]
        field["synapses"], field["resting"] = memory.synapses.ctypes.data if memory else 0, False
        if memory:
            self.memories[node] = memory
        else:
            del self.memories[node]

    def links_into(self, node: str, signals: ClockSignals) -> Iterable[Link]:
        """Return the links that lead to the node and are open in a clock with these signals."""
        opened = [link for link in signals.opened if link.target == node]
        return dict.fromkeys(self._always_into[node] + opened)

    def link_sources(
        self, node: str, signals: ClockSignals, clock: int, output_at: Callable[[str, int], Neurons]
    ) -> list[LinkSource]:
        """Return what each open link brings to the node in a clock, reading outputs with `output_at`."""
        sources = []
        for link in self.links_into(node, signals):
            # A coder's output arrives within the clock, and a field's arrives in the next.
            sent_at = clock - bool(self.project.node(link.source).kind.inputs)
            neurons = output_at(link.source, sent_at)
            sources.append(LinkSource(link, sent_at, neurons, self.shifted(neurons, link)))
        return sources

    def shifted(self, neurons: Neurons, link: Link, direction: int = 1) -> Neurons:
        """Return the neuron numbers rotated by the link's shift or, with `direction` −1, rotated back."""
        size = self.project.neurons
        return (neurons + direction * shift_offset(link.shift, size)) % size if link.shift else neurons

    def synaptic_sums(self, node: str, firing: Neurons) -> NDArray[np.int64]:
        """Return each neuron's input from the `firing` neurons through the field's own synapses."""
        size = self.project.neurons
        sums = np.zeros(size, np.int64)
        if memory := self.memories.get(node):
            planes = np.zeros((SCRATCH_ROWS, self.outputs.shape[1]), np.uint64)
            used = sum_synapses(memory.synapses, self._pack(firing), np.empty(size, np.int32), planes)
            for plane in planes[:used][::-1]:
                sums = 2 * sums + np.unpackbits(plane.view(np.uint8), count=size, bitorder="little")
        return sums

    def width(self, node: str, port: str = "") -> int:
        return self.project.neurons

    def neuron_names(self, node: str) -> Sequence[str]:
        return ()

    def sample(self, node: str, port: str) -> tuple[Neurons, int]:
        return self.active(node), self.count(node)

    def count(self, node: str) -> int:
        return int(self._counts.item(self.index_of[node]))

    def active(self, node: str) -> Neurons:
        return bits.neurons_of(self.outputs[self.index_of[node]])

    def changed(self, node: str) -> bool:
        return bool(self.table["changed_at"][self.index_of[node]] == self.clock)

    def threshold(self, node: str) -> int:
        return int(self.table["threshold"][self.associative_index(node)])

    def fingerprint(self, node: str) -> int:
        return bits.digest(self.outputs[self.index_of[node]])

    version = fingerprint

    def knows(self, node: str, name: str) -> bool:
        return name in self.masks.known.assemblies or name in self.labels(node)

    def labels(self, node: str) -> dict[str, Neurons]:
        return self.memories[node].labels.assemblies if node in self.memories else {}

    def assembly(self, node: str, name: str) -> Neurons:
        """Return the neurons of the field's assembly with this label, or else the name's mask."""
        known = self.labels(node).get(name, self.masks.known.assemblies.get(name))
        return self.masks.of(name) if known is None else known

    def overlap(self, node: str, name: str) -> float:
        assembly = self.assembly(node, name)
        return bits.count_common(self.outputs[self.index_of[node]], self._pack(assembly)) / len(assembly)

    def overlap_with_node(self, node: str, other: str) -> float:
        common = bits.count_common(self.outputs[self.index(node)], self.outputs[self.index(other)])
        return common / self.count(other) if common else 0.0

    def peaks(self, node: str, patterns: PatternBatch, at_least: float, at_most: float) -> Peaks:
        """Return, by name, each assembly's best overlap with any of `patterns`, and that pattern's index.

        The assemblies are the field's labelled ones and other presented names' masks. The last pattern wins a
        tie. Best overlaps below `at_least` are left out, and any above `at_most` count as `at_most`.
        """
        peaks = self.masks.known.peaks(patterns, at_least, at_most)
        if labels := self.labels(node):
            masks = {name: peak for name, peak in peaks.items() if name not in labels}
            return masks | self.memories[node].labels.peaks(patterns, at_least, at_most)
        return peaks

    def best_matches(self, node: str, at_least: float) -> list[tuple[str, float]]:
        output = self.outputs[self.index_of[node]]
        best_matches = self.masks.known.best_matches(output, at_least)
        if labels := self.labels(node):
            masks = [match for match in best_matches if match[0] not in labels]
            return sort_by_overlap(masks + self.memories[node].labels.best_matches(output, at_least))
        return best_matches

    def stored_assemblies(self, node: str) -> list[StoredAssembly]:
        """Return a field's first `MAX_LISTED` and labelled assemblies. Unnamed ones are named by clock."""
        self.associative_index(node)
        if (memory := self.memories.get(node)) is None:
            return []
        labels = {neurons.tobytes(): label for label, neurons in sorted(memory.labels.assemblies.items())}
        names = {neurons.tobytes(): name for name, neurons in self.masks.known.assemblies.items()} | labels
        unnamed = _("learned at clock {clock}")
        return [
            StoredAssembly(
                names.get(pattern) or unnamed.format(clock=memory.taught.get(pattern)),
                np.frombuffer(pattern, np.int32),
            )
            for pattern in {**memory.taught, **labels}
        ]

    def has_learned(self, node: str) -> bool:
        driver = self.drivers.by_node.get(node)
        return driver.memory is not None if driver else node in self.memories

    def allocate_memories(self, nodes: Sequence[str]) -> dict[str, FieldMemory]:
        if reason := validate_synapse_memory(
            self.project.neurons, map(self.project.node, {*self.memories, *nodes})
        ):
            raise ActionError(reason)
        return {
            node: FieldMemory.blank(
                self.project.neurons,
                int(self.table["depth"][self.associative_index(node)]),
                huge_pages=number < _FIELDS_IN_HUGE_PAGES,
            )
            for number, node in enumerate(nodes, len(self.memories))
        }

    def memory_or_blank(self, node: str) -> FieldMemory:
        return self.memories.get(node) or self.allocate_memories([node])[node]

    def store(self, node: str, patterns: Iterable[Any]) -> None:
        memory = self.memory_or_blank(node)
        given = PatternBatch.from_rows(patterns, self.project.neurons)
        batches.store(memory.synapses, given)
        memory.scales.update(self.masks.calibrations())
        self.set_memory(node, memory)
        self.warn_if_oversized(node, np.diff(given.starts).max(initial=0))

    def warn_if_oversized(self, node: str, neurons: int, limit: int = 0) -> None:
        """Warn if a learned pattern of this many neurons is too large for the field to recall whole."""
        index = self.index_of[node]
        most = _MAX_ASSEMBLIES_IN_PATTERN * max(limit, self.table["assembly"].item(index))
        if neurons > most and self.table["regulator"][index] != layout.FIXED:
            self.warnings.append((node, _OVERSIZED))

    def recall(self, node: str, cues: Iterable[Any], clocks: int) -> list[Neurons]:
        index, size = self.associative_index(node), self.project.neurons
        return batches.recall(
            self.table, index, size, PatternBatch.from_rows(cues, size), clocks, self.table["assembly"][index]
        )

    def state(self, node: str) -> NodeState:
        index, memory = self.index_of[node], self.memories.get(node)
        arrays = {"output": self.active(node), "threshold": self.table["threshold"][[index]]}
        if (driver := self.drivers.by_node.get(node)) and driver.memory:
            arrays |= driver.memory.arrays()
        return NodeState(
            node,
            StateKey.of(self.project, self.project.node(node)),
            self.has_learned(node),
            arrays | (memory.arrays() if memory else {}),
            dict(self.labels(node)),
            dict(memory.scales) if memory else self.masks.calibrations(),
        )

    def load_state(self, node: str, state: NodeState) -> bool:
        field, size = self.table[self.index_of[node]], self.project.neurons
        output, threshold = (state.arrays.get(name, np.empty(0)) for name in ("output", "threshold"))
        if not is_pattern(output, size) or threshold.shape != (1,) or threshold.dtype != np.int64:
            return False
        if node in self.drivers.by_node:
            if state.learned and not self.drivers.load(node, state.arrays):
                return False
        elif "synapses" in state.arrays:
            if not (memory := FieldMemory.from_arrays(state.arrays, state.labels, size, field["depth"])):
                return False
            taught = (np.frombuffer(pattern, np.int32).copy() for pattern in memory.taught)
            if state.scales is None and self.masks.detect_changed_scale(taught):
                return False
            memory.scales.update(
                self.masks.calibrations(used_only=False) if state.scales is None else state.scales
            )
            if not self.masks.agree_with(memory.scales):
                return False
            self.set_memory(node, memory)
        if self._outputs_outdated:
            return True
        bits.add_neurons(self.outputs[self.index_of[node]], output.copy())
        field["count"], field["threshold"] = len(output), threshold[0]
        return True

    def associative_index(self, node: str) -> int:
        index = self.index(node)
        if self.table[index]["role"] != layout.ASSOCIATIVE:
            raise ActionError(_("“{id}” is not an associative field.").format(id=node))
        return index

    def _pack(self, neurons: Neurons) -> NDArray[np.uint64]:
        packed = np.zeros(self.outputs.shape[1], np.uint64)
        bits.add_neurons(packed, neurons)
        return packed

    def _configure(self, field: Any, node: Node) -> None:
        options = node.all_options()
        if node.kind.driver:
            field["role"] = layout.DIFFERENCE if node.kind.inputs else layout.CODER
        else:
            field["role"] = _ROLES[node.kind.name]
        field["assembly"] = assembly_size(self.project, node)
        field["regulator"] = _REGULATORS[options.get("regulator", "exact")]
        field["fixed_threshold"] = options.get("threshold", 1)
        field["depth"] = synapse_bits(node)
        field["subtractive"] = options.get("thinning") == "subtractive"
        field["level"] = self.levels.index(options.get("level", 0))
        field["salt"] = rng.salt(f"{self.project.seed}:learn:{node.key}")
        field["changed_at"] = -1
