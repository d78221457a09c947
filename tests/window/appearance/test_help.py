"""Whatever users can set, choose or write explains itself, in a text that the catalogue has."""

import sys

from apstudio.locale import catalogue
from apstudio.model.builtins import BUILTINS
from apstudio.model.debugging import WATCH_OPTIONS
from apstudio.model.interior import create_interior
from apstudio.model.kinds import KINDS, Kind
from apstudio.model.options import Option
from apstudio.model.project import SETTINGS, Project
from apstudio.panels import PANELS


def declarations(value):
    if type(value) in (tuple, list):
        for each in value:
            yield from declarations(each)
    elif issubclass(type(value), Option | Kind):
        yield value
        yield from declarations(getattr(value, "options", ()))


def test_every_option_kind_command_and_word_has_help(user):
    for panel in PANELS:
        user.window.workspaces.show_panel(panel.id)
    project = Project()
    interiors = [
        create_interior(project.add(f"N_{name}", name)) for name, kind in KINDS.items() if kind.interior
    ]
    of_diagrams = [(diagram.kinds, diagram.link_options) for diagram in (project, *interiors)]
    # Other options are in no register, so take those that any module holds.
    modules = [
        list(vars(each).values()) for name, each in sys.modules.items() if name.startswith("apstudio.")
    ]
    declared = list(declarations([of_diagrams, modules]))
    # Those without a title only check the keys of a file, and are never shown.
    declared = [each for each in declared if each.title]
    assert interiors
    assert {id(each) for each in (*KINDS.values(), *SETTINGS, *WATCH_OPTIONS)} <= set(map(id, declared))
    marked = catalogue.extract_messages()
    lacking = [
        (getattr(each, "name", None) or each.id, each.help)
        for each in (*declared, *user.commands, *BUILTINS.values())
        if not each.help.endswith((".", "?")) or each.help not in marked
    ]
    assert lacking == []
