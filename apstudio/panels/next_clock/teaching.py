"""Builds the Teach command's two time steps: the first presents a pattern, and the second learns it."""

from collections.abc import Mapping

from apstudio.app.services.pending_actions import ManualSignals
from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import Action, learn, reset
from apstudio.model.project import Project
from apstudio.simulation.live.snapshot import NodeActivity


def teaching_clocks(
    project: Project, signals: ManualSignals, activity: Mapping[str, NodeActivity]
) -> list[list[Action]]:
    """Return the actions, clock by clock, that teach the names which the user has set on the coders.

    Each name takes two clocks: one presents it, and in the next the fields that it reached learn. A `learn`
    in `signals` goes in that second clock. Raise `ActionError` if nothing can be taught.
    """
    actions = signals.actions(project)
    first = [action for action in actions if action.verb != "learn"]
    if not first:
        raise ActionError(_("There is nothing to teach yet. Pick a name on a coder, or open a link."))
    reached = _excited_nodes(project, signals, activity)
    learners = [node_id for node_id in reached if "learn" in project.node(node_id).kind.actions]
    if not learners:
        raise ActionError(_no_learner_message(reached))
    kept = [node_id for node_id in learners if ("reset", node_id) not in signals.on_nodes]
    if not kept:
        raise ActionError(
            _("“{id}” is told to reset, which silences what arrives. Untick it.").format(id=learners[0])
        )
    explicit = {action.node: action for action in actions if action.verb == "learn"}
    learning = {node_id: learn(node_id) for node_id in kept} | explicit
    patterns = _split_by_name(project, first, kept)
    if len(patterns) > 1 and any(action.details[1] for action in explicit.values()):
        raise ActionError(_("A label names one assembly. Teach one name at a time, or clear the label."))
    pinned = [action for action in signals.only_pinned().actions(project) if action.verb != "learn"]
    last = [*learning.values(), *pinned]
    # Reset between names, so that the activity left by one is not learned with the next.
    between = [*last, *map(reset, kept)]
    clocks = [clock for pattern in patterns for clock in (pattern, between)]
    return [*clocks[:-1], last]


def _split_by_name(project: Project, actions: list[Action], learners: list[str]) -> list[list[Action]]:
    """Split `actions` into one list for each name that a coder presents to the fields `learners`.

    If several coders have several names, their first names go together, then their second, and so on.
    """
    lists = [
        action
        for action in actions
        if action.verb == "present"
        and len(action.details[0]) > 1
        and any(project.links_between(action.node, learner) for learner in learners)
    ]
    if len({len(action.details[0]) for action in lists}) > 1:
        raise ActionError(_("Teach takes the names one by one. Give each coder one name, or equally many."))
    others = [action for action in actions if action not in lists]
    singles = (
        [action._replace(details=((name,), *action.details[1:])) for name in action.details[0]]
        for action in lists
    )
    return [[*together, *others] for together in zip(*singles, strict=True)] or [actions]


def _excited_nodes(
    project: Project, signals: ManualSignals, activity: Mapping[str, NodeActivity]
) -> list[str]:
    """Return the IDs of the nodes that these signals would excite in the next clock."""
    presenting = signals.presenting

    def fires(node_id: str) -> bool:
        if "present" in project.node(node_id).kind.actions:
            return node_id in presenting
        return node_id in activity and activity[node_id].count > 0

    active_links = (
        link
        for link in project.links
        if (link.serial in signals.links and fires(link.source))
        or (link.open == "always" and link.source in presenting)
    )
    return list(dict.fromkeys(link.target for link in active_links if link.effect == "excite"))


def _no_learner_message(reached: list[str]) -> str:
    if reached:
        message = _("These signals reach only “{id}”, which cannot learn. Step, then open a link from it.")
        return message.format(id=reached[0])
    return _("These signals reach no field. Draw a link from the coder, or open one from an active node.")
