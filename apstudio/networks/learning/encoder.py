"""Turns examples into the neuron patterns that reach a classifier, and defines the coders' interface."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.model.control_signals import resolve_actions
from apstudio.model.problems import structure_errors
from apstudio.model.project import Project
from apstudio.networks.learning import kernels
from apstudio.networks.learning.data import Dataset, Inputs
from apstudio.networks.learning.pathway import Pathway
from apstudio.networks.progress import Progress, ignore_progress, parallel_map
from apstudio.runtime import rng
from apstudio.runtime.explanation import Explanation
from apstudio.runtime.fields.arrays import Fields
from apstudio.runtime.fields.batches import PatternBatch
from apstudio.runtime.fields.commands import CommandCompiler
from apstudio.runtime.fields.drivers import Driver, LinkSource
from apstudio.runtime.kernels import log
from apstudio.runtime.kernels.jit import BitRows
from apstudio.runtime.kernels.recall import SCRATCH_ROWS
from apstudio.runtime.state import RunState, StateKey, aligned_zeros


class FittedCoder(Protocol):
    """The immutable learned state of a row coder or picture coder. It turns examples into patterns."""

    @property
    def settings(self) -> Mapping[str, Any]:
        """The values of the coder's options at the time when it was fitted."""

    def prepare(self, inputs: Inputs) -> NDArray[Any]:
        """Validate the examples, and convert them to an array with a row for each, ready for `self.code`."""

    def code(self, prepared: NDArray[Any]) -> NDArray[np.uint64]:
        """Return the pattern of active neurons, as packed bits, for each row that `prepare` returned."""

    def arrays(self) -> dict[str, NDArray[Any]]: ...


class Coder(Driver):
    """The runtime of a node that turns rows or pictures into patterns, once it is fitted to examples."""

    @abstractmethod
    def candidates(self, dataset: Dataset) -> Sequence[FittedCoder]:
        """Fit the coder to the examples once for each setting that tuning should try, the default first."""

    def explain(self, neuron: int, actions: Sequence[Action], sources: Sequence[LinkSource]) -> Explanation:
        text = _("It is silent: nothing that was presented in this clock holds it.")
        return Explanation("not_presented", text)


class Encoder:
    """Computes the patterns that reach a classifier, on its own copy of the nodes that lead to it.

    Any associative fields among those nodes get their synapses from the simulation's `state`.
    """

    def __init__(self, pathway: Pathway, state: RunState | None = None) -> None:
        if errors := structure_errors(pathway.project):
            raise ModelError("\n".join(map(str, errors)))
        self.pathway, project = pathway, _plain_copy(pathway)
        self._fields = fields = Fields(project)
        own = {StateKey.of(project, node): node.id for node in project.nodes}
        self.state = RunState(
            nodes=tuple(s for s in (state or RunState()).nodes if s.learned and s.state_key in own)
        )
        for saved in self.state.nodes:
            fields.load_state(own[saved.state_key], replace(saved, scales={}))
        compiler = CommandCompiler(project, fields.index_of, fields.masks)
        clocks = [
            compiler.compile(resolve_actions(project, actions), 0).others for actions in pathway.clocks()
        ]
        self._commands = np.concatenate(clocks)
        self._bounds = np.array([0, *accumulate(map(len, clocks))])
        self._always = compiler.always_open()
        self._coders = np.array(
            [(fields.index_of[node.id], pathway.last[node.id]) for node in pathway.coders]
        )
        self._shifts = np.array(
            [rng.thinning_shifts(project.seed, at, project.neurons) for at in fields.levels]
        )

    def encode(
        self, codings: Mapping[str, FittedCoder], inputs: Inputs, progress: Progress = ignore_progress
    ) -> PatternBatch:
        """Return the pattern that reaches the classifier for each example, given the fitted coders by ID."""
        ordered = [codings[node.id] for node in self.pathway.coders]
        prepared = [coding.prepare(inputs) for coding in ordered]

        def code_block(first: int) -> tuple[BitRows, NDArray[np.int64]]:
            pairs = zip(ordered, prepared, strict=True)
            codes = self._run([coding.code(rows[first : first + kernels.BLOCK]) for coding, rows in pairs])
            return codes, np.bitwise_count(codes).sum(axis=1, dtype=np.int64)

        blocks = parallel_map(code_block, range(0, len(inputs), kernels.BLOCK), progress)
        sizes = np.concatenate([np.empty(0, np.int64), *(block_sizes for _codes, block_sizes in blocks)])
        batch = PatternBatch.from_sizes(np.empty(sizes.sum(), np.int32), sizes)
        # Each block of bits is freed once it is converted to indices, so no pattern is held twice.
        while blocks:
            codes = blocks.pop()[0]
            kernels.list_codes(codes, batch.starts[len(blocks) * kernels.BLOCK :], batch.neurons)
        return batch

    def _run(self, codes: list[BitRows]) -> BitRows:
        fields, results = self._fields, np.empty_like(codes[0])
        nodes, words = fields.outputs.shape
        # Each call has its own copy of the fields, so that threads can share the encoder.
        kernels.run_structure(
            np.stack(codes) if len(codes) > 1 else codes[0][None],
            self._coders,
            self._commands,
            self._bounds,
            self._always,
            fields.table.copy(),
            fields.outputs.copy(),
            aligned_zeros((2 * nodes, words)),
            self._shifts,
            np.empty(fields.project.neurons, np.int32),
            aligned_zeros((SCRATCH_ROWS, words)),
            np.empty(nodes * (log.HEADER + words), np.int64),
            fields.index_of[self.pathway.classifier],
            results,
        )
        return results


def _plain_copy(pathway: Pathway) -> Project:
    """Return the nodes and links that lead to a classifier, as a project that the clock kernel can run.

    A row or picture coder becomes a plain coder. The classifier becomes a difference field, whose output is
    the pattern that the classifier would receive.
    """
    source = pathway.project
    project = Project(neurons=source.neurons, assembly=source.assembly, seed=source.seed)
    for node in pathway.nodes:
        if node.kind.driver:
            project.add(node.id, "difference" if node.kind.inputs else "coder", key=node.key)
        else:
            project.add(node.id, node.kind.name, key=node.key, **node.options)
    for link in pathway.links:
        project.link(link.source, link.target, effect=link.effect, shift=link.shift, open=link.open)
    return project
