"""The declaration of the node kind that holds a cognitive map."""

from apstudio.i18n import N_
from apstudio.model.kinds import Kind, Port, register_kind
from apstudio.networks.maps.map_option import MAP_OPTION

MAP = register_kind(
    Kind(
        name="map",
        abbreviation="CM",
        title=N_("Cognitive map"),
        help=N_("Concepts that raise and lower each other. Clamp some of them and see what follows."),
        shape="rounded",
        inputs=(),
        outputs=(Port("out", N_("numbers"), lambda settings: len(settings["map"].concepts)),),
        actions=("clamp", "release", "scenario", "reset"),
        options=(MAP_OPTION,),
        behaviour="apstudio.networks.maps.behaviour:MapBehaviour",
        interior="apstudio.networks.maps.interior:MapInterior",
    )
)
