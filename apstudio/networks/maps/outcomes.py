"""How a run ends, told from its period: 1 if it is stable and 0 if it reached the limit."""

from typing import Literal, TypeAlias

from apstudio.i18n import ngettext

Outcome: TypeAlias = Literal["stable", "cycle", "limit"]


def outcome_of(period: int) -> Outcome:
    return "cycle" if period > 1 else "stable" if period else "limit"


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
