"""The basic node kinds: coders, which turn names or numbers into patterns, and fields (layers of neurons)."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

from apstudio.i18n import N_, _
from apstudio.model.elements import MAX_NEURONS, Node
from apstudio.model.kinds import Kind, Port, register_kind
from apstudio.model.options import Choice, Integer, Number
from apstudio.model.project import Project, validate_sizes

SPIKES = N_("spikes")

_INPUT = (Port("in", SPIKES, itemgetter("neurons")),)
_OUTPUT = (Port("out", SPIKES, itemgetter("neurons")),)
_DIRECT_ACTIONS = ("force", "suppress", "reset")
MAX_COUNT = 255


class _AssemblyOption(Integer):
    def find_conflict(self, value: int, settings: Mapping[str, Any]) -> str | None:
        return validate_sizes(settings["neurons"], value)


class _HighestOption(Number):
    def find_conflict(self, value: float, settings: Mapping[str, Any]) -> str | None:
        return None if settings["lowest"] < value else _("“lowest” must be below “highest”.")


class _SpansOption(Integer):
    def find_conflict(self, value: int, settings: Mapping[str, Any]) -> str | None:
        if (needed := (value + 1) * settings["assembly"]) <= settings["neurons"]:
            return None
        message = _("{spans} spans need {needed:,} neurons, and n is {n:,}. Lower “spans”.")
        return message.format(spans=value, needed=needed, n=settings["neurons"])


_ASSEMBLY_OPTION = _AssemblyOption(
    "assembly",
    N_("Own m"),
    N_("The size of an assembly in this field. 0 means the project's."),
    default=0,
    lowest=0,
    highest=MAX_NEURONS,
)
_RECALL_OPTIONS = (
    Choice(
        "regulator",
        N_("Regulator"),
        N_(
            "Exact fires m neurons and breaks ties. Nearest, the textbook's, sets the one threshold "
            "that comes nearest m. Fixed uses the threshold below."
        ),
        default="exact",
        captions={"exact": N_("Exact"), "nearest": N_("Nearest"), "fixed": N_("Fixed")},
    ),
    Integer(
        "threshold",
        N_("Threshold"),
        N_("The least sum that fires under the fixed regulator."),
        default=1,
        lowest=1,
        highest=MAX_NEURONS * MAX_COUNT,
    ),
    Choice(
        "synapses",
        N_("Synapses"),
        N_("A counting synapse counts the patterns that held both its neurons, up to 255. It takes 8 bits."),
        default="binary",
        captions={"binary": N_("Binary"), "counting": N_("Counting")},
        resets_learning=True,
    ),
)
_THINNING_OPTIONS = (
    Choice(
        "thinning",
        N_("Thinning"),
        N_("Whether normalizing keeps the neurons that meet most of the shifted pattern, or least."),
        default="additive",
        captions={"additive": N_("Additive"), "subtractive": N_("Subtractive")},
    ),
    Integer(
        "level",
        N_("Level"),
        N_("Buffers of different levels pick different representatives of one pattern."),
        default=0,
        lowest=0,
        highest=1000,
    ),
)

CODER = register_kind(
    Kind(
        name="coder",
        abbreviation="CU",
        title=N_("Coder"),
        help=N_("Turns names into neurons: it gives the masks of the names presented in this clock."),
        shape="arrow",
        inputs=(),
        outputs=_OUTPUT,
        actions=("present",),
        default_open="always",
    )
)

ASSOCIATIVE = register_kind(
    Kind(
        name="associative",
        abbreviation="AF",
        title=N_("Associative field"),
        help=N_("Learns assemblies and recalls a whole one from a part."),
        shape="rounded",
        inputs=_INPUT,
        outputs=_OUTPUT,
        actions=("learn", "hold", "forget", "limit", *_DIRECT_ACTIONS),
        options=(_ASSEMBLY_OPTION, *_RECALL_OPTIONS),
    )
)

BUFFER = register_kind(
    Kind(
        name="buffer",
        abbreviation="BF",
        title=N_("Buffer field"),
        help=N_("Gathers all that arrives and keeps it. Normalizing cuts it down to one assembly."),
        shape="box",
        inputs=_INPUT,
        outputs=_OUTPUT,
        actions=("normalize", "limit", *_DIRECT_ACTIONS),
        options=(_ASSEMBLY_OPTION, *_THINNING_OPTIONS),
    )
)

DIFFERENCE = register_kind(
    Kind(
        name="difference",
        abbreviation="DF",
        title=N_("Difference field"),
        help=N_("Gives what excites it less what inhibits it, for one clock."),
        shape="chamfered",
        inputs=_INPUT,
        outputs=_OUTPUT,
        actions=("hold", *_DIRECT_ACTIONS),
    )
)

NUMBER_CODER = register_kind(
    Kind(
        name="number",
        abbreviation="NU",
        title=N_("Number coder"),
        help=N_("Turns numbers into neurons. The nearer two numbers are, the more neurons they share."),
        shape="arrow",
        inputs=(),
        outputs=_OUTPUT,
        actions=("present",),
        options=(
            Number("lowest", N_("Lowest"), N_("The least number that it takes."), 0.0, -1e15, 1e15),
            _HighestOption(
                "highest", N_("Highest"), N_("The greatest number that it takes."), 100.0, -1e15, 1e15
            ),
            _SpansOption(
                "spans",
                N_("Spans"),
                N_("The range is cut into this many spans. Numbers a span apart share no neuron."),
                10,
                1,
                10_000,
            ),
        ),
        default_open="always",
        footprint=lambda settings: 8 * settings["neurons"],
    )
)


def assembly_size(project: Project, node: Node) -> int:
    """Return how many neurons an assembly has in a node: its own m, or else the project's."""
    return int(node.options.get("assembly") or project.assembly)


def synapse_bits(field: Node) -> int:
    return MAX_COUNT.bit_length() if field.options.get("synapses") == "counting" else 1


def has_assemblies(node: Node) -> bool:
    """Return whether the node is a field or a name or number coder, not a net, a classifier or its coder."""
    return not (node.kind.behaviour or node.kind.driver)
