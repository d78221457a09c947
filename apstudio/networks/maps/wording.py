"""Outcomes, numbers, links and metrics in words."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from apstudio.i18n import _, ngettext
from apstudio.networks.maps.cognitive_map import CognitiveMap

if TYPE_CHECKING:
    from apstudio.networks.maps.structure import Loop, Loops, Metrics


def outcome_text(steps: int, period: int) -> str:
    if period > 1:
        text = ngettext(
            "No steady state: a cycle of {period} step from step {start}.",
            "No steady state: a cycle of {period} steps from step {start}.",
            period,
        )
    elif period:
        text = ngettext("Stable after {steps} step.", "Stable after {steps} steps.", steps)
    else:
        text = ngettext(
            "No steady state: still moving at the limit of {steps} step.",
            "No steady state: still moving at the limit of {steps} steps.",
            steps,
        )
    return text.format(steps=steps, period=period, start=steps - period)


def number_text(number: float, signed: bool = False) -> str:
    """A weight or a level in three figures, with a true minus."""
    text = f"{number:,.0f}" if abs(number) >= 1000 else f"{number + 0.0:.3g}"
    return ("+" if signed and number > 0 else "") + text.replace("-", "−")


def span_text(least: float, greatest: float, signed: bool = False) -> str:
    """One number, or the two between which a concept swings."""
    return " … ".join(dict.fromkeys(number_text(end, signed) for end in (least, greatest)))


def opinions_text(opinions: Mapping[str, float]) -> list[str]:
    return [f"{expert}: {number_text(weight, signed=True)}" for expert, weight in opinions.items()]


def link_text(cause: str, effect: str, weight: float) -> str:
    if weight > 0:
        text = _("{cause} raises {effect} ({weight}).")
    else:
        text = _("{cause} lowers {effect} ({weight}).") if weight else _("{cause} has no link to {effect}.")
    return text.format(cause=cause, effect=effect, weight=number_text(weight, signed=True))


def link_story(chart: CognitiveMap, cause: str, effect: str) -> str:
    """What the link does, and then what each expert who drew it said."""
    opinions = "; ".join(opinions_text(chart.opinions(cause, effect)))
    return f"{link_text(cause, effect, chart.weight(cause, effect))} {opinions}".strip()


def size_text(chart: CognitiveMap) -> str:
    text = _("Concepts: {concepts:,}. Links: {links:,}.")
    return text.format(concepts=len(chart.concepts), links=len(chart.links))


def metrics_text(found: "Metrics") -> str:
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


def loop_text(loop: "Loop") -> str:
    return " → ".join((*loop.concepts, loop.concepts[0]))


def loops_text(loops: "Loops") -> str:
    text = (
        _("Feedback loops: {count:,} ({up:,} reinforcing, {down:,} balancing).")
        if loops.complete
        else _("Too many loops to count. Of {count:,} short ones, {up:,} reinforce and {down:,} balance.")
    )
    up = sum(loop.sign > 0 for loop in loops.found)
    return text.format(count=len(loops.found), up=up, down=len(loops.found) - up)
