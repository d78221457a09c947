"""The parts of a formal net. Each validates its own values, and `Net` validates their connections."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from apstudio.errors import ModelError
from apstudio.i18n import N_, _
from apstudio.model.options import MAX_COORDINATE, Choice, Flag, Integer, Number, Option, Text

MAX_MAGNITUDE = 1_000_000
MAX_TIERS = 100
MAX_NAME_LENGTH = 200

_BOUND = Integer("threshold", "", "", 1, -MAX_MAGNITUDE, MAX_MAGNITUDE)
_COORDINATE = Number("at", "", "", 0, -MAX_COORDINATE, MAX_COORDINATE)
_INTERVAL = re.compile(r"\s*([+-]?\d{1,9})\s*(?:(?:\.{2,3}|[…–,;:-])\s*([+-]?\d{1,9})\s*)?")


@dataclass(frozen=True)
class ThresholdOption(Text):
    """An option for an integer threshold or an interval of them, stored as text: `2` or `1…4`."""

    def bounds(self, value: Any) -> tuple[int, int]:
        ends = value
        if isinstance(value, str):
            typed = _INTERVAL.fullmatch(value.replace("−", "-"))
            ends = [int(end) for end in typed.groups(typed[1])] if typed else []
        elif not isinstance(value, list | tuple):
            ends = [value, value]
        if len(ends) != 2 or _BOUND.validate(ends[0]) > _BOUND.validate(ends[1]):
            raise self.invalid_value_error(
                value, _("a whole number, or an interval with its lower end first, as 1..4")
            )
        return int(ends[0]), int(ends[1])

    def validate(self, value: object) -> str:
        return "…".join(map(str, dict.fromkeys(self.bounds(value))))


THRESHOLD = ThresholdOption(
    "threshold", N_("Threshold"), N_("The least sum at which it fires, or an interval such as 1..4."), "1"
)
REDRAW = Flag(
    "redraw",
    N_("Draw at each clock"),
    N_("Draw the threshold from its interval anew at each clock, instead of once for each run."),
    False,
)
BIAS = Number("bias", N_("Bias"), N_("Added to the sum in every clock."), 0.0, -MAX_MAGNITUDE, MAX_MAGNITUDE)
FUNCTION = Choice(
    "function",
    N_("Activation function"),
    N_("A step gives 1 or 0. The others are functions of the sum and use no threshold."),
    default="step",
    captions={"step": N_("Step"), "linear": N_("Linear"), "sigmoid": N_("Sigmoid"), "tanh": N_("Tanh")},
)
RANK = Integer(
    "rank", N_("Rank"), N_("0 works it out. A fibre from the same or a later rank is feedback."), 0, 0, 10_000
)
WEIGHT = Integer(
    "weight", N_("Weight"), N_("What one impulse adds to the sum."), 1, -MAX_MAGNITUDE, MAX_MAGNITUDE
)
TIERS = Integer("tiers", N_("Tiers"), N_("Each delays the impulse by one more clock."), 0, 0, MAX_TIERS)
_FORBIDS = Flag("forbids", "", "", False)


def _coerce_fields(part: object, *options: Option) -> None:
    vars(part).update({option.name: option.validate(getattr(part, option.name)) for option in options})


def validate_part_name(name: object) -> str | None:
    # The first letter sets a name apart from input digits such as 01, and from a spreadsheet formula.
    if isinstance(name, str) and name[:1].isalpha() and name.isprintable() and len(name) <= MAX_NAME_LENGTH:
        return None
    message = _("“{name}” cannot be a name in a net: start with a letter, and use at most {most} signs.")
    return message.format(name=f"{name!s:.60}", most=MAX_NAME_LENGTH)


def _check_name(name: object) -> None:
    if reason := validate_part_name(name):
        raise ModelError(reason)


@dataclass(frozen=True)
class Part:
    name: str
    at: tuple[float, float] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        _check_name(self.name)
        if self.at is not None:
            if not isinstance(self.at, list | tuple) or len(self.at) != 2:
                raise _COORDINATE.invalid_value_error(self.at, _("two numbers, such as [100, 50]"))
            vars(self)["at"] = tuple(map(_COORDINATE.validate, self.at))


@dataclass(frozen=True)
class Input(Part):
    """An input of the net, which is set by `feed` or by a link."""


@dataclass(frozen=True)
class Junction(Part):
    """A point that adds its fibres' values without delay, and where a forbidding fibre can block the sum."""


@dataclass(frozen=True)
class Output(Part):
    """An output port of a net. It has the value of the neuron named `source`, without delay."""

    source: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.source != "":
            _check_name(self.source)


@dataclass(frozen=True)
class Neuron(Part):
    """A neuron that fires when its sum plus `bias` reaches `threshold`, a number or an interval.

    With a `function` of "linear", "sigmoid" or "tanh" it outputs that function of the sum instead.
    With `redraw`, a run draws the threshold from the interval at each clock, and otherwise only once.
    """

    threshold: int | tuple[int, int] = 1
    bias: float = 0.0
    function: str = "step"
    rank: int = 0
    redraw: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        _coerce_fields(self, BIAS, FUNCTION, RANK, REDRAW)
        lowest, highest = THRESHOLD.bounds(self.threshold)
        vars(self)["threshold"] = lowest if lowest == highest else (lowest, highest)

    @property
    def thresholds(self) -> range:
        lowest, highest = self.threshold if isinstance(self.threshold, tuple) else (self.threshold,) * 2
        return range(lowest, highest + 1)

    @property
    def varies_each_clock(self) -> bool:
        return self.redraw and len(self.thresholds) > 1 and not self.smooth

    @property
    def smooth(self) -> bool:
        return self.function != "step"


@dataclass(frozen=True)
class Fibre:
    """A connection that adds `weight` times its source's value to its target's sum, `1 + tiers` clocks later.

    With `forbids`, it has no weight, and instead blocks the junction on which it ends while its source fires.
    """

    source: str
    target: str
    weight: int = 1
    tiers: int = 0
    forbids: bool = False

    def __post_init__(self) -> None:
        _check_name(self.source)
        _check_name(self.target)
        _coerce_fields(self, WEIGHT, TIERS, _FORBIDS)


def fibres_from(sources: Iterable[str], target: str, weight: int = 1, tiers: int = 0) -> Sequence[Fibre]:
    """Return one fibre from each source, which is equivalent to one fibre with several inputs."""
    return [Fibre(source, target, weight, tiers) for source in sources]
