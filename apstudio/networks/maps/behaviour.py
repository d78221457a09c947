"""Runs a cognitive map as a node of a project, with one inference step in each clock.

Whenever the clamps change, the whole run that follows is computed in advance, to learn at which step it
settles or starts to cycle. The clocks stop or loop at that step, so that a program's `settle`, which waits
for an exact repeat, agrees with `CognitiveMap.infer`, which has a tolerance.
"""

import json
from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError, ModelError
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.networks.maps.cognitive_map import normalize_name
from apstudio.networks.maps.editing import concept_keys
from apstudio.networks.maps.formatting import format_number
from apstudio.networks.maps.inference import Stepper
from apstudio.networks.maps.kind import map_of
from apstudio.networks.maps.links import Floats, Indices
from apstudio.networks.maps.settings import Recipe
from apstudio.networks.state_arrays import digest, pack_json, previous_indices
from apstudio.runtime.behaviour import Behaviour, LinkInput, State, same_layout
from apstudio.runtime.explanation import Cause, Explanation

_NO_SCENARIO = np.zeros(16, np.uint8)
_MAP_RECIPE = np.empty(0, np.uint8)
# The value of `course` from an edit of the links or settings until the next clock, which restarts the run.
_OUTDATED = np.array([-1, 0, 0])
_MAX_CAUSES = 12
_PER_CONCEPT_ARRAYS = ("levels", "clamps", "anchor", "keys")
_NONE_REMOVED: State = {"removed_keys": np.empty(0, np.uint64), "removed_clamps": np.empty(0)}


