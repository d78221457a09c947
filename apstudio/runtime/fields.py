"""The coders and fields of a project as arrays, and what can be read from them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import Neurons
from apstudio.model.project import Project
from apstudio.runtime import chance
from apstudio.runtime.catalogue import Catalogue, Peak
from apstudio.runtime.kernels import bits, layout
from apstudio.runtime.masks import Masks
from apstudio.runtime.memory import Memory
from apstudio.runtime.patterns import Patterns
from apstudio.runtime.state import Fit, NodeState, aligned_zeros
from apstudio.runtime.unit import ranked

_ROLES = {
    "coder": layout.CODER,
    "buffer": layout.BUFFER,
    "difference": layout.DIFFERENCE,
    "associative": layout.ASSOCIATIVE,
}


class Fields:
    """Row `index_of[node]` of `table` and of `outputs` is that node's. `FieldClock` advances them."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.masks = Masks(project)
        nodes = [node for node in project.nodes if not node.kind.behaviour]
        self.index_of = {node.id: index for index, node in enumerate(nodes)}
        self.outputs = aligned_zeros((len(nodes), bits.words_for(project.neurons)))
        self.table = np.zeros(len(nodes), layout.FIELD)
        self.table["role"] = [_ROLES[node.kind.name] for node in nodes]
        self.table["assembly"] = project.assembly
        self.table["salt"] = [chance.salt(f"{project.seed}:learn:{node.key}") for node in nodes]
        self.table["changed_at"] = -1
        self.memories: dict[str, Memory] = {}
        """Only of the fields that have learned."""
        self.clock = 0
        self._counts = self.table["count"]

    def index(self, node: str) -> int:
        if not isinstance(node, str) or node not in self.index_of:
            raise ActionError(_("“{id}” is not a field.").format(id=self.project.node(node).id))
        return self.index_of[node]

    def put_memory(self, node: str, memory: Memory | None) -> None:
        field = self.table[self.index_of[node]]
        field["synapses"], field["resting"] = memory.synapses.ctypes.data if memory else 0, False
        if memory:
            self.memories[node] = memory
        else:
            del self.memories[node]

    def count(self, node: str) -> int:
        return int(self._counts.item(self.index_of[node]))

    def active(self, node: str) -> Neurons:
        neurons = np.empty(self.count(node), np.int32)
        bits.list_neurons(self.outputs[self.index_of[node]], neurons)
        return neurons

    def changed(self, node: str) -> bool:
        return bool(self.table["changed_at"][self.index_of[node]] == self.clock)

    def threshold(self, node: str) -> int:
        return int(self.table["threshold"][self._associative(node)])

    def fingerprint(self, node: str) -> bytes:
        output: NDArray[np.uint64] = self.outputs[self.index_of[node]]
        return output.tobytes()

    def knows(self, node: str, name: str) -> bool:
        return name in self.masks.known.assemblies or name in self.labels(node)

    def labels(self, node: str) -> dict[str, Neurons]:
        return self.memories[node].labels.assemblies if node in self.memories else {}

    def assembly(self, node: str, name: str) -> Neurons:
        """What a name means in this field: its own label stands before the mask."""
        labelled = self.labels(node).get(name)
        return self.masks.of(name) if labelled is None else labelled

    def overlap(self, node: str, name: str) -> float:
        assembly, packed = self.assembly(node, name), np.zeros(self.outputs.shape[1], np.uint64)
        bits.add_neurons(packed, assembly)
        return bits.count_common(self.outputs[self.index_of[node]], packed) / len(assembly)

    def overlap_with_node(self, node: str, other: str) -> float:
        common = bits.count_common(self.outputs[self.index(node)], self.outputs[self.index(other)])
        return common / self.count(other) if common else 0.0

    def peaks(self, node: str, patterns: Patterns, at_least: float) -> list[Peak]:
        """The names and labels whose overlap with one of these outputs of the field reaches `at_least`."""
        peaks = self.masks.known.peaks(patterns, at_least)
        if labels := self.labels(node):
            peaks = [peak for peak in peaks if peak.name not in labels]
            peaks += self.memories[node].labels.peaks(patterns, at_least)
        return peaks

    def leaders(self, node: str, at_least: float) -> list[tuple[str, float]]:
        return ranked(peak[:2] for peak in self.peaks(node, Patterns.single(self.active(node)), at_least))

    def has_learned(self, node: str) -> bool:
        return node in self.memories

    def store(self, node: str, patterns: Iterable[Any]) -> None:
        self._associative(node)
        given = Patterns.given(patterns, self.project.neurons)
        memory = self.memories.get(node) or Memory.blank(self.project.neurons)
        memory.store(given)
        self.put_memory(node, memory)

    def recall(self, node: str, cues: Iterable[Any], clocks: int) -> list[Neurons]:
        assembly = int(self.table["assembly"][self._associative(node)])
        given = Patterns.given(cues, self.project.neurons)
        if node not in self.memories:
            return list(np.empty((len(given.starts) - 1, 0), np.int32))
        return self.memories[node].recall(given, assembly, clocks)

    def state(self, node: str) -> NodeState:
        index = self.index_of[node]
        arrays: dict[str, Any] = {"output": self.active(node), "threshold": self.table["threshold"][[index]]}
        if memory := self.memories.get(node):
            arrays["synapses"] = memory.synapses
        fit = Fit.of(self.project, self.project.node(node))
        return NodeState(node, fit, memory is not None, arrays, dict(self.labels(node)))

    def adopt(self, node: str, state: NodeState) -> bool:
        index, synapses = self.index_of[node], state.arrays.get("synapses")
        output, threshold = state.arrays.get("output"), state.arrays.get("threshold")
        if output is None or threshold is None or threshold.shape != (1,) or threshold.dtype != np.int64:
            return False
        if not all(map(self._is_pattern, (output, *state.labels.values()))) or not all(
            map(len, state.labels.values())
        ):
            return False
        if synapses is not None:
            if synapses.shape != (self.project.neurons, self.outputs.shape[1]) or synapses.dtype != np.uint64:
                return False
            self.put_memory(node, Memory(synapses, Catalogue(self.project.neurons)))
            for label, neurons in state.labels.items():
                self.memories[node].labels.put(label, neurons.copy())
        bits.add_neurons(self.outputs[index], output.copy())
        self.table[index]["count"], self.table[index]["threshold"] = len(output), threshold[0]
        return True

    def _is_pattern(self, neurons: Neurons) -> bool:
        """The kernels check no bounds, so nothing from a file reaches them unchecked."""
        if neurons.dtype != np.int32 or neurons.ndim != 1:
            return False
        return bool((np.diff(neurons.astype(np.int64), prepend=-1, append=self.project.neurons) > 0).all())

    def _associative(self, node: str) -> int:
        index = self.index(node)
        if self.table[index]["role"] != layout.ASSOCIATIVE:
            raise ActionError(_("“{id}” is not an associative field.").format(id=node))
        return index
