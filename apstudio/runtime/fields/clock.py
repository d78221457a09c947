"""Moving the fields through time: forward by the clock kernel, and to any recorded clock by the log."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from apstudio.i18n import N_
from apstudio.model.actions import Action
from apstudio.runtime import rng
from apstudio.runtime.fields.arrays import Fields
from apstudio.runtime.fields.commands import Commands, CommandWriter
from apstudio.runtime.fields.memory import MAX_LISTED
from apstudio.runtime.fields.patterns import Patterns
from apstudio.runtime.history import History
from apstudio.runtime.kernels import layout, log
from apstudio.runtime.kernels.clock import advance
from apstudio.runtime.kernels.jit import unchecked
from apstudio.runtime.kernels.recall import SCRATCH_ROWS
from apstudio.runtime.state import aligned_zeros

LONGEST_BLOCK = 4096
_SIGNAL_BYTES = 8
_advance = unchecked(advance)

_MISTAKES = {
    layout.NOTHING_ACTIVE: N_(
        "“{id}” was told to learn with nothing active. Bring the pattern in one clock and learn in the next."
    ),
    layout.PATTERN_ARRIVING: N_(
        "“{id}” was told to learn in the clock that brings a pattern, so it learned what it held before. "
        "To learn the new pattern, learn in the next clock."
    ),
}


class FieldClock:
    def __init__(self, fields: Fields, history: History) -> None:
        self._fields, self._history = fields, history
        self.writer = CommandWriter(fields.project, fields.index_of, fields.masks)
        self.mistakes = fields.mistakes
        self.trail = np.empty(LONGEST_BLOCK, np.int64)
        """The watched field's fingerprint at each clock of the last block."""
        nodes, words = fields.outputs.shape
        self._always = self.writer.always_open()
        self._inboxes = aligned_zeros((2 * nodes, words))
        self._scratch = aligned_zeros((SCRATCH_ROWS, words))
        self._numbers = np.empty(fields.project.neurons, np.int32)
        self._shifts = np.empty((0, 0), np.int32)
        self._mistake_codes = fields.table["mistake"]
        self._clock_words = nodes * (log.HEADER + words)
        self._turn_page(0)

    def prepare(self, commands: Commands) -> None:
        """Do the part of the next clock that is outside the kernel."""
        fields = self._fields
        if commands.lessons:
            # Allocating can fail, so it comes before any change.
            first = [action.node for action in commands.lessons if self._is_first_lesson(action)]
            for node, memory in [(node, fields.blank_memory(node)) for node in first]:
                self._history.change(fields.put_memory, node, None, memory)
            for action in commands.lessons:
                self._note_lesson(action, commands)
        if commands.names:
            fields.masks.introduce(commands.names, self._history)
        if commands.normalizes and not len(self._shifts):
            seed, neurons = fields.project.seed, fields.project.neurons
            self._shifts = np.array([rng.thinning_shifts(seed, level, neurons) for level in fields.levels])

    def advance(self, commands: Commands, clocks: int, watched: int) -> int:
        """Take clocks alike and record them: at least one, and at most that many. Gives how many."""
        fields, history = self._fields, self._history
        start, taken = fields.clock, 0
        while not taken:
            page = history.pages[-1]
            fields.clock, page.used, lacking = _advance(
                commands.presented,
                commands.others,
                commands.neurons,
                self._always,
                fields.table,
                fields.outputs,
                self._inboxes,
                self._shifts,
                self._numbers,
                self._scratch,
                page.log,
                page.used,
                start,
                start + clocks,
                watched,
                self.trail,
            )
            taken = fields.clock - start
            self._cursor = page.used
            history.signals += [commands.signals] * taken
            page.charged += _SIGNAL_BYTES * taken
            if lacking or page.charged > history.page_bytes:
                self._turn_page(lacking)
        if commands.lessons:
            self._collect_mistakes(commands.lessons)
        return taken

    def seek(self, goal: int) -> None:
        fields, history = self._fields, self._history
        first, last = sorted((fields.clock, goal))
        here, there = history.page_at(fields.clock), history.page_at(goal)
        skipped = self._cursor if here is there and goal >= fields.clock else 0
        shape = fields.project.neurons, fields.outputs.shape[1]
        for page in history.pages_between(first, last):
            log.flip_between(page.log[skipped : page.used], fields.clock, goal, *shape)
        entries = there.log[skipped : there.used]
        self._cursor = skipped + log.restore_outputs(entries, goal, fields.table, fields.outputs)
        fields.clock = goal

    def drop_future(self) -> None:
        self._history.drop_future(self._fields.clock, self._cursor)

    def outputs_between(self, node: str, first: int, last: int) -> tuple[Patterns, NDArray[np.int64]]:
        """The field's outputs over these clocks, repeats left out, and which of them each clock had."""
        index, words = self._fields.index(node), self._fields.outputs.shape[1]
        pieces, sizes, is_new = [], [], []
        pages = self._history.pages_between(first, last + 1)
        bounds = [first, *(page.start for page in pages[1:]), last + 1]
        for page, (begin, beyond) in zip(pages, pairwise(bounds), strict=True):
            entries, counts = np.empty((2, beyond - begin), np.int64)
            log.find_outputs(page.entries, index, begin, entries, counts)
            new = np.diff(entries, prepend=-1) != 0
            neurons = np.empty(counts[new].sum(), np.int32)
            log.list_outputs(page.entries, entries[new], words, neurons)
            pieces.append(neurons)
            sizes.append(counts[new])
            is_new.append(new)
        outputs = Patterns.sized(np.concatenate(pieces), np.concatenate(sizes))
        return outputs, np.concatenate(is_new).cumsum() - 1

    def _turn_page(self, lacking: int) -> None:
        fields = self._fields
        page = self._history.open_page(fields.clock, 4 * self._clock_words + lacking)
        self._cursor = page.used = log.open_page(page.log, fields.clock, fields.table, fields.outputs)

    def _is_first_lesson(self, action: Action) -> bool:
        fields = self._fields
        return action.verb == "learn" and action.node not in fields.memories and fields.count(action.node) > 0

    def _note_lesson(self, action: Action, commands: Commands) -> None:
        fields, node = self._fields, action.node
        if (memory := fields.memories.get(node)) is None:
            return
        if action.verb == "forget":
            self._history.change(fields.put_memory, node, memory, None, memory.synapses.nbytes)
        elif fields.count(node):
            (reinforcement, label), neurons = action.details, fields.active(node)
            pattern, change = neurons.tobytes(), self._history.change
            if reinforcement > 0 and pattern not in memory.taught and len(memory.taught) < MAX_LISTED:
                change(memory.put_taught, pattern, None, fields.clock + 1)
            before = memory.labels.assemblies.get(label)
            if label is not None and (before is None or before.tobytes() != pattern):
                change(memory.labels.put, label, before, neurons, neurons.nbytes)
            for key, calibration in fields.masks.calibrations().items():
                if memory.scales.get(key) != calibration:
                    change(memory.put_scale, key, memory.scales.get(key), calibration)
            # Weak reinforcement of large patterns is how a field finds their common core.
            if reinforcement == 1:
                fields.check_size(node, len(neurons), commands.limits.get(node, 0))

    def _collect_mistakes(self, lessons: tuple[Action, ...]) -> None:
        for action in lessons:
            index = self._fields.index_of[action.node]
            if mistake := self._mistake_codes.item(index):
                self.mistakes.append((action.node, _MISTAKES[mistake]))
                self._mistake_codes[index] = 0
