"""The map that the panels show, its chosen scenario, and what follows from that."""

import math
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from apstudio.app.services import (
    BackgroundTasks,
    Commands,
    Document,
    FileDialogs,
    LiveRun,
    Navigator,
    Selection,
)
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.actions import reset
from apstudio.model.elements import Node
from apstudio.networks.maps import MAP, CognitiveMap, Recipe, clamp, map_of, scenario
from apstudio.networks.maps.content import CONTENT
from apstudio.networks.maps.editing import carried
from apstudio.networks.maps.interior import MapInterior
from apstudio.networks.maps.what_if import Comparison, compare

BY_HAND = ""
"""The name of the scenario whose clamps are only being tried, and are not in the project."""
_MAX_PLAYED_CLOCKS = 1000


class Focus(QObject):
    changed = Signal()
    """Another map, an edit of it, or other clamps."""
    compared = Signal()
    refused = Signal(str)
    """Why an edit was not made, or nothing once one was."""

    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: Commands,
        tasks: BackgroundTasks,
        navigator: Navigator,
        file_dialogs: FileDialogs,
    ) -> None:
        super().__init__()
        self.document, self.run, self.commands, self.tasks = document, run, commands, tasks
        self.navigator, self.file_dialogs = navigator, file_dialogs
        self._start_anew()
        document.opened.connect(self._start_anew)
        for signal in (document.edited, document.selection_changed):
            signal.connect(self._follow)
        run.snapshot_changed.connect(self._follow_start)

    @property
    def nodes(self) -> list[Node]:
        return [node for node in self.document.project.nodes if node.kind is MAP]

    @property
    def clamps(self) -> dict[str, float]:
        return self._by_hand if self.scenario == BY_HAND else self.chart.clamps(self.scenario)

    @property
    def recipe(self) -> Recipe:
        """The recipe by which the chosen scenario runs."""
        return self.chart.scenario_recipes.get(self.scenario, self.chart.recipe)

    @property
    def _by_hand(self) -> dict[str, float]:
        """They stay as the user goes from map to map, and hold in each that has their concepts."""
        return {self.chart.spelled(name): level for name, level in self._tried.items() if name in self.chart}

    def show_node(self, node_id: str) -> None:
        if self.document.entered_node:
            self.document.enter_node(node_id)
        else:
            self.navigator.selection_requested.emit(Selection((node_id,)))

    def choose(self, name: str) -> None:
        self.scenario, self._playing = name, True
        self._announce()
        self._keep_up()

    def set_clamps(self, clamps: dict[str, float]) -> None:
        self._playing = True
        if self.scenario == BY_HAND:
            self._tried = self.chart.clamps(clamps)
            self._announce()
        else:
            scenarios = {**self.chart.scenarios, self.scenario: clamps}
            self.edit(_("Change a scenario"), lambda chart: chart.replace(scenarios=scenarios))

    def edit(self, title: str, change: Callable[[CognitiveMap], CognitiveMap]) -> bool:
        """One step of the undo stack. Gives whether it was kept; a refusal goes to `refused`."""
        self.document.finish_typing()
        if self.node is None:
            return False
        try:
            with self.document.editor.edit(title):
                self.document.project.edit(self.node.id, map=change(self.chart))
        except ModelError as error:
            self.refused.emit(str(error))
            return False
        self.refused.emit("")
        return self.document.editor.kept

    def point_at(self, concepts: Iterable[str] = (), links: Iterable[tuple[str, str]] = ()) -> None:
        """Select these on the canvas, if the map is open there."""
        inner = self.document.diagram
        if isinstance(inner, MapInterior) and self.node and self.document.entered_node == self.node.id:

            def ids(names: Iterable[str]) -> tuple[str, ...]:
                return tuple(node.id for name in names if (node := inner.concept_named(name)))

            pairs = (pair for pair in map(ids, links) if len(pair) == 2)
            serials = tuple(link.serial for pair in pairs for link in inner.links_between(*pair))
            self.navigator.selection_requested.emit(Selection(ids(concepts), serials))

    def play(self) -> None:
        """Take the chosen scenario's run under the common clock, where it can be stepped back through."""
        if self.node and self.comparison:
            node, run = self.node.id, self.comparison.scenarios[self.scenario].run
            first = [scenario(node, self.scenario or None)]
            if self.scenario == BY_HAND:
                first += [clamp(node, name, level) for name, level in self.clamps.items()]
            self.run.step_by_hand([reset(node)], first, *[()] * min(run.steps - 1, _MAX_PLAYED_CLOCKS))

    def is_played(self) -> bool:
        """Whether the present clock shows the end of the chosen scenario's run."""
        state = self.run.snapshot.states.get(self.node.id) if self.node else None
        if state is None or self.comparison is None or len(state["levels"]) != len(self.chart.concepts):
            return False
        run = self.comparison.scenarios[self.scenario].run
        same_clamps = set(np.flatnonzero(~np.isnan(state["clamps"]))) == set(run.clamped)
        return same_clamps and bool((run.ending == state["levels"]).all(axis=1).any())

    def _start_anew(self) -> None:
        self.node: Node | None = None
        self.chart = CognitiveMap()
        self.scenario = BY_HAND
        self.comparison: Comparison | None = None
        """Of all the map's scenarios and the one by hand. It is None while it is being worked out."""
        self._tried = {}
        self._playing = False
        """Once the user has tried a scenario, the run on the canvas keeps up with it."""
        self._asked: object = None
        self._started = False
        self._follow()
        self._follow_start()
        self.changed.emit()

    def _follow(self) -> None:
        nodes, before = self.nodes, self.node
        wanted = [node for node in nodes if node.id == self.document.current_node]
        wanted += [node for node in nodes if before and node.key == before.key]
        self.node = next(iter(wanted + nodes), None)
        if self.node is before:
            return
        self.chart = map_of(self.node) if self.node else CognitiveMap()
        if not (before and self.node and before.key == self.node.key):
            self.scenario, self._playing = self._scenario_in_run(self.node) if self.node else BY_HAND, False
        else:
            self._tried = carried(self._tried, map_of(before), self.chart)
            if self.scenario not in self.chart.scenarios:
                self.scenario = BY_HAND
        self._announce()

    def _announce(self) -> None:
        self._compare()
        self.changed.emit()

    def _follow_start(self) -> None:
        if not (self._started or self.run.starting_up):
            self._started = True
            if not self._playing:
                self._take_saved_clamps()
            self._announce()

    def _take_saved_clamps(self) -> None:
        """A run that was saved with the project goes on with its clamps, so they are the ones to list."""
        for node in sorted(self.nodes, key=lambda node: node is self.node):
            if (name := self._scenario_in_run(node)) == BY_HAND:
                self._tried |= self._clamps_in_run(node)
            elif node is self.node:
                self.scenario = name

    def _scenario_in_run(self, node: Node) -> str:
        held, scenarios = self._clamps_in_run(node), map_of(node).scenarios
        return next((name for name, clamps in scenarios.items() if held and clamps == held), BY_HAND)

    def _clamps_in_run(self, node: Node) -> dict[str, float]:
        concepts, state = map_of(node).concepts, self.run.snapshot.states.get(node.id)
        if state is None or len(state["clamps"]) != len(concepts):
            return {}
        levels = zip(concepts, state["clamps"].tolist(), strict=True)
        return {name: level for name, level in levels if not math.isnan(level)}

    def _compare(self) -> None:
        chart, tried = self.chart, self._by_hand
        question = CONTENT.essence(chart), tried
        if question == self._asked:
            return
        self.comparison = self._asked = None
        # Until the run has started, the kernels may be compiling in another process.
        if self.node and self._started:
            self._asked = question
            work = partial(compare, chart, {BY_HAND: tried} | {name: name for name in chart.scenarios})
            self.tasks.compute(self, work, partial(self._take, question))

    def _take(self, question: object, comparison: Comparison) -> None:
        if question is self._asked:
            self.comparison = comparison
            self.compared.emit()
            self._keep_up()

    def _keep_up(self) -> None:
        if self._playing:
            self.run.when_idle(self._play_if_free, once=True)

    def _play_if_free(self) -> None:
        """A procedure under way, and clocks that were stepped back, are left alone."""
        now = self.run.snapshot
        if now.status == "paused" and not now.procedure and now.clock == now.latest and not self.is_played():
            self.play()
