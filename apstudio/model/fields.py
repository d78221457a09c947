"""The four kinds of an associative-projective structure."""

from operator import itemgetter

from apstudio.i18n import N_
from apstudio.model.kinds import Kind, Port, declare

SPIKES = N_("spikes")

_INPUT = (Port("in", SPIKES, itemgetter("neurons")),)
_OUTPUT = (Port("out", SPIKES, itemgetter("neurons")),)
_DIRECT_DRIVE = ("force", "suppress", "reset")

CODER = declare(
    Kind(
        name="coder",
        abbreviation="CU",
        title=N_("Coder"),
        help=N_("Turns names into neurons: it gives the masks of the names presented in this clock."),
        shape="arrow",
        inputs=(),
        outputs=_OUTPUT,
        actions=("present",),
        links_open="always",
    )
)

ASSOCIATIVE = declare(
    Kind(
        name="associative",
        abbreviation="AF",
        title=N_("Associative field"),
        help=N_("Learns assemblies and recalls a whole one from a part."),
        shape="rounded",
        inputs=_INPUT,
        outputs=_OUTPUT,
        actions=("learn", "hold", "forget", *_DIRECT_DRIVE),
    )
)

BUFFER = declare(
    Kind(
        name="buffer",
        abbreviation="BF",
        title=N_("Buffer field"),
        help=N_("Gathers all that arrives and keeps it. Normalizing cuts it down to one assembly."),
        shape="box",
        inputs=_INPUT,
        outputs=_OUTPUT,
        actions=("normalize", *_DIRECT_DRIVE),
    )
)

DIFFERENCE = declare(
    Kind(
        name="difference",
        abbreviation="DF",
        title=N_("Difference field"),
        help=N_("Gives what excites it less what inhibits it, for one clock."),
        shape="chamfered",
        inputs=_INPUT,
        outputs=_OUTPUT,
        actions=("hold", *_DIRECT_DRIVE),
    )
)
