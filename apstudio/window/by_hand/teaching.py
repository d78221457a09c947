"""The two clocks of a lesson: the signals bring a pattern, and then the fields that they reached learn it."""

from collections.abc import Mapping

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import Action, learn
from apstudio.model.project import Project
from apstudio.simulation.live.snapshot import Activity
from apstudio.window.core.armed import HandSignals


def lesson(
    project: Project, signals: HandSignals, activity: Mapping[str, Activity]
) -> tuple[list[Action], list[Action]]:
    """A ticked `learn` waits for the second clock, and gives it its reinforcement and label."""
    actions = signals.actions(project)
    first = [action for action in actions if action.verb != "learn"]
    if not first:
        raise ActionError(_("There is nothing to teach yet. Pick a name on a coder, or open a link."))
    reached = _reached(project, signals, activity)
    learners = [node_id for node_id in reached if "learn" in project.node(node_id).kind.actions]
    if not learners:
        raise ActionError(_why_none(reached))
    kept = [node_id for node_id in learners if ("reset", node_id) not in signals.on_nodes]
    if not kept:
        raise ActionError(
            _("“{id}” is told to reset, which silences what arrives. Untick it.").format(id=learners[0])
        )
    ticked = {action.node: action for action in actions if action.verb == "learn"}
    return first, list(({node_id: learn(node_id) for node_id in kept} | ticked).values())


def _reached(project: Project, signals: HandSignals, activity: Mapping[str, Activity]) -> list[str]:
    """The nodes that the signals excite within one clock."""
    presenting = signals.presenting

    def fires(node_id: str) -> bool:
        if "present" in project.node(node_id).kind.actions:
            return node_id in presenting
        return node_id in activity and activity[node_id].count > 0

    carrying = (
        link
        for link in project.links
        if (link.serial in signals.links and fires(link.source))
        or (link.open == "always" and link.source in presenting)
    )
    return list(dict.fromkeys(link.target for link in carrying if link.effect == "excite"))


def _why_none(reached: list[str]) -> str:
    if reached:
        message = _("These signals reach only “{id}”, which cannot learn. Step, then open a link from it.")
        return message.format(id=reached[0])
    return _("These signals reach no field. Draw a link from the coder, or open one from an active node.")
