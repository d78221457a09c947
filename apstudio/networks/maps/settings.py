"""The settings for running a cognitive map (`Recipe`) and for merging experts' maps (`Pooling`)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from apstudio.i18n import N_, _
from apstudio.model.options import Choice, Flag, Integer, Number, Option, validate_options
from apstudio.networks.maps.links import Floats

_RECIPE_OPTIONS: tuple[Option, ...] = (
    Choice(
        "rule",
        N_("Rule"),
        N_("Kosko's rule sums the causes. The modified rule adds the concept's own level to them."),
        "kosko",
        {
            "kosko": N_("Kosko: f(x·W)"),
            "modified_kosko": N_("Modified: f(x + x·W)"),
            "rescale": N_("Rescaled: f(u + u·W), u = 2x − 1"),
        },
    ),
    Choice(
        "squash",
        N_("Activation function"),
        N_("The function f that turns a sum into a level."),
        "trivalent",
        {
            "trivalent": N_("Sign: −1, 0 or 1"),
            "bivalent": N_("Step: 0 or 1"),
            "sigmoid": N_("Sigmoid: 0 to 1"),
            "tanh": N_("Hyperbolic tangent: −1 to 1"),
        },
    ),
    Number("steepness", N_("Steepness"), N_("The λ of the sigmoid and the tangent."), 1.0, 0, 1e6),
    Number("start", N_("Start at"), N_("The level of every free concept before the first step."), 0.0, -1, 1),
    Number(
        "tolerance",
        N_("Tolerance"),
        N_("A run is stable once no concept moves by more than this."),
        1e-5,
        0,
        1,
    ),
    Integer(
        "max_steps", N_("Step limit"), N_("A run that goes on for longer is given up."), 1000, 1, 1_000_000
    ),
    Flag(
        "freeze_drivers",
        N_("Freeze drivers"),
        N_("A concept with no incoming link keeps its level, as in FCMpy."),
        False,
    ),
)

STEP_FUNCTIONS = ("trivalent", "bivalent")
METHOD = Choice(
    "method",
    N_("Method"),
    N_("How the experts' values for one link become its weight."),
    "sum",
    {
        "sum": N_("Sum"),
        "mean": N_("Mean of all experts"),
        "mean_nonzero": N_("Mean of those who drew the link"),
        "median": N_("Median of all experts"),
    },
)
COMBINE = Choice(
    "combine",
    N_("Joined links"),
    N_("How links that fall together, when concepts are joined, become one weight."),
    "sum",
    {"mean": N_("Mean"), "strongest": N_("Strongest"), "sum": N_("Sum")},
)
RESCALE = Flag("rescale", N_("Rescale to ±1"), N_("Divide all weights by that of the strongest link."), False)


@dataclass(frozen=True)
class _Settings:
    options: ClassVar[tuple[Option, ...]]

    def __post_init__(self) -> None:
        for option in self.options:
            object.__setattr__(self, option.name, option.validate(getattr(self, option.name)))

    def with_values(self, values: Mapping[str, object]) -> Self:
        if not values:
            return self
        return type(self)(**vars(self) | validate_options(self.options, values, _("A map")))

    def non_defaults(self) -> dict[str, Any]:
        values = vars(self)
        return {each.name: values[each.name] for each in self.options if values[each.name] != each.default}


@dataclass(frozen=True)
class Recipe(_Settings):
    """A cognitive map's inference settings: the update rule, the activation function and when to stop.

    By default, unclamped concepts start at 0 and take the sign of the weighted sum of their causes.
    """

    options = _RECIPE_OPTIONS
    rule: str = "kosko"
    squash: str = "trivalent"
    steepness: float = 1.0
    start: float = 0.0
    tolerance: float = 1e-5
    max_steps: int = 1000
    freeze_drivers: bool = False

    @property
    def lowest(self) -> float:
        """Return the lowest level that the activation function gives. The highest is always 1."""
        return -1.0 if self.squash in ("trivalent", "tanh") else 0.0

    @property
    def is_smooth(self) -> bool:
        return self.squash not in STEP_FUNCTIONS

    def inputs(self, levels: Floats) -> Floats:
        """Return levels x in the form that link weights multiply: x, or 2x − 1 under the rescaled rule."""
        return 2 * levels - 1 if self.rule == "rescale" else levels

    def __str__(self) -> str:
        text = _("rule {rule}, activation function {squash}, from {start:g}").format(**vars(self))
        return f"{text}, λ = {self.steepness:g}" if self.is_smooth else text


@dataclass(frozen=True)
class Pooling(_Settings):
    """How the weights that several experts gave to one link are combined when their maps are merged."""

    options = (METHOD, RESCALE)
    method: str = "sum"
    rescale: bool = False


EXTRAPOLATION = Recipe()
MENTAL_MODELER = Recipe(squash="sigmoid", start=1)
