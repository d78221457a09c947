"""Advances all fields (layers of neurons) and their coders in time, and rewinds them to a past step."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.i18n import N_
from apstudio.model.actions import NO_NEURONS, Action, Neurons
from apstudio.model.control_signals import ClockSignals
from apstudio.model.project import Project
from apstudio.runtime import rng
from apstudio.runtime.explanation import Explanation
from apstudio.runtime.fields.arrays import Fields
from apstudio.runtime.fields.batches import PatternBatch
from apstudio.runtime.fields.commands import ClockCommands, CommandCompiler
from apstudio.runtime.fields.drivers import ClockContext, DriverStep, net_input
from apstudio.runtime.fields.memory import MAX_LISTED
from apstudio.runtime.fields.neuron_explaining import NeuronExplainer
from apstudio.runtime.fields.raster_bands import BandLayout
from apstudio.runtime.fields.usage_warnings import NOT_NORMALIZED, is_unnormalized
from apstudio.runtime.history import History
from apstudio.runtime.kernels import layout, log
from apstudio.runtime.kernels.clock import advance
from apstudio.runtime.kernels.jit import unchecked
from apstudio.runtime.kernels.recall import SCRATCH_ROWS
from apstudio.runtime.raster import Raster, RasterRequest
from apstudio.runtime.state import RunState, aligned_zeros

MAX_BLOCK_CLOCKS = 4096
_SIGNAL_BYTES = 8
_advance = unchecked(advance)

_WARNINGS = {
    layout.NOTHING_ACTIVE: N_(
        "“{id}” was told to learn with nothing active. Bring the pattern in one clock and learn in the next."
    ),
    layout.PATTERN_ARRIVING: N_(
        "“{id}” was told to learn in the clock that brings a pattern, so it learned what it held before. "
        "To learn the new pattern, learn in the next clock."
    ),
}


class FieldUnit(Fields):
    """Runs all of a project's coders and fields, and steps them back and forth through the history.

    The history is passed to each method and not kept, because a reference cycle would delay freeing the
    synapses.
    """

    def __init__(self, project: Project, state: RunState | None) -> None:
        super().__init__(project, state)
        self.compiler = CommandCompiler(self.project, self.index_of, self.masks)
        self.output_hashes = np.empty(MAX_BLOCK_CLOCKS, np.int64)
        """The hash of the watched field's output at each clock of the last kernel call."""
        nodes, words = self.outputs.shape
        self._always = self.compiler.always_open()
        self._inboxes = aligned_zeros((2 * nodes, words))
        self._scratch = aligned_zeros((SCRATCH_ROWS, words))
        self._numbers = np.empty(self.project.neurons, np.int32)
        self._shifts = np.empty((0, 0), np.int32)
        self._warning_codes = self.table["warning"]
        self._clock_words = nodes * (log.HEADER + words)

    def driver_steps(self, commands: ClockCommands, state: Callable[[], RunState]) -> dict[str, DriverStep]:
        """Compute, but do not apply, the next output and learning of the classifiers and their coders."""
        steps: dict[str, DriverStep] = {}

        def output_at(node: str, clock: int) -> Neurons:
            if clock == self.clock:
                return self.active(node)
            if node in steps:
                return steps[node].output
            own = commands.presented[commands.presented[:, 1] == self.index_of[node]]
            return np.unique(np.concatenate([NO_NEURONS, *(commands.neurons[a:b] for a, b in own[:, 2:])]))

        signals, context = commands.signals, ClockContext(self.masks.of, state)
        for node, driver in self.drivers.by_node.items():
            received = net_input(self.link_sources(node, signals, self.clock + 1, output_at))
            steps[node] = driver.step(signals.actions_for(node), received, context)
        return steps

    def is_at_rest(self) -> bool:
        """Return whether a clock with no commands would change no output."""
        table = self.table
        return bool(np.where(table["role"] == layout.CODER, table["count"] == 0, table["resting"]).all())

    def prepare(self, commands: ClockCommands, history: History) -> None:
        """Before a clock, allocate new synapses, and note the patterns it learns and the names it codes."""
        if commands.learning_actions:
            # Allocating can fail, so it comes before any change.
            first = [action.node for action in commands.learning_actions if self._starts_learning(action)]
            for node, memory in self.allocate_memories(first).items() if first else ():
                history.change(self.set_memory, node, None, memory)
            for action in commands.learning_actions:
                self._record_learning(action, commands, history)
        if commands.names:
            self.masks.register_names(commands.names, history)
        if commands.normalizes and not len(self._shifts):
            seed, neurons = self.project.seed, self.project.neurons
            self._shifts = np.array([rng.thinning_shifts(seed, level, neurons) for level in self.levels])

    def advance(self, commands: ClockCommands, clocks: int, watched: int, history: History) -> int:
        """Run and record at least one and at most `clocks` clocks with these commands. Return how many.

        It stops early if the field with index `watched`, unless that is −1, repeats an output.
        """
        start, taken = self.clock, 0
        while not taken:
            page = history.pages[-1]
            self.clock, page.used, words_needed = _advance(
                commands.presented,
                commands.others,
                commands.neurons,
                self._always,
                self.table,
                self.outputs,
                self._inboxes,
                self._shifts,
                self._numbers,
                self._scratch,
                page.log,
                page.used,
                start,
                start + clocks,
                watched,
                self.output_hashes,
            )
            taken = self.clock - start
            self._cursor = page.used
            history.signals += [commands.signals] * taken
            page.charged += _SIGNAL_BYTES * taken
            if words_needed or page.charged > history.page_bytes:
                self.start_page(history, words_needed)
        if commands.learning_actions:
            self._collect_warnings(commands.learning_actions)
        return taken

    def seek(self, goal: int, history: History) -> None:
        first, last = sorted((self.clock, goal))
        here, there = history.page_at(self.clock), history.page_at(goal)
        skipped = self._cursor if here is there and goal >= self.clock else 0
        shape = self.project.neurons, self.outputs.shape[1]
        for page in history.pages_between(first, last):
            log.flip_between(page.log[skipped : page.used], self.clock, goal, *shape)
        entries = there.log[skipped : there.used]
        self._cursor = skipped + log.restore_outputs(entries, goal, self.table, self.outputs)
        self.clock = goal

    def drop_future(self, history: History) -> None:
        history.drop_future(self.clock, self._cursor)

    def explain(
        self, node: str, neuron: int, history: History, now: int, signals: ClockSignals
    ) -> Explanation:
        output_at, actions = partial(self._output_at, history), signals.actions_for(node)
        sources = self.link_sources(node, signals, now, output_at)
        if driver := self.drivers.by_node.get(node):
            return driver.explain(neuron, actions, sources)
        explainer = NeuronExplainer(self, self.compiler, node, neuron, actions)
        return explainer.explain(sources, output_at(node, now - 1))

    def last_sums(self, node: str, history: History) -> NDArray[np.int64]:
        """Return the input that each neuron got through the field's own synapses in the last clock."""
        self.associative_index(node)
        known = self.clock > history.earliest
        return self.synaptic_sums(
            node, self._output_at(history, node, self.clock - 1) if known else NO_NEURONS
        )

    def raster(
        self, request: RasterRequest, history: History, now: int, clocks: range, cache: dict[object, Any]
    ) -> Raster:
        outputs, shown = self.outputs_between(request.node, history, clocks[0], clocks[-1])
        # The key includes the field's size, because an edit may change it and the kernel checks no bounds.
        key = request, self.project.neurons
        if key not in cache:
            cache[key] = BandLayout.choose(self, request, outputs)
        bands = cache[key].draw(outputs, shown, self.project.neurons)
        return Raster(request.node, bands, np.diff(outputs.starts).astype(np.int32)[shown])

    def _output_at(self, history: History, node: str, clock: int) -> Neurons:
        return self.outputs_between(node, history, clock, clock)[0].neurons

    def outputs_between(
        self, node: str, history: History, first: int, last: int
    ) -> tuple[PatternBatch, NDArray[np.int64]]:
        """Return the field's outputs from clock `first` to `last`, and each clock's index into them.

        Consecutive clocks with the same output usually share one pattern.
        """
        index, words = self.index(node), self.outputs.shape[1]
        patterns, sizes, is_new = [], [], []
        pages = history.pages_between(first, last + 1)
        bounds = [first, *(page.start for page in pages[1:]), last + 1]
        for page, (begin, stop) in zip(pages, pairwise(bounds), strict=True):
            entries, counts = np.empty((2, stop - begin), np.int64)
            log.find_outputs(page.entries, index, begin, entries, counts)
            new = np.diff(entries, prepend=-1) != 0
            neurons = np.empty(counts[new].sum(), np.int32)
            log.list_outputs(page.entries, entries[new], words, neurons)
            patterns.append(neurons)
            sizes.append(counts[new])
            is_new.append(new)
        outputs = PatternBatch.from_sizes(np.concatenate(patterns), np.concatenate(sizes))
        return outputs, np.concatenate(is_new).cumsum() - 1

    def start_page(self, history: History, words_needed: int = 0) -> None:
        """Start a new page (array) of the history's log, and write the fields' present outputs to it.

        A history must begin with such a page. `words_needed` reserves extra room, in 64-bit words.
        """
        page = history.open_page(self.clock, 4 * self._clock_words + words_needed)
        self._cursor = page.used = log.open_page(page.log, self.clock, self.table, self.outputs)

    def _starts_learning(self, action: Action) -> bool:
        return action.verb == "learn" and action.node not in self.memories and self.count(action.node) > 0

    def _record_learning(self, action: Action, commands: ClockCommands, history: History) -> None:
        node = action.node
        if (memory := self.memories.get(node)) is None:
            return
        if action.verb == "forget":
            history.change(self.set_memory, node, memory, None, memory.synapses.nbytes)
        elif self.count(node):
            (reinforcement, label), neurons = action.details, self.active(node)
            pattern = neurons.tobytes()
            if reinforcement > 0 and pattern not in memory.taught and len(memory.taught) < MAX_LISTED:
                history.set_item(memory.taught, pattern, self.clock + 1)
            before = memory.labels.assemblies.get(label)
            if label is not None and (before is None or before.tobytes() != pattern):
                history.change(memory.labels.put, label, before, neurons, neurons.nbytes)
            for key, calibration in self.masks.calibrations().items():
                if memory.scales.get(key) != calibration:
                    history.set_item(memory.scales, key, calibration)
            # Only full reinforcement is warned of, since weakly reinforcing large patterns is a valid way to
            # extract their common core.
            if reinforcement == 1:
                limit = commands.limits.get(node, 0)
                if len(neurons) <= max(limit, self.table["assembly"].item(self.index_of[node])):
                    return
                if is_unnormalized(self, node, history):
                    self.warnings.append((node, NOT_NORMALIZED))
                else:
                    self.warn_if_oversized(node, len(neurons), limit)

    def _collect_warnings(self, actions: tuple[Action, ...]) -> None:
        for action in actions:
            index = self.index_of[action.node]
            if code := self._warning_codes.item(index):
                self.warnings.append((action.node, _WARNINGS[code]))
                self._warning_codes[index] = 0
