"""Write a map as a Mental Modeler `.mmp` file, in its JSON form."""

import json
import math
from typing import BinaryIO

import numpy as np

from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.layout import Point, lay_out
from apstudio.networks.maps.recipe import MENTAL_MODELER

_MAX_GROUPS = 5
_MAX_LAID_OUT = 200
_MARGIN = 20


def write_mmp(cognitive_map: CognitiveMap, file: BinaryIO) -> None:
    ids = {name: str(number) for number, name in enumerate(cognitive_map.concepts, 1)}
    titles = list(dict.fromkeys(cognitive_map.groups.values()))[:_MAX_GROUPS]
    groups = {title: str(number) for number, title in enumerate(titles, 1)}
    scale = cognitive_map.links.scale
    links: dict[str, list[dict[str, str]]] = {name: [] for name in ids}
    for cause, effect, weight in cognitive_map.named_links():
        note = cognitive_map.link_notes.get((cause, effect), "")
        link = {"id": ids[effect], "name": effect, "notes": note, "confidence": "0"}
        links[cause].append(link | {"influence": _text(weight / scale)})
    concepts = [
        {
            "id": ids[name],
            "name": name,
            "notes": cognitive_map.notes.get(name, ""),
            "units": "",
            "group": groups.get(cognitive_map.groups.get(name, ""), "0"),
            "x": _text(x),
            "y": _text(y),
            "preferredState": "0",
            "relationships": links[name],
        }
        for name, (x, y) in zip(ids, _positions(cognitive_map), strict=True)
    ]
    scenarios = [
        {
            "name": title,
            "concepts": [
                {"selected": "True", "name": name, "id": ids[name]}
                | ({"influence": _text(clamps[name])} if 0 < abs(clamps.get(name, 0)) <= 1 else {})
                for name in ids
            ],
        }
        for title, clamps in cognitive_map.scenarios.items()
    ]
    spare = [""] * (_MAX_GROUPS - len(titles))
    info = {"name": cognitive_map.name, "author": "", "description": cognitive_map.description}
    tree = {
        "info": info | {"version": "1.1"},
        "groupNames": {str(number): title for number, title in enumerate(["", *titles, *spare])},
        "concepts": concepts,
        "scenarios": scenarios or [{"name": _("Scenario"), "concepts": []}],
    }
    file.write(json.dumps(tree, ensure_ascii=False, indent=2).encode())


def dropped_by_mmp(cognitive_map: CognitiveMap) -> dict[str, object]:
    """Return a description of each thing that an `.mmp` file cannot hold, with whether the map has it."""
    levels = [level for clamps in cognitive_map.scenarios.values() for level in clamps.values()]
    recipes = {cognitive_map.recipe, *cognitive_map.scenario_recipes.values()}
    return {
        _("its inference settings"): recipes != {MENTAL_MODELER},
        _("the groups after the fifth"): len(set(cognitive_map.groups.values())) > _MAX_GROUPS,
        _("the clamps at 0 or beyond ±1"): any(not 0 < abs(level) <= 1 for level in levels),
    }


def scaling_note(cognitive_map: CognitiveMap) -> str:
    text = _("Mental Modeler takes weights within ±1, so all are divided by {scale:g}.")
    return text.format(scale=cognitive_map.links.strongest) if cognitive_map.links.strongest > 1 else ""


def _positions(cognitive_map: CognitiveMap) -> list[Point]:
    """Return a position for every concept, since Mental Modeler does no layout. None may be negative."""
    names = cognitive_map.concepts
    if len(cognitive_map.positions) == len(names):
        points = np.array([cognitive_map.positions[name] for name in names])
    elif len(names) <= _MAX_LAID_OUT:
        boxes, _curves = lay_out(names, (link[:2] for link in cognitive_map.named_links()), route=False)
        points = np.round([boxes[name].centre for name in names] * np.array(1.5))
    else:
        points = np.transpose(np.divmod(np.arange(len(names)), math.isqrt(len(names)))) * (200.0, 100.0)
    corner = points.min(axis=0)
    return list(map(tuple, (points + np.where(corner < 0, _MARGIN - corner, 0)).tolist()))


def _text(number: float) -> str:
    return np.format_float_positional(number, trim="-")
