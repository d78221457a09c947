"""Format a cognitive map's numbers, links, metrics and loops as text for the user."""

from collections.abc import Mapping

from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.links import Floats
from apstudio.networks.maps.structure import FeedbackLoops, Loop, Metrics


def number_text(number: float, signed: bool = False) -> str:
    """Format a weight or level to three significant figures, with a typographic minus."""
    text = f"{number:,.0f}" if abs(number) >= 1000 else f"{number + 0.0:.3g}"
    return ("+" if signed and number > 0 else "") + text.replace("-", "−")


def span_text(least: float, greatest: float, signed: bool = False) -> str:
    """Format a range as “a … b”, or as one number if both ends look the same."""
    return " … ".join(dict.fromkeys(number_text(end, signed) for end in (least, greatest)))


def format_levels(ending: Floats) -> list[str]:
    """Format each concept's level in a run's `ending`, as a range if it oscillates."""
    return list(map(span_text, ending.min(axis=0).tolist(), ending.max(axis=0).tolist()))


def opinions_text(opinions: Mapping[str, float]) -> list[str]:
    return [f"{expert}: {number_text(weight, signed=True)}" for expert, weight in opinions.items()]


def link_text(cause: str, effect: str, weight: float) -> str:
    if weight > 0:
        text = _("{cause} raises {effect} ({weight}).")
    else:
        text = _("{cause} lowers {effect} ({weight}).") if weight else _("{cause} has no link to {effect}.")
    return text.format(cause=cause, effect=effect, weight=number_text(weight, signed=True))


def link_story(chart: CognitiveMap, cause: str, effect: str) -> str:
    """Describe the link's effect, followed by the weight that each expert gave it."""
    opinions = "; ".join(opinions_text(chart.opinions(cause, effect)))
    return f"{link_text(cause, effect, chart.weight(cause, effect))} {opinions}".strip()


def size_text(chart: CognitiveMap) -> str:
    text = _("Concepts: {concepts:,}. Links: {links:,}.")
    return text.format(concepts=len(chart.concepts), links=len(chart.links))


def metrics_text(found: Metrics) -> str:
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
        complexity="—" if found.complexity is None else number_text(found.complexity),
    )


def loop_text(loop: Loop) -> str:
    return " → ".join((*loop.concepts, loop.concepts[0]))


def loops_text(loops: FeedbackLoops) -> str:
    text = (
        _("Feedback loops: {count:,} ({up:,} reinforcing, {down:,} balancing).")
        if loops.complete
        else _("Too many loops to count. Of {count:,} short ones, {up:,} reinforce and {down:,} balance.")
    )
    up = sum(loop.sign > 0 for loop in loops.found)
    return text.format(count=len(loops.found), up=up, down=len(loops.found) - up)
