"""The state that the map panels share: the current map, its scenario and the computed results."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from apstudio.app.import_source import GRID_FILES
from apstudio.app.services import (
    BackgroundTasks,
    CommandRegistry,
    Document,
    FileDialogs,
    LiveRun,
    Navigator,
    Notifier,
    Selection,
)
from apstudio.app.services.latest_task import LatestTask
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.actions import reset
from apstudio.model.elements import Node
from apstudio.networks.maps import MAP, CognitiveMap, Recipe, clamp, map_of, scenario
from apstudio.networks.maps.editing import migrate_clamps
from apstudio.networks.maps.interior import MapInterior
from apstudio.networks.maps.kind import MAP_OPTION
from apstudio.networks.maps.what_if import Comparison, compare
from apstudio.panels.maps.view_filter import MapView

MANUAL_SCENARIO = ""
"""The name of the "Clamps by hand" scenario, which is not saved in the project."""
_MAX_PLAYED_CLOCKS = 1000


class MapController(QObject):
    """Holds the map and the scenario that the panels show, edits that map, and runs its scenarios."""

    changed = Signal()
    """Emitted when another map is chosen, the map is edited, or the clamps change."""
    concepts_changed = Signal()
    """Emitted when another map is chosen, or concepts are added, removed or renamed. It follows `changed`."""
    comparison_ready = Signal()
    what_if_requested = Signal()
    edit_failed = Signal(str)
    """Emitted with the error message of a failed edit, or with "" after a successful one."""
    _clamps_when_chosen: dict[str, float] | None

    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        tasks: BackgroundTasks,
        navigator: Navigator,
        notifier: Notifier,
        file_dialogs: FileDialogs,
        view: MapView,
        window: QWidget,
    ) -> None:
        super().__init__()
        self.document, self.run, self.commands, self.tasks = document, run, commands, tasks
        self.navigator, self.notifier, self.file_dialogs = navigator, notifier, file_dialogs
        self.view, self.window = view, window
        self._task = LatestTask(self, tasks, document)
        self._on_project_opened()
        document.opened.connect(self._on_project_opened)
        for signal in (document.edited, document.selection_changed):
            signal.connect(self._update_node)
        run.snapshot_changed.connect(self._check_run_started)

    @property
    def nodes(self) -> list[Node]:
        return [node for node in self.document.project.nodes if node.kind is MAP]

    @property
    def clamps(self) -> dict[str, float]:
        is_manual = self.scenario == MANUAL_SCENARIO
        return self.manual_clamps if is_manual else self.cognitive_map.clamps(self.scenario)

    @property
    def replaced_clamps(self) -> dict[str, float] | None:
        """The saved scenario's clamps before the user's edits, or None if they were empty or are the same."""
        before = self._clamps_when_chosen
        return before if before and before != self.clamps and self.scenario != MANUAL_SCENARIO else None

    @property
    def recipe(self) -> Recipe:
        return self.cognitive_map.scenario_recipes.get(self.scenario, self.cognitive_map.recipe)

    @property
    def has_own_recipe(self) -> bool:
        """Whether the current scenario has inference settings of its own, in place of the map's."""
        return self.scenario in self.cognitive_map.scenario_recipes

    @property
    def inputs(self) -> tuple[object, ...]:
        """The parts of the map on which analyses depend. Positions and notes are not among them."""
        shown = self.cognitive_map
        return shown.concepts, shown.links, self.recipe, shown.experts, shown.pooling

    @property
    def manual_clamps(self) -> dict[str, float]:
        """The level of each concept that the user clamped outside any saved scenario ("Clamps by hand").

        When another map is chosen, the clamps apply to its concepts of the same names.
        """
        shown = self.cognitive_map
        return {
            shown.canonical_name(name): level for name, level in self._manual_levels.items() if name in shown
        }

    def choose_tables(self, title: str) -> list[Path]:
        """Ask for a spreadsheet to read. Return a list of its path, which is empty if the user cancels."""
        return self.file_dialogs.choose_files(title, _("Tables ({patterns})").format(patterns=GRID_FILES))

    def show_node(self, node_id: str) -> None:
        if self.document.entered_node:
            self.document.enter_node(node_id)
        else:
            self.navigator.selection_requested.emit(Selection((node_id,)))

    def choose_scenario(self, name: str) -> None:
        self.scenario, self._auto_play, self._clamps_when_chosen = name, True, None
        self._notify_changed()
        self._schedule_play()

    def show_levels(self) -> None:
        """Run the current scenario in the simulation, so that the canvas shows each concept's final level."""
        self.choose_scenario(self.scenario)

    def set_clamps(self, clamps: dict[str, float]) -> None:
        self._auto_play = True
        if self.scenario == MANUAL_SCENARIO:
            self._manual_levels = self.cognitive_map.clamps(clamps)
            self._notify_changed()
        else:
            if self._clamps_when_chosen is None:
                self._clamps_when_chosen = self.clamps
            scenarios = {**self.cognitive_map.scenarios, self.scenario: clamps}
            self.replace(_("Change a scenario"), scenarios=scenarios)

    def set_recipe(self, recipe: Recipe) -> None:
        """Store inference settings in the current scenario if it overrides the map's, or else in the map."""
        title = _("Change the inference settings")
        if self.has_own_recipe:
            self._auto_play = True
            self.replace(
                title, scenario_recipes={**self.cognitive_map.scenario_recipes, self.scenario: recipe}
            )
        else:
            self.replace(title, recipe=recipe)

    def replace(self, title: str, **fields: Any) -> bool:
        return self.edit(title, lambda cognitive_map: cognitive_map.replace(**fields))

    def edit(self, title: str, change: Callable[[CognitiveMap], CognitiveMap]) -> bool:
        """Replace the map with `change(map)` in one undo step named `title`. If that fails, return False.

        An error's message is emitted as `edit_failed`.
        """
        self.document.finish_typing()
        if self.node is None:
            return False
        try:
            with self.document.editor.edit(title):
                self.document.project.edit(self.node.id, map=change(self.cognitive_map))
        except ModelError as error:
            self.edit_failed.emit(str(error))
            return False
        self.edit_failed.emit("")
        return self.document.editor.last_edit_applied

    def select_on_canvas(self, concepts: Iterable[str] = (), links: Iterable[tuple[str, str]] = ()) -> None:
        """Select these concepts and links on the canvas, if the map is open there."""
        inner = self.document.diagram
        if isinstance(inner, MapInterior) and self.node and self.document.entered_node == self.node.id:
            concepts, links = list(concepts), list(links)
            self.view.reveal(concepts, links)

            def ids(names: Iterable[str]) -> tuple[str, ...]:
                return tuple(node.id for name in names if (node := inner.node_labelled(name)))

            pairs = (pair for pair in map(ids, links) if len(pair) == 2)
            serials = tuple(link.serial for pair in pairs for link in inner.links_between(*pair))
            self.navigator.selection_requested.emit(Selection(ids(concepts), serials))

    def play(self) -> None:
        """Run the current scenario clock by clock in the simulation, so that the user can step back."""
        if self.node and self.comparison:
            node, run = self.node.id, self.comparison.scenarios[self.scenario].run
            first = [scenario(node, self.scenario or None)]
            if self.scenario == MANUAL_SCENARIO:
                first += [clamp(node, name, level) for name, level in self.clamps.items()]
            self.run.step_by_hand([reset(node)], first, *[()] * min(run.steps - 1, _MAX_PLAYED_CLOCKS))

    def is_played(self) -> bool:
        """Return whether the simulation has reached the current scenario's clamps and final levels."""
        state = self.run.snapshot.states.get(self.node.key) if self.node else None
        if not (state and self.comparison and len(state["levels"]) == len(self.cognitive_map.concepts)):
            return False
        run = self.comparison.scenarios[self.scenario].run
        same_clamps = set(np.flatnonzero(~np.isnan(state["clamps"]))) == set(run.clamped)
        return same_clamps and bool((run.final_states == state["levels"]).all(axis=1).any())

    def _on_project_opened(self) -> None:
        self.node: Node | None = None
        self.cognitive_map = CognitiveMap()
        self.scenario = MANUAL_SCENARIO
        self.comparison: Comparison | None = None
        """The results of all scenarios, including the manual one, or None while they are computed."""
        self.lever_target = ""
        """The concept for which the user last ran the Levers analysis. The report dialog proposes it."""
        self._manual_levels = {}
        self._clamps_when_chosen = None
        self._auto_play = False
        """Whether to run each change of scenario in the simulation. Choosing one or clamping turns it on."""
        self._started = False
        self._update_node()
        self._check_run_started()
        self.changed.emit()

    def _update_node(self) -> None:
        nodes, before = self.nodes, self.node
        wanted = [node for node in nodes if node.id == self.document.current_node]
        wanted += [node for node in nodes if before and node.key == before.key]
        self.node = next(iter(wanted + nodes), None)
        if self.node is before:
            return
        self.cognitive_map = map_of(self.node) if self.node else CognitiveMap()
        if before and self.node and before.key == self.node.key:
            has_other_concepts = map_of(before).concepts != self.cognitive_map.concepts
            self._manual_levels = migrate_clamps(self._manual_levels, map_of(before), self.cognitive_map)
            if self.scenario not in self.cognitive_map.scenarios:
                self.scenario = MANUAL_SCENARIO
        else:
            has_other_concepts, self._auto_play = True, False
            self.scenario = self._scenario_in_run(self.node) if self.node else MANUAL_SCENARIO
        self._notify_changed()
        if has_other_concepts:
            self._clamps_when_chosen = None
            self.concepts_changed.emit()

    def _notify_changed(self) -> None:
        self._compare()
        self.changed.emit()

    def _check_run_started(self) -> None:
        if not (self._started or self.run.starting_up):
            self._started = True
            if not self._auto_play:
                self._restore_clamps()
            self._notify_changed()

    def _restore_clamps(self) -> None:
        """Read the maps' clamps from a reopened project's simulation, and select the matching scenario."""
        for node in sorted(self.nodes, key=lambda node: node is self.node):
            if (name := self._scenario_in_run(node)) == MANUAL_SCENARIO:
                self._manual_levels |= self._clamps_in_run(node)
            elif node is self.node:
                self.scenario = name

    def _scenario_in_run(self, node: Node) -> str:
        held, scenarios = self._clamps_in_run(node), map_of(node).scenarios
        return next((name for name, clamps in scenarios.items() if held and clamps == held), MANUAL_SCENARIO)

    def _clamps_in_run(self, node: Node) -> dict[str, float]:
        concepts, state = map_of(node).concepts, self.run.snapshot.states.get(node.key)
        if state is None or len(state["clamps"]) != len(concepts):
            return {}
        levels = zip(concepts, state["clamps"].tolist(), strict=True)
        return {name: level for name, level in levels if not math.isnan(level)}

    def _compare(self) -> None:
        cognitive_map, manual = self.cognitive_map, self.manual_clamps
        key = MAP_OPTION.runtime_value(cognitive_map), MAP_OPTION.live_value(cognitive_map), manual
        if key == self._task.key:
            return
        self.comparison = None
        self._task.cancel()
        # Wait for the run to start, since another process may still be compiling the kernels.
        if self.node and self._started:
            scenarios = {MANUAL_SCENARIO: manual} | {name: name for name in cognitive_map.scenarios}
            on_error = self.notifier.status.emit
            self._task.start(
                lambda _progress: compare(cognitive_map, scenarios), self._on_compared, on_error, key
            )

    def _on_compared(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.comparison_ready.emit()
        self._schedule_play()

    def _schedule_play(self) -> None:
        if self._auto_play:
            self.run.when_idle(self._play_if_idle, once=True)

    def _play_if_idle(self) -> None:
        """Run the current scenario in the simulation, unless that is done already or would disturb the user.

        It would if the simulation is running, is paused inside a procedure, or has been stepped back.
        """
        now = self.run.snapshot
        if now.status == "paused" and not now.procedure and now.clock == now.latest and not self.is_played():
            self.play()
