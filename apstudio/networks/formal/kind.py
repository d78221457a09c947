"""The node kind that holds a formal net, and the form of that net in a project file."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from typing import Any

from apstudio.errors import ModelError
from apstudio.i18n import N_, _
from apstudio.model.kinds import Kind, Port, register_kind
from apstudio.model.options import DataOption, check_keys
from apstudio.model.project import Project
from apstudio.networks.formal.net import Net
from apstudio.networks.formal.parts import Fibre, Input, Junction, Neuron, Output

_PART_TYPES: dict[str, type] = {
    "inputs": Input,
    "neurons": Neuron,
    "junctions": Junction,
    "outputs": Output,
    "fibres": Fibre,
}
_FILE_KEYS = {"source": "from", "target": "to"}


@dataclass(frozen=True)
class _NetOption(DataOption):
    def validate(self, value: object) -> Net:
        if isinstance(value, Net):
            return value
        if not isinstance(value, Mapping):
            raise self.invalid_value_error(
                value, _("a table of inputs, neurons, junctions, outputs and fibres")
            )
        check_keys(value, _PART_TYPES)
        return Net(**{name: _parse_parts(name, entries) for name, entries in value.items()})

    def serialize(self, value: Net) -> dict[str, Any]:
        return {name: list(map(_to_dict, parts)) for name in _PART_TYPES if (parts := getattr(value, name))}

    def runtime_value(self, value: Net) -> object:
        return value.without_positions


NET = _NetOption(
    "net",
    N_("Net"),
    N_("The inputs, neurons, fibres and outputs."),
    default=Net(["a", "b"], ["y"], [Fibre("a", "y"), Fibre("b", "y")], [Output("out", "y")]),
)


def net_of(project: Project, node: str) -> Net:
    """Return the net of the project's node with ID `node`, or raise `ModelError` if it has none."""
    net = project.node(node).all_options().get(NET.name)
    if not isinstance(net, Net):
        raise ModelError(_("“{id}” is not a net of formal neurons.").format(id=node))
    return net


def _to_dict(part: Any) -> dict[str, Any]:
    own_first = sorted(fields(part), key=lambda field: field.kw_only is True)
    return {
        _FILE_KEYS.get(field.name, field.name): _compact_value(value)
        for field in own_first
        if (value := getattr(part, field.name)) != field.default
    }


def _compact_value(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_compact_value, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _parse_parts(name: str, entries: object) -> list[Any]:
    if not isinstance(entries, list | tuple):
        raise ModelError(_("“{name}” of a net must be a list.").format(name=name))
    declared = {_FILE_KEYS.get(field.name, field.name): field for field in fields(_PART_TYPES[name])}
    required = [key for key, field in declared.items() if field.default is MISSING]
    parts = []
    for number, entry in enumerate(entries, 1):
        try:
            if isinstance(entry, Mapping):
                check_keys(entry, declared, required)
                entry = _PART_TYPES[name](**{declared[key].name: value for key, value in entry.items()})
        except ModelError as error:
            message = _("Entry {number} of “{name}”: {reason}")
            raise ModelError(message.format(number=number, name=name, reason=error)) from None
        parts.append(entry)
    return parts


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