class MapBehaviour(Behaviour):
    """Runs a cognitive map as a node of a project. Its state has these arrays.

    `levels` and `clamps` have a number per concept, and a free concept's clamp is NaN. `course` is the
    current step, the total steps and the period of the inference run, and `anchor` the levels at which its
    cycle starts. `recipe` is the running scenario's own inference settings as JSON, or empty. `removed_keys`
    and `removed_clamps` keep the clamps of deleted concepts, in case of an undo. `scenario`, `concepts`,
    `keys` (one per concept) and `design` (links and settings) are hashes that reveal changes.
    """

    def __init__(self, project: Project, node: Node) -> None:
        super().__init__(project, node)
        self.cognitive_map = cognitive_map = map_of(node)
        self._steppers = {_MAP_RECIPE.tobytes(): Stepper(cognitive_map, cognitive_map.recipe)}
        self._start = np.full(len(cognitive_map.concepts), cognitive_map.recipe.start)
        self._free = np.full(len(cognitive_map.concepts), np.nan)
        self._concepts = digest(cognitive_map.concepts)
        self._keys = concept_keys(cognitive_map)
        links = cognitive_map.links
        self._design = digest((cognitive_map.recipe, links.pairs.tobytes(), links.weights.tobytes()))
        self._initial = {**self._plan_run(self._start, self._free), **_NONE_REMOVED}

    def initial(self) -> State:
        return self._initial

    def stepper(self, state: State) -> Stepper:
        if (text := state["recipe"].tobytes()) not in self._steppers:
            self._steppers[text] = Stepper(self.cognitive_map, Recipe(**json.loads(text)))
        return self._steppers[text]

    def adapt_state(self, saved: State) -> State | None:
        saved = {**_NONE_REMOVED, "recipe": _MAP_RECIPE, **saved}
        if same_concepts := np.array_equal(saved.get("concepts", ()), self._concepts):
            saved = {**saved, "keys": self._keys}
        sizes = dict.fromkeys(_PER_CONCEPT_ARRAYS, np.size(saved.get("keys", ())))
        sizes |= dict.fromkeys(_NONE_REMOVED, saved["removed_keys"].size)
        sizes["recipe"] = saved["recipe"].size
        sized = {name: np.zeros(size, self._initial[name].dtype) for name, size in sizes.items()}
        if not same_layout(saved, {**self._initial, **sized}):
            return None
        try:
            self.stepper(saved)
        except (ValueError, TypeError, RecursionError, ModelError):
            return None
        same_design = np.array_equal(saved["design"], self._design)
        state = saved if same_concepts else self._migrate_state(saved, same_design)
        if same_design and not _is_outdated(saved):
            return state
        return {**state, "course": _OUTDATED, "design": self._design}

    def _migrate_state(self, saved: State, same_design: bool) -> State:
        """Return a state that keeps the levels and clamps of the concepts that survive an edit."""
        places = previous_indices(saved["keys"], self._keys, range(len(self._keys)) if same_design else ())
        now, before = list(places), list(places.values())
        removed = dict(zip(saved["removed_keys"].tolist(), saved["removed_clamps"].tolist(), strict=True))
        levels = self._start.copy()
        clamps = np.array([removed.pop(key, np.nan) for key in self._keys.tolist()])
        levels[now], clamps[now] = saved["levels"][before], saved["clamps"][before]
        for place in np.setdiff1d(_clamped_indices(saved["clamps"]), before):
            removed[saved["keys"][place].item()] = saved["clamps"][place]
        return {
            **self._plan_run(levels, clamps, saved["recipe"]),
            "scenario": saved["scenario"],
            "removed_keys": np.array(list(removed), np.uint64),
            "removed_clamps": np.array(list(removed.values()), float),
        }

    def output(self, state: State, port: str) -> Floats:
        return state["levels"]

    def neuron_names(self) -> Sequence[str]:
        return self.cognitive_map.concepts

    def overlaps(self, state: State) -> Mapping[str, float]:
        return dict(zip(self.cognitive_map.concepts, state["levels"].tolist(), strict=True))

    def step(
        self, state: State, link_inputs: Sequence[LinkInput], actions: Sequence[Action], clock: int
    ) -> State:
        if _only_resets(actions):
            return self._initial
        state = self._apply_actions(state, actions)
        step, steps, period = state["course"].tolist()
        if period == 1 and step >= steps:
            return state
        if period > 1 and step + 1 >= steps:
            return {**state, "levels": state["anchor"], "course": np.array([steps - period, steps, period])}
        levels = self.stepper(state).trace(state["levels"], _clamped_indices(state["clamps"]), 1)[0]
        return {**state, "levels": levels, "course": np.array([min(step + 1, steps), steps, period])}

    def explain(
        self,
        before: State,
        after: State,
        link_inputs: Sequence[LinkInput],
        actions: Sequence[Action],
        clock: int,
        neuron: int,
    ) -> Explanation:
        if _only_resets(actions):
            text = _("The map was reset, which put “{name}” back at its starting level.")
            return Explanation("reset", text.format(name=self.cognitive_map.concepts[neuron]))
        prepared = self._apply_actions(before, actions, after)
        return _explain_concept(self.stepper(prepared), self.node.id, neuron, clock, before, prepared, after)

    def _apply_actions(self, state: State, actions: Sequence[Action], recorded: State | None = None) -> State:
        """Return the state after a clock's clamp, release, scenario and reset actions, before inference.

        To replay a past clock, pass the state that it produced as `recorded`. Its clamps and settings are
        then used, since the scenario may have been edited.
        """
        chosen = [action.details[0] for action in actions if action.verb == "scenario"]
        scenario = digest(chosen) if chosen else _NO_SCENARIO
        # A `with` block repeats the same scenario in every clock, and only the first starts it.
        continued = np.array_equal(scenario, state["scenario"])
        resets = any(action.verb == "reset" for action in actions)
        restarts = resets or (chosen and not continued) or _is_outdated(state)
        clamps, recipe, releases_all = state["clamps"], state["recipe"], any(map(_releases_all, actions))
        if recorded is not None:
            clamps, recipe = recorded["clamps"], recorded["recipe"]
        elif actions:
            try:
                clamps = self._updated_clamps(self._free if releases_all else clamps, actions)
            except ModelError as error:
                raise ActionError(str(error)) from None
            if chosen or resets:
                recipe = self._encode_recipe(chosen[-1] if chosen else None)
        if releases_all:
            state = {**state, **_NONE_REMOVED}
        if restarts or not np.array_equal(recipe, state["recipe"]):
            levels = np.full_like(self._start, self.stepper({"recipe": recipe}).recipe.start)
        elif actions and not np.array_equal(clamps, state["clamps"], equal_nan=True):
            levels = state["levels"]
        else:
            return state if continued else {**state, "scenario": scenario}
        return {**state, **self._plan_run(levels, clamps, recipe), "scenario": scenario}

    def _encode_recipe(self, scenario: str | None) -> NDArray[np.uint8]:
        """Return a scenario's own inference settings as JSON bytes, or no bytes if it uses the map's."""
        own = map_of(self.node).scenario_recipes.get(normalize_name(scenario)) if scenario else None
        return pack_json(own.non_defaults()) if own else _MAP_RECIPE

    def _updated_clamps(self, present: Floats, actions: Sequence[Action]) -> Floats:
        """Return each concept's clamp after the actions, NaN if it is free. `scenario` is applied first."""
        cognitive_map, clamps = map_of(self.node), present.copy()
        named: dict[int, float | None] = {}
        for verb, _node, details in sorted(actions, key=lambda action: action.verb != "scenario"):
            if verb == "scenario" and details[0] is not None:
                for name, level in cognitive_map.clamps(details[0]).items():
                    clamps[cognitive_map.index(name)] = level
            elif verb in ("clamp", "release"):
                names, wanted = details if verb == "clamp" else (details, None)
                for name in [names] if isinstance(names, str) else names:
                    if named.setdefault(cognitive_map.index(name), wanted) != wanted:
                        message = _("“{name}” is told two different things in one clock. Use two clocks.")
                        raise ActionError(message.format(name=name))
        clamps[list(named)] = np.array(list(named.values()), float)
        return clamps

    def _plan_run(self, levels: Floats, clamps: Floats, recipe: NDArray[np.uint8] = _MAP_RECIPE) -> State:
        stepper = self.stepper({"recipe": recipe})
        start, clamped = np.where(np.isnan(clamps), levels, clamps), _clamped_indices(clamps)
        run = stepper.run_from(start[None], clamped, np.array([0, len(clamped)], np.int32))[0]
        anchor = stepper.trace(start, clamped, run.steps - run.period)[0] if run.period else start
        idle_last_step = run.period == 1 and np.array_equal(anchor, run.final)
        return {
            "levels": start,
            "clamps": clamps,
            "course": np.array([0, run.steps - idle_last_step, run.period]),
            "anchor": anchor,
            "scenario": _NO_SCENARIO,
            "recipe": recipe,
            "concepts": self._concepts,
            "keys": self._keys,
            "design": self._design,
        }


