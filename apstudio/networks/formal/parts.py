"""What a net is made of. Each part checks its own values; `Net` checks how they fit together."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from apstudio.errors import ModelError
from apstudio.i18n import N_, _
from apstudio.model.diagram import FARTHEST
from apstudio.model.options import Choice, Flag, Integer, Number, Option, Text

LARGEST = 1_000_000
MAX_TIERS = 100
LONGEST_NAME = 200

_BOUND = Integer("threshold", "", "", 1, -LARGEST, LARGEST)
_COORDINATE = Number("at", "", "", 0, -FARTHEST, FARTHEST)
_INTERVAL = re.compile(r"\s*([+-]?\d{1,9})\s*(?:(?:\.{2,3}|[…–,;:-])\s*([+-]?\d{1,9})\s*)?")


@dataclass(frozen=True)
class Threshold(Text):
    """A whole number or an interval of them, kept as it is shown: `2` or `1…4`."""

    def bounds(self, value: Any) -> tuple[int, int]:
        ends = value
        if isinstance(value, str):
            typed = _INTERVAL.fullmatch(value.replace("−", "-"))
            ends = [int(end) for end in typed.groups(typed[1])] if typed else []
        elif not isinstance(value, list | tuple):
            ends = [value, value]
        if len(ends) != 2 or _BOUND.accept(ends[0]) > _BOUND.accept(ends[1]):
            raise self.refuse(value, _("a whole number, or an interval with its lower end first, as 1..4"))
        return int(ends[0]), int(ends[1])

    def accept(self, value: object) -> str:
        return "…".join(map(str, dict.fromkeys(self.bounds(value))))


THRESHOLD = Threshold(
    "threshold", N_("Threshold"), N_("The least sum at which it fires, or an interval such as 1..4."), "1"
)
BIAS = Number("bias", N_("Bias"), N_("Added to the sum in every clock."), 0.0, -LARGEST, LARGEST)
FUNCTION = Choice(
    "function",
    N_("Output"),
    N_("A step gives 1 or 0. The others are functions of the sum and use no threshold."),
    default="step",
    captions={"step": N_("Step"), "linear": N_("Linear"), "sigmoid": N_("Sigmoid"), "tanh": N_("Tanh")},
)
RANK = Integer(
    "rank", N_("Rank"), N_("0 works it out. A fibre from the same or a later rank is feedback."), 0, 0, 10_000
)
WEIGHT = Integer("weight", N_("Weight"), N_("What one impulse adds to the sum."), 1, -LARGEST, LARGEST)
TIERS = Integer("tiers", N_("Tiers"), N_("Each delays the impulse by one more clock."), 0, 0, MAX_TIERS)
_FORBIDS = Flag("forbids", "", "", False)


def _accept(part: object, *options: Option) -> None:
    vars(part).update({option.name: option.accept(getattr(part, option.name)) for option in options})


def name_refusal(name: object) -> str | None:
    # The first letter keeps a name apart from a word such as 01, and from a spreadsheet's formulas.
    if isinstance(name, str) and name[:1].isalpha() and name.isprintable() and len(name) <= LONGEST_NAME:
        return None
    message = _("“{name}” cannot be a name in a net: start with a letter, and use at most {most} signs.")
    return message.format(name=f"{name!s:.60}", most=LONGEST_NAME)


def _check_name(name: object) -> None:
    if reason := name_refusal(name):
        raise ModelError(reason)


@dataclass(frozen=True)
class Part:
    name: str
    at: tuple[float, float] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        _check_name(self.name)
        if self.at is not None:
            if not isinstance(self.at, list | tuple) or len(self.at) != 2:
                raise _COORDINATE.refuse(self.at, _("two numbers, such as [100, 50]"))
            vars(self)["at"] = tuple(map(_COORDINATE.accept, self.at))


@dataclass(frozen=True)
class Input(Part):
    """A way into the net."""


@dataclass(frozen=True)
class Junction(Part):
    """Where several inputs join into one fibre, and where that fibre can be forbidden. It takes no time."""


@dataclass(frozen=True)
class Output(Part):
    """A way out of the net. It shows the neuron `source` without delay."""

    source: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.source != "":
            _check_name(self.source)


@dataclass(frozen=True)
class Neuron(Part):
    threshold: int | tuple[int, int] = 1
    bias: float = 0.0
    function: str = "step"
    rank: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        _accept(self, BIAS, FUNCTION, RANK)
        lowest, highest = THRESHOLD.bounds(self.threshold)
        vars(self)["threshold"] = lowest if lowest == highest else (lowest, highest)

    @property
    def thresholds(self) -> range:
        lowest, highest = self.threshold if isinstance(self.threshold, tuple) else (self.threshold,) * 2
        return range(lowest, highest + 1)

    @property
    def smooth(self) -> bool:
        return self.function != "step"


@dataclass(frozen=True)
class Fibre:
    """A negative weight inhibits. One that `forbids` ends on a junction, and its weight is of no account."""

    source: str
    target: str
    weight: int = 1
    tiers: int = 0
    forbids: bool = False

    def __post_init__(self) -> None:
        _check_name(self.source)
        _check_name(self.target)
        _accept(self, WEIGHT, TIERS, _FORBIDS)


def fibres_from(sources: Iterable[str], target: str, weight: int = 1, tiers: int = 0) -> Sequence[Fibre]:
    """A fibre with several inputs. They add, so it is the same as one fibre from each."""
    return [Fibre(source, target, weight, tiers) for source in sources]
