"""Checks the actions of one clock (time step) against a project, and formats them as text."""

from collections.abc import Iterable
from typing import NamedTuple

from apstudio.errors import ActionError, ModelError
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.model.builtins import BUILTINS
from apstudio.model.elements import Link, shift_offset
from apstudio.model.kinds import KINDS
from apstudio.model.project import Project, find_port

LINK_EFFECTS = {"send": "excite", "inhibit": "inhibit"}
_OPPOSITES = {"learn": "forget", "forget": "learn"}


class ClockSignals(NamedTuple):
    """The actions of one clock (time step), split into the links to open and the commands to nodes."""

    opened: tuple[Link, ...]
    on_nodes: tuple[Action, ...]

    def actions_for(self, node: str) -> list[Action]:
        return [action for action in self.on_nodes if action.node == node]


def resolve_actions(project: Project, actions: Iterable[Action]) -> ClockSignals:
    opened: dict[Link, None] = {}
    on_nodes: dict[Action, None] = {}
    seen: dict[tuple[str, str], Action] = {}
    for action in actions:
        if action.verb in LINK_EFFECTS:
            opened[find_link(project, action)] = None
            continue
        validate_verb(project, action.verb, action.node)
        if (
            not BUILTINS[action.verb].combinable
            and seen.setdefault((action.verb, action.node), action) != action
        ):
            message = _("“{id}” is told to {verb} in two different ways in one clock. Use two clocks.")
            raise ActionError(message.format(id=action.node, verb=action.verb))
        if (opposite := _OPPOSITES.get(action.verb, ""), action.node) in seen:
            message = _("“{id}” cannot both {one} and {other} in one clock. Use two clocks.")
            raise ActionError(message.format(id=action.node, one=opposite, other=action.verb))
        on_nodes[action] = None
    return ClockSignals(tuple(opened), tuple(on_nodes))


def validate_verb(project: Project, verb: str, node_id: str) -> None:
    kind = project.node(node_id).kind
    if verb not in kind.actions:
        supporting = ", ".join(other.name for other in KINDS.values() if verb in other.actions)
        message = _("{verb} does not suit “{id}”, whose kind is {kind}. It is for: {suited}.")
        raise ActionError(message.format(verb=verb, id=node_id, kind=kind.name, suited=supporting))


def candidate_links(project: Project, verb: str, source: str, target: str) -> list[Link]:
    """Return the links from `source` to `target` that the action `verb` could open, or raise if none."""
    source_id, _dot, source_port = source.partition(".")
    target_id, _dot, target_port = target.partition(".")
    outputs, inputs = project.node(source_id).kind.outputs, project.node(target_id).kind.inputs
    links = [
        link
        for link in project.links_between(source_id, target_id)
        if link.effect == LINK_EFFECTS[verb]
        and (not source_port or find_port(outputs, source_port) == find_port(outputs, link.source_port))
        and (not target_port or find_port(inputs, target_port) == find_port(inputs, link.target_port))
    ]
    if not links:
        message = (
            _("No excitatory link is drawn from “{source}” to “{target}”. Draw it first.")
            if verb == "send"
            else _("No inhibitory link is drawn from “{source}” to “{target}”. Draw it first.")
        )
        raise ActionError(message.format(source=source, target=target))
    return links


def find_link(project: Project, action: Action) -> Link:
    target, shift = action.details
    candidates = candidate_links(project, action.verb, action.node, target)
    chosen = [link for link in candidates if shift is None or _same_shift(project, link, shift)]
    if len(chosen) == 1:
        return chosen[0]
    message = (
        _("Several links run from “{source}” to “{target}”. Choose one with shift=…: {shifts}.")
        if chosen
        else _("No link from “{source}” to “{target}” has that shift. Their shifts are: {shifts}.")
    )
    shifts = ", ".join(repr(link.shift) for link in candidates)
    raise ActionError(message.format(source=action.node, target=target, shifts=shifts))


def link_action(link: Link) -> Action:
    source, target = link.ends
    return Action("send" if link.effect == "excite" else "inhibit", source, (target, link.shift))


def format_link_action(link: Link) -> str:
    """Return the call that opens this link, as a program would write it."""
    shift = f", shift={link.shift!r}" if link.shift else ""
    return f"{link_action(link).verb}({', '.join(link.ends)}{shift})"


def describe_signals(signals: ClockSignals) -> dict[str, str]:
    """Map each action of a clock, as "verb(node)", to the text of its arguments after the node or link."""
    arguments: dict[str, list[str]] = {format_link_action(link): [] for link in signals.opened}
    for action in signals.on_nodes:
        arguments.setdefault(f"{action.verb}({action.node})", []).extend(_format_arguments(action))
    return {name: ", ".join(parts) for name, parts in arguments.items()}


def _format_arguments(action: Action) -> list[str]:
    match action:
        case Action("present", details=(names, *_shares)):
            return list(names)
        case Action("learn", details=(reinforcement, label)):
            return [*([] if reinforcement == 1 else [f"{reinforcement:+g}"]), *filter(None, [label])]
    return [str(detail) for detail in action.details if isinstance(detail, str | int | float)]


def _same_shift(project: Project, link: Link, shift: int | str) -> bool:
    source = project.node(link.source)
    port = find_port(source.kind.outputs, link.source_port)
    if port is None:
        raise ModelError(project.validate_link(link))
    width = port.width(project.node_settings(source))
    return shift_offset(link.shift, width) == shift_offset(shift, width)
