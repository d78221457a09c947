"""Format a cognitive map's numbers, links, metrics and loops as text for the user."""

from collections.abc import Mapping

from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.links import Floats
from apstudio.networks.maps.structure import FeedbackLoop, FeedbackLoops, Metrics


def format_number(number: float, signed: bool = False) -> str:
    """Format a number to three significant figures, or whole from ±1000 on, with a typographic minus."""
    # Thousands get no comma, which many readers would take for a decimal mark.
    text = f"{number:.0f}" if abs(number) >= 1000 else f"{number + 0.0:.3g}"
    return ("+" if signed and number > 0 else "") + text.replace("-", "−")


def format_range(least: float, greatest: float, signed: bool = False) -> str:
    """Format a range as “a … b”, or as one number if both ends look the same."""
    return " … ".join(dict.fromkeys(format_number(end, signed) for end in (least, greatest)))


def format_levels(ending: Floats) -> list[str]:
    """Format each concept's final level, or its range if it oscillates, given a run's last states."""
    return list(map(format_range, ending.min(axis=0).tolist(), ending.max(axis=0).tolist()))


def format_opinions(opinions: Mapping[str, float]) -> list[str]:
    return [f"{expert}: {format_number(weight, signed=True)}" for expert, weight in opinions.items()]


def describe_link(cause: str, effect: str, weight: float) -> str:
    if weight > 0:
        text = _("{cause} raises {effect} ({weight}).")
    else:
        text = _("{cause} lowers {effect} ({weight}).") if weight else _("{cause} has no link to {effect}.")
    return text.format(cause=cause, effect=effect, weight=format_number(weight, signed=True))


def describe_link_with_opinions(cognitive_map: CognitiveMap, cause: str, effect: str) -> str:
    opinions = "; ".join(format_opinions(cognitive_map.opinions(cause, effect)))
    return f"{describe_link(cause, effect, cognitive_map.weight(cause, effect))} {opinions}".strip()


def describe_size(cognitive_map: CognitiveMap) -> str:
    text = _("Concepts: {concepts:,}. Links: {links:,}.")
    return text.format(concepts=len(cognitive_map.concepts), links=len(cognitive_map.links))


def describe_metrics(found: Metrics) -> str:
    return _(
        "Concepts: {concepts:,}. Links: {links:,} ({each:.3g} per concept). Density: {density:.3g}. "
        "Drivers: {drivers:,}. Receivers: {receivers:,}. Complexity: {complexity}."
    ).format(
        concepts=found.concepts,
        links=found.links,
        each=found.links_per_concept,
        density=found.density,
        drivers=len(found.drivers),
        receivers=len(found.receivers),
        complexity="—" if found.complexity is None else format_number(found.complexity),
    )


def format_loop(loop: FeedbackLoop) -> str:
    return " → ".join((*loop.concepts, loop.concepts[0]))


def describe_loops(loops: FeedbackLoops) -> str:
    text = (
        _("Feedback loops: {count:,} ({up:,} reinforcing, {down:,} balancing).")
        if loops.complete
        else _("Too many loops to count. Of {count:,} short ones, {up:,} reinforce and {down:,} balance.")
    )
    up = sum(loop.sign > 0 for loop in loops.found)
    return text.format(count=len(loops.found), up=up, down=len(loops.found) - up)


def format_cell(cell: str | float | None) -> str:
    """Format a cell of a result table: a number by `format_number`, text as it is, and None as ""."""
    return "" if cell is None else cell if isinstance(cell, str) else format_number(cell)


def format_agreement(share: float) -> str:
    """Format a fraction as a whole percentage, which is 100% only if the fraction is exactly 1."""
    return f"{share if share == 1 else min(share, 0.99):.0%}"
