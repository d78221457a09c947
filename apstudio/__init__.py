"""Design, run and debug associative-projective neural structures."""

from typing import TYPE_CHECKING

from apstudio import networks
from apstudio.errors import ActionError, AssertError, Error, FileError, ModelError, ProgramError, RunWarning
from apstudio.formats.storage import load
from apstudio.formats.table_file import read_table
from apstudio.model.actions import (
    force,
    forget,
    hold,
    inhibit,
    learn,
    limit,
    normalize,
    present,
    reset,
    send,
    suppress,
)
from apstudio.model.project import Project
from apstudio.networks.maps import CognitiveMap, clamp, release, scenario
from apstudio.networks.maps.merging import merge_maps
from apstudio.program.validation import validate
from apstudio.simulation.files import resume, save
from apstudio.simulation.simulation import Simulation

if TYPE_CHECKING:
    from apstudio.networks.maps.files import read_maps, write_map
else:

    def __getattr__(name: str) -> object:
        """The readers of map files would add a tenth to the time of every import."""
        if name not in ("read_maps", "write_map"):
            raise AttributeError(f"module 'apstudio' has no attribute {name!r}")
        from apstudio.networks.maps import files

        return getattr(files, name)


__all__ = [
    "ActionError",
    "AssertError",
    "CognitiveMap",
    "Error",
    "FileError",
    "ModelError",
    "ProgramError",
    "Project",
    "RunWarning",
    "Simulation",
    "clamp",
    "force",
    "forget",
    "hold",
    "inhibit",
    "learn",
    "limit",
    "load",
    "merge_maps",
    "networks",
    "normalize",
    "present",
    "read_maps",
    "read_table",
    "release",
    "reset",
    "resume",
    "save",
    "scenario",
    "send",
    "suppress",
    "validate",
    "write_map",
]
