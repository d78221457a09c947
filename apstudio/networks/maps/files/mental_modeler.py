"""Read and write Mental Modeler's `.mmp` files, which hold the same tree as XML or as JSON."""

import json
import math
from typing import Any, BinaryIO
from xml.etree.ElementTree import Element

import numpy as np

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap, distinct_names
from apstudio.networks.maps.files.context import FileLink, ImportContext, check_counts, map_of_links
from apstudio.networks.maps.files.weights import SCALE, WeightReader, parse_float, positions_in, weight_error
from apstudio.networks.maps.layout import Point, lay_out
from apstudio.networks.maps.settings import MENTAL_MODELER, Recipe

Record = dict[str, Any]

_SCALE = {**SCALE, "M": 0.62, "H": 1.0}
_LISTS = ("concepts", "relationships", "scenarios")
_MAX_DEPTH = 8
_MAX_GROUPS = 5
_MAX_LAID_OUT = 200
_MARGIN = 20
_UNTITLED = ("", "model", "fcm")
_SETTING_NAMES = {"rule": "rule", "squash": "squash", "lambda": "steepness"}
_SETTING_VALUES = {
    "k": "kosko",
    "mk": "modified_kosko",
    "modified": "modified_kosko",
    "r": "rescale",
    "rescaled": "rescale",
    "rescaled_kosko": "rescale",
    "sig": "sigmoid",
    "logistic": "sigmoid",
    "hyperbolic": "tanh",
    "hyperbolic_tangent": "tanh",
    "biv": "bivalent",
    "triv": "trivalent",
}


def xml_to_json(element: Element, depth: int = 0) -> Any:
    """Convert Mental Modeler's XML to the dicts and lists that its JSON form would give."""
    tag = element.tag.casefold()
    if depth > _MAX_DEPTH:
        return ""
    if tag == "groupnames":
        return {child.get("index", str(number)): child.text for number, child in enumerate(element)}
    if tag in _LISTS:
        return [xml_to_json(child, depth + 1) for child in element]
    return {child.tag: xml_to_json(child, depth + 1) for child in element} or element.text or ""


def read_mental_modeler(tree: Any, context: ImportContext) -> CognitiveMap:
    if not isinstance(tree, dict) or not (concepts := _records(tree, "concepts")):
        raise ModelError(_("It has no concepts. Choose a map that Mental Modeler saved."))
    check_counts(context.source, concepts=len(concepts))
    names = context.make_unique([_text(concept, "name") for concept in concepts])
    named = dict(zip(names, concepts, strict=True))
    by_id: dict[str, str] = {}
    for name, concept in named.items():
        if (first := by_id.setdefault(_text(concept, "id") or name, name)) != name:
            message = _("“{first}” and “{second}” have the same id, so their links are in doubt. Change one.")
            raise ModelError(message.format(first=first[:60], second=name[:60]))
    scenarios = _records(tree, "scenarios")
    titles = distinct_names(_text(scenario, "name") or _("Scenario") for scenario in scenarios)
    links = [(name, link) for name, concept in named.items() for link in _records(concept, "relationships")]
    clamps = [
        (title, clamp)
        for title, scenario in zip(titles, scenarios, strict=True)
        for clamp in _records(scenario, "concepts")
    ]
    weights = WeightReader(context, _SCALE).read_all({_influence(each) for _owner, each in links + clamps})

    def resolved(entries: list[tuple[str, Record]]) -> list[FileLink]:
        given, lost = [], []
        for owner, entry in entries:
            target = by_id.get(_text(entry, "id"))
            shown = target or _text(entry, "name") or _text(entry, "id")
            if (weight := weights.get(_influence(entry))) is None:
                raise weight_error(context.source, owner, shown, _influence(entry))
            if target:
                given.append(FileLink("", owner, target, weight, _text(entry, "notes")))
            elif weight:
                lost.append(f"{owner} → {shown}")
        context.note(_("Left out, since they lead to no concept of the map: {names}."), lost)
        return given

    drawn = resolved(links)
    blank = (link.title for link in drawn if not link.weight)
    context.note(_("Links without a weight were left out: {names}."), blank)
    levels: dict[str, dict[str, float]] = {title: {} for title in titles}
    for clamp in resolved(clamps):
        if clamp.weight:
            levels[clamp.cause][clamp.effect] = clamp.weight
    recipes = {}
    for title, scenario in zip(titles, scenarios, strict=True):
        try:
            recipes[title] = _scenario_recipe(scenario, drawn)
        except ModelError as error:
            message = _("The scenario “{name}” was left out, since its settings cannot be followed. {reason}")
            context.note(message.format(name=title[:60], reason=error))
            del levels[title]
    info = tree["info"] if isinstance(tree.get("info"), dict) else {}
    return map_of_links(drawn, context.source, context, names).replace(
        name="" if _text(info, "name").casefold() in _UNTITLED else _text(info, "name"),
        description=_text(info, "description"),
        positions=positions_in(named),
        groups={name: _group(tree, _text(concept, "group")) for name, concept in named.items()},
        notes={name: _notes(concept) for name, concept in named.items()},
        scenarios=levels,
        recipe=MENTAL_MODELER,
        scenario_recipes={title: recipe for title, recipe in recipes.items() if recipe != MENTAL_MODELER},
    )


