"""Design, run and debug associative-projective neural structures."""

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
    normalize,
    present,
    reset,
    send,
    suppress,
)
from apstudio.model.project import Project
from apstudio.program.validation import validate
from apstudio.simulation.files import resume, save
from apstudio.simulation.simulation import Simulation

__all__ = [
    "ActionError",
    "AssertError",
    "Error",
    "FileError",
    "ModelError",
    "ProgramError",
    "Project",
    "RunWarning",
    "Simulation",
    "force",
    "forget",
    "hold",
    "inhibit",
    "learn",
    "load",
    "networks",
    "normalize",
    "present",
    "read_table",
    "reset",
    "resume",
    "save",
    "send",
    "suppress",
    "validate",
]