def _is_outdated(state: State) -> bool:
    return bool(state["course"][0] < 0)


def _only_resets(actions: Sequence[Action]) -> bool:
    return bool(actions) and all(action.verb == "reset" for action in actions)


def _releases_all(action: Action) -> bool:
    return action.verb in ("reset", "scenario") or (action.verb == "release" and not action.details)


def _clamped_indices(clamps: Floats) -> Indices:
    return np.flatnonzero(~np.isnan(clamps)).astype(np.int32)


def _explain_concept(
    stepper: Stepper, node: str, concept: int, clock: int, before: State, prepared: State, after: State
) -> Explanation:
    """Explain how the concept at index `concept` got its level in one clock.

    `before` and `after` are the node's states around the clock, and `prepared` is `before` with the clock's
    clamps and other actions applied.
    """
    cognitive_map, recipe, links = stepper.cognitive_map, stepper.recipe, stepper.cognitive_map.links
    facts = {"name": cognitive_map.concepts[concept], "level": format_number(after["levels"][concept])}
    if not np.isnan(after["clamps"][concept]):
        return Explanation("clamped", _("“{name}” is clamped at {level}.").format(**facts))
    if concept in stepper.frozen:
        return Explanation("frozen", _("“{name}” has no causes and is frozen at {level}.").format(**facts))

    levels, incoming = prepared["levels"], links.effects == concept
    inputs = recipe.inputs(levels)
    text = _("“{name}” at {level}, through a link of {weight}, gives {share}.")
    terms = list(zip(links.causes[incoming].tolist(), links.weights[incoming].tolist(), repeat(text)))
    if recipe.rule != "kosko":
        terms.append((concept, 1.0, _("Its own level of {level} gives {share}.")))
    terms.sort(key=lambda term: -abs(inputs[term[0]] * term[1]))
    causes = []
    for cause, weight, text in terms[:_MAX_CAUSES]:
        text = text.format(
            name=cognitive_map.concepts[cause],
            level=format_number(levels[cause]),
            weight=format_number(weight, signed=True),
            share=format_number(inputs[cause] * weight, signed=True),
        )
        if not np.isnan(prepared["clamps"][cause]):
            causes.append(Cause(text, node, cause, clock))
        elif levels[cause] == before["levels"][cause]:
            causes.append(Cause(text, node, cause, clock - 1))
        else:
            causes.append(Cause(text + " " + _("That is its starting level.")))
    if rest := terms[_MAX_CAUSES:]:
        share = format_number(sum(inputs[cause] * weight for cause, weight, _text in rest), signed=True)
        text = _("The weaker causes ({count}) give {share} together.")
        causes.append(Cause(text.format(count=len(rest), share=share)))

    total = round(float(stepper.sums(levels)[concept]), 12)
    if not terms:
        reason, text = "no_causes", _("“{name}” has no causes, and a sum of 0 gives {level}.")
    elif recipe.squash == "trivalent" and not after["levels"][concept]:
        reason, text = "undetermined", _("“{name}” is undetermined: its causes sum to 0.")
    else:
        reason, text = "summed", _("“{name}” is at {level} because its causes sum to {sum}.")
    return Explanation(
        reason, text.format(**facts, sum=format_number(total, signed=True)), tuple(causes), total
    )
