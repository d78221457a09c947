"""The declaration of the node kind that holds a formal net."""

from apstudio.i18n import N_
from apstudio.model.kinds import Kind, Port, register_kind
from apstudio.networks.formal.net_option import NET


def _port(name: str, parts: str) -> Port:
    # A port is at least one value wide, so that a linked net can be emptied and redrawn.
    return Port(name, N_("numbers"), lambda options: max(len(getattr(options[NET.name], parts)), 1))


FORMAL = register_kind(
    Kind(
        name="formal",
        abbreviation="FN",
        title=N_("Formal neurons"),
        help=N_("A net of single neurons with weights, delays and thresholds. A double click opens it."),
        shape="chamfered",
        inputs=(_port("in", "inputs"),),
        outputs=(_port("all", "cells"), _port("out", "outputs")),
        actions=("feed", "drift", "reset"),
        options=(NET,),
        default_open="always",
        behaviour="apstudio.networks.formal.behaviour:FormalNet",
        interior="apstudio.networks.formal.interior:NetInterior",
    )
)
