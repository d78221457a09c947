"""Lists and sorts the control signals of a project's nodes and links, which are a timing chart's rows."""

import ast
from collections.abc import Iterable
from contextlib import suppress

from apstudio.errors import Error
from apstudio.model.actions import Action
from apstudio.model.control_signals import candidate_links, find_link, link_action
from apstudio.model.elements import Link, Node
from apstudio.model.project import Project
from apstudio.program.chart.actions import ControlSignal, literal_value, quote

RARE_VERBS = frozenset({"force", "suppress", "limit", "forget"})
_VERB_ORDER = ("present", "reset", "hold", "normalize", "learn")


def gate_signal(project: Project, link: Link) -> ControlSignal:
    """Return the timing chart signal that opens a link. It names `link.shift` only for parallel links."""
    verb = link_action(link).verb
    shift = quote(link.shift) if isinstance(link.shift, str) else str(link.shift)
    return ControlSignal(
        verb, *link.ends, shift if len(candidate_links(project, verb, *link.ends)) > 1 else ""
    )


def link_of(project: Project, signal: ControlSignal) -> Link | None:
    """Return the link that a signal opens, or None if that is not known before the program runs."""
    if signal.target:
        with suppress(Error, ValueError, TypeError, SyntaxError):
            shift = ast.literal_eval(signal.shift or "None")
            return find_link(project, Action(signal.verb, signal.node, (signal.target, shift)))
    return None


def canonical_signal(project: Project, signal: ControlSignal) -> ControlSignal:
    """Return the signal in a standard spelling, so that `reset("AF1")` and `reset(AF1)` share a row."""

    def unquoted(code: str) -> str:
        value = literal_value(code)
        return value if isinstance(value, str) and value.partition(".")[0] in project else code

    signal = signal._replace(node=unquoted(signal.node), target=unquoted(signal.target))
    link = link_of(project, signal)
    return gate_signal(project, link) if link else signal


def signals_of(project: Project, nodes: Iterable[Node]) -> list[ControlSignal]:
    """Return the possible signals of these nodes: their actions, and opening their gated outgoing links."""
    signals = []
    for node in nodes:
        signals += [ControlSignal(verb, node.id) for verb in node.kind.actions]
        for target in project.graph.successors(node.id):
            links = project.links_between(node.id, target)
            valid = (link for link in links if link.open == "gated" and not project.validate_link(link))
            signals += [gate_signal(project, link) for link in valid]
    return signals


def sort_signals(project: Project, signals: Iterable[ControlSignal]) -> list[ControlSignal]:
    """Sort signals by node, in the project's order, with each node's gates after its actions.

    Signals come last if their node is not one of the project's IDs, as when a variable gives it.
    """
    order = {node.id: index for index, node in enumerate(project.nodes)}

    def key(signal: ControlSignal) -> tuple[object, ...]:
        node = signal.node.partition(".")[0]
        verb = _VERB_ORDER.index(signal.verb) if signal.verb in _VERB_ORDER else len(_VERB_ORDER)
        return order.get(node, len(order)), node, bool(signal.target), verb, signal.verb != "send", signal

    return sorted(signals, key=key)
