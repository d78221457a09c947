"""Convert a cognitive map to and from the lists and dicts that a project file and GraphML store."""

from collections.abc import Mapping
from typing import Any

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.diagram import plain_position
from apstudio.model.options import check_keys
from apstudio.networks.maps.cognitive_map import CognitiveMap, check_concept_count
from apstudio.networks.maps.editing import with_weights
from apstudio.networks.maps.recipe import Pooling, Recipe

_RECIPE_KEYS = [option.name for option in Recipe.options]
_SETTINGS = [*_RECIPE_KEYS, *(option.name for option in Pooling.options)]
_KEYS = ["name", "description", "credibility", "concepts", "links", "matrix", "scenarios", "experts"]
# A dense map with more links than this is much smaller and faster to store as a matrix.
_MAX_LISTED_LINKS = 20_000


def to_plain(chart: CognitiveMap) -> dict[str, Any]:
    """Return the map as a dict without default values. A concept with no details is just its name."""
    is_full = len(chart.links) > max(_MAX_LISTED_LINKS, len(chart.concepts) ** 2 / 10)
    listed = [(*ends, chart.weight(*ends)) for ends in chart.link_notes] if is_full else chart.named_links()
    plain = {
        "name": chart.name,
        "description": chart.description,
        "credibility": None if chart.credibility == 1 else chart.credibility,
        **chart.recipe.plain(),
        **chart.pooling.plain(),
        "concepts": [_concept_entry(chart, name) for name in chart.concepts],
        "links": [
            [cause, effect, weight, *filter(None, [chart.link_notes.get((cause, effect))])]
            for cause, effect, weight in listed
        ],
        "matrix": _matrix_text(chart) if is_full else "",
        "scenarios": [_scenario_entry(chart, name) for name in chart.scenarios],
        "experts": {expert.name: to_plain(expert.replace(name="")) for expert in chart.experts},
    }
    return {key: value for key, value in plain.items() if value or key in _SETTINGS}


def from_plain(plain: Mapping[str, Any]) -> CognitiveMap:
    check_keys(plain, _KEYS + _SETTINGS)
    check_concept_count(len(_typed_field(plain, "concepts", list)))
    concepts = [
        each if isinstance(each, dict) else {"name": each} for each in _typed_field(plain, "concepts", list)
    ]
    scenarios = _typed_field(plain, "scenarios", list)
    for entries, keys in (
        (concepts, ["name", "at", "group", "notes"]),
        (scenarios, ["name", "clamp", "recipe"]),
    ):
        for entry in entries:
            if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
                raise ModelError(_("Each concept and each scenario of a map needs a name, in quotes."))
            check_keys(entry, keys)
    links = _typed_field(plain, "links", list)
    for number, link in enumerate(links, 1):
        if not isinstance(link, list) or len(link) not in (3, 4) or {type(link[0]), type(link[1])} != {str}:
            message = _('Link number {number} of the map must look like ["Rain", "Crops", 0.5].')
            raise ModelError(message.format(number=number))
    listed = CognitiveMap([concept["name"] for concept in concepts])
    if concepts:
        for name in dict.fromkeys(end for link in links for end in link[:2]):
            listed.index(name)

    def detail(key: str) -> dict[str, Any]:
        return {concept["name"]: concept[key] for concept in concepts if key in concept}

    def chosen(settings: type[Recipe | Pooling], table: Mapping[str, Any] = plain) -> Any:
        return settings(**{each.name: table[each.name] for each in settings.options if each.name in table})

    recipes = {each["name"]: _typed_field(each, "recipe", dict) for each in scenarios if "recipe" in each}
    for recipe in recipes.values():
        check_keys(recipe, _RECIPE_KEYS)

    experts = _typed_field(plain, "experts", dict)
    chart = CognitiveMap.from_links(
        (link[:3] for link in links),
        listed.concepts,
        **{key: plain[key] for key in ("name", "description", "credibility") if key in plain},
        positions=detail("at"),
        groups=detail("group"),
        notes=detail("notes"),
        link_notes={(link[0], link[1]): link[3] for link in links if len(link) == 4},
        scenarios={scenario["name"]: scenario.get("clamp", {}) for scenario in scenarios},
        recipe=chosen(Recipe),
        scenario_recipes={name: chosen(Recipe, recipe) for name, recipe in recipes.items()},
        pooling=chosen(Pooling),
        experts=[from_plain({**_typed_field(experts, name, dict), "name": name}) for name in experts],
    )
    if "matrix" in plain:
        rows = [line.split() for line in str(plain["matrix"]).splitlines() if line.strip()]
        whole = with_weights(CognitiveMap(chart.concepts, rows), chart.named_links())
        chart = chart.replace(links=whole.links)
    for expert in chart.experts:
        for name in expert.concepts:
            chart.index(name)
    return chart


def _matrix_text(chart: CognitiveMap) -> str:
    rows = (" ".join(repr(weight) if weight else "0" for weight in row.tolist()) for row in chart.weights)
    return "\n".join(rows) + "\n"


def _concept_entry(chart: CognitiveMap, name: str) -> str | dict[str, Any]:
    at = plain_position(chart.positions[name]) if name in chart.positions else None
    known = {"at": at, "group": chart.groups.get(name), "notes": chart.notes.get(name)}
    details = {key: value for key, value in known.items() if value}
    return {"name": name, **details} if details else name


def _scenario_entry(chart: CognitiveMap, name: str) -> dict[str, Any]:
    own = {"recipe": chart.scenario_recipes[name].plain()} if name in chart.scenario_recipes else {}
    return {"name": name, "clamp": dict(chart.scenarios[name]), **own}


def _typed_field(plain: Mapping[str, Any], key: str, shape: type) -> Any:
    part = plain.get(key, shape())
    if not isinstance(part, shape):
        message = _("“{key}” of a map must be a list.") if shape is list else _("“{key}” must be a table.")
        raise ModelError(message.format(key=key))
    return part
