"""Design, run and debug associative-projective neural structures."""

from importlib import import_module
from typing import TYPE_CHECKING

from apstudio import networks
from apstudio.errors import ActionError, AssertError, Error, FileError, ModelError, ProgramError, RunWarning
from apstudio.formats.cells.table_file import read_table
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
from apstudio.networks.formal.builtins import drift, feed
from apstudio.networks.learning.actions import (
    calibrate,
    next_pass,
    present_picture,
    present_row,
    teach,
    train,
)
from apstudio.networks.maps import CognitiveMap, clamp, release, scenario
from apstudio.networks.maps.merging import merge_maps
from apstudio.networks.memories.builtins import cue, imprint
from apstudio.program.validation import validate
from apstudio.simulation.load_save import load, resume, save
from apstudio.simulation.simulation import Simulation

if TYPE_CHECKING:
    from apstudio.analysis.estimator import Classifier
    from apstudio.analysis.sweep import sweep
    from apstudio.networks.maps.files import read_maps, write_map
    from apstudio.networks.maps.fitting import fit_map
    from apstudio.program.operations.planning import add_operations
    from apstudio.simulation.reference import Reference
else:
    _ON_DEMAND = {
        "Classifier": "apstudio.analysis.estimator",
        "Reference": "apstudio.simulation.reference",
        "add_operations": "apstudio.program.operations.planning",
        "fit_map": "apstudio.networks.maps.fitting",
        "read_maps": "apstudio.networks.maps.files",
        "write_map": "apstudio.networks.maps.files",
        "sweep": "apstudio.analysis.sweep",
    }

    def __getattr__(name: str) -> object:
        """Import these names on first use, because they would slow down `import apstudio`."""
        if name not in _ON_DEMAND:
            raise AttributeError(f"module 'apstudio' has no attribute {name!r}")
        return getattr(import_module(_ON_DEMAND[name]), name)


__all__ = [
    "ActionError",
    "AssertError",
    "Classifier",
    "CognitiveMap",
    "Error",
    "FileError",
    "ModelError",
    "ProgramError",
    "Project",
    "Reference",
    "RunWarning",
    "Simulation",
    "add_operations",
    "calibrate",
    "clamp",
    "cue",
    "drift",
    "feed",
    "fit_map",
    "force",
    "forget",
    "hold",
    "imprint",
    "inhibit",
    "learn",
    "limit",
    "load",
    "merge_maps",
    "networks",
    "next_pass",
    "normalize",
    "present",
    "present_picture",
    "present_row",
    "read_maps",
    "read_table",
    "release",
    "reset",
    "resume",
    "save",
    "scenario",
    "send",
    "suppress",
    "sweep",
    "teach",
    "train",
    "validate",
    "write_map",
]
