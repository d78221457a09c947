"""Whatever users can set, choose or write explains itself, in a text that the catalogue has."""

import gc

from apstudio.locale import catalogue
from apstudio.model.kinds import KINDS, Kind
from apstudio.model.options import Option
from apstudio.model.project import SETTINGS
from apstudio.model.watches import WATCH_OPTIONS
from apstudio.model.words import WORDS
from apstudio.window.main_window import PANELS


def test_every_option_kind_command_and_word_has_help(user):
    for panel in PANELS:
        user.window.docks.show(panel.id)
    # Inner kinds and the options of links are in no register, so take all that were ever declared.
    declared = [each for each in gc.get_objects() if issubclass(type(each), Option | Kind)]
    ours = [each for each in declared if each.help or each.title]
    assert {id(each) for each in (*KINDS.values(), *SETTINGS, *WATCH_OPTIONS)} <= set(map(id, ours))
    marked = catalogue.extracted()
    lacking = [
        each
        for each in (*ours, *user.session.commands, *WORDS.values())
        if not each.help.endswith((".", "?")) or each.help not in marked
    ]
    assert lacking == []
