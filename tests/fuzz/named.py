"""The project of every kind, with awkward names wherever a user may choose one."""

import re

from tests.fuzz.targets import PROJECT

MARKUP = "<b>zq&{}</b>"
FORMULA = "=1+1+{}"

_FREE = (
    'Every kind|A small project[^"]*|Features|Input|A note|Inner|Farm|Two views|Rain|Crops|Pests|Yield|'
    "In tonnes|Up to a point|Wet|pets|legs|barks|dog|hen|taught|bar|series|said"
)
_KEYS = "bar|numbers|one|two|Rain|First|Second"
_IN_NET = "a|b|y|z|j|out"


def named_project(form):
    """Its text. Each name is `form` with the old name in it; in a net a letter has to come first."""
    text = PROJECT.read_text("utf-8").replace("[tables.pets]", '[tables."pets"]')
    text = re.sub(rf"\b({_KEYS}) = ", r'"\1" = ', text)
    text = re.sub(rf'"({_FREE}|{_KEYS})"', lambda name: f'"{form.format(name[1].replace(" ", "_"))}"', text)
    return re.sub(rf'"({_IN_NET})"', lambda name: f'"{name[1]}{form.format(name[1])}"', text)