def _scenario_recipe(scenario: Record, links: list[FileLink]) -> Recipe:
    """Return the inference settings that a scenario in the file has, or else Mental Modeler's defaults."""
    settings = scenario["settings"] if isinstance(scenario.get("settings"), dict) else {}
    noise = parse_float(_text(settings, "noiseThreshold")) or 0
    if any(0 < abs(link.weight) <= noise for link in links):
        raise ModelError(_("Its noise threshold of {level:g} would drop links.").format(level=noise))
    values: dict[str, object] = {}
    for key, name in _SETTING_NAMES.items():
        if text := _text(settings, key):
            word, number = "_".join(text.casefold().replace("-", " ").split()), parse_float(text)
            values[name] = _SETTING_VALUES.get(word, word) if number is None else number
    return MENTAL_MODELER.with_values(values)


def _records(record: Record, key: str) -> list[Record]:
    entries = record.get(key)
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _text(record: Record, key: str) -> str:
    value = record.get(key)
    text = str(value).strip() if isinstance(value, str | int | float) else ""
    # JSON can spell half of a surrogate pair, which no project file could hold.
    return text.encode(errors="replace").decode()


def _influence(entry: Record) -> str:
    """Return a link's weight or a clamp's level as text. The file's “undefined” and “null” become empty."""
    text = _text(entry, "influence")
    return "" if text in ("undefined", "null") else text


def _group(tree: Record, number: str) -> str:
    """Return the name of the file's concept group with this number, or "" for the unnamed default group."""
    titles = tree.get("groupNames")
    if isinstance(titles, list):
        titles = {str(index): title for index, title in enumerate(titles)}
    title = _text(titles, number) if isinstance(titles, dict) else ""
    return title or ("" if number in ("", "0") else _("Group {number}").format(number=number))


def _notes(concept: Record) -> str:
    if units := _text(concept, "units"):
        units = _("Units: {units}").format(units=units)
    return f"{_text(concept, 'notes')}\n{units}".strip()


def write_mmp(cognitive_map: CognitiveMap, file: BinaryIO) -> None:
    ids = {name: str(number) for number, name in enumerate(cognitive_map.concepts, 1)}
    titles = list(dict.fromkeys(cognitive_map.groups.values()))[:_MAX_GROUPS]
    groups = {title: str(number) for number, title in enumerate(titles, 1)}
    scale = cognitive_map.links.scale
    links: dict[str, list[dict[str, str]]] = {name: [] for name in ids}
    for cause, effect, weight in cognitive_map.named_links():
        note = cognitive_map.link_notes.get((cause, effect), "")
        link = {"id": ids[effect], "name": effect, "notes": note, "confidence": "0"}
        links[cause].append(link | {"influence": _decimal(weight / scale)})
    concepts = [
        {
            "id": ids[name],
            "name": name,
            "notes": cognitive_map.notes.get(name, ""),
            "units": "",
            "group": groups.get(cognitive_map.groups.get(name, ""), "0"),
            "x": _decimal(x),
            "y": _decimal(y),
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
                | ({"influence": _decimal(clamps[name])} if 0 < abs(clamps.get(name, 0)) <= 1 else {})
                for name in ids
            ],
        }
        for title, clamps in cognitive_map.scenarios.items()
    ]
    unused = [""] * (_MAX_GROUPS - len(titles))
    info = {"name": cognitive_map.name, "author": "", "description": cognitive_map.description}
    tree = {
        "info": info | {"version": "1.1"},
        "groupNames": {str(number): title for number, title in enumerate(["", *titles, *unused])},
        "concepts": concepts,
        "scenarios": scenarios or [{"name": _("Scenario"), "concepts": []}],
    }
    file.write(json.dumps(tree, ensure_ascii=False, indent=2).encode())


def dropped_by_mmp(cognitive_map: CognitiveMap) -> dict[str, object]:
    """Map the name of each feature that an `.mmp` file cannot hold to whether this cognitive map uses it."""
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
    """Return non-negative coordinates for every concept, since Mental Modeler cannot lay out a map."""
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


def _decimal(number: float) -> str:
    return np.format_float_positional(number, trim="-")
