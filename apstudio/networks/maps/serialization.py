"""Convert a cognitive map to and from the lists and dicts that a project file and GraphML store."""

from collections.abc import Mapping
from typing import Any

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.options import check_keys, serialize_position
from apstudio.networks.maps.cognitive_map import CognitiveMap, check_concept_count
from apstudio.networks.maps.editing import rename_concepts, with_weights
from apstudio.networks.maps.settings import Pooling, Recipe

_RECIPE_KEYS = [option.name for option in Recipe.options]
_SETTINGS = [*_RECIPE_KEYS, *(option.name for option in Pooling.options)]
_KEYS = ["name", "description", "credibility", "concepts", "links", "matrix", "scenarios", "experts"]
_KEYS += ["expert_group", "recoding"]
# A dense map with more links than this is much smaller and faster to store as a matrix.
_MAX_LISTED_LINKS = 20_000


def map_to_dict(cognitive_map: CognitiveMap) -> dict[str, Any]:
    """Return the map as a dict for a file, without defaults. A concept with no details is just its name."""
    is_full = len(cognitive_map.links) > max(_MAX_LISTED_LINKS, len(cognitive_map.concepts) ** 2 / 10)
    listed = (
        [(*ends, cognitive_map.weight(*ends)) for ends in cognitive_map.link_notes]
        if is_full
        else cognitive_map.named_links()
    )
    plain = {
        "name": cognitive_map.name,
        "description": cognitive_map.description,
        "credibility": None if cognitive_map.credibility == 1 else cognitive_map.credibility,
        "expert_group": cognitive_map.expert_group,
        **cognitive_map.recipe.non_defaults(),
        **cognitive_map.pooling.non_defaults(),
        "concepts": [_concept_entry(cognitive_map, name) for name in cognitive_map.concepts],
        "links": [
            [cause, effect, weight, *filter(None, [cognitive_map.link_notes.get((cause, effect))])]
            for cause, effect, weight in listed
        ],
        "matrix": _matrix_text(cognitive_map) if is_full else "",
        "scenarios": [_scenario_entry(cognitive_map, name) for name in cognitive_map.scenarios],
        "recoding": dict(cognitive_map.recoding),
        "experts": {expert.name: map_to_dict(expert.replace(name="")) for expert in cognitive_map.experts},
    }
    return {key: value for key, value in plain.items() if value or key in _SETTINGS}


def map_from_dict(plain: Mapping[str, Any]) -> CognitiveMap:
    check_keys(plain, _KEYS + _SETTINGS)
    check_concept_count(len(_typed_field(plain, "concepts", list)))
    concepts = [each if isinstance(each, dict) else {"name": each} for each in plain.get("concepts", ())]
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
    cognitive_map = CognitiveMap.from_links(
        (link[:3] for link in links),
        listed.concepts,
        **{key: plain[key] for key in ("name", "description", "credibility", "expert_group") if key in plain},
        recoding=_typed_field(plain, "recoding", dict),
        positions=detail("at"),
        groups=detail("group"),
        notes=detail("notes"),
        link_notes={(link[0], link[1]): link[3] for link in links if len(link) == 4},
        scenarios={scenario["name"]: scenario.get("clamp", {}) for scenario in scenarios},
        recipe=chosen(Recipe),
        scenario_recipes={name: chosen(Recipe, recipe) for name, recipe in recipes.items()},
        pooling=chosen(Pooling),
        experts=[map_from_dict({**_typed_field(experts, name, dict), "name": name}) for name in experts],
    )
    if "matrix" in plain:
        rows = [line.split() for line in str(plain["matrix"]).splitlines() if line.strip()]
        whole = with_weights(CognitiveMap(cognitive_map.concepts, rows), cognitive_map.named_links())
        cognitive_map = cognitive_map.replace(links=whole.links)
    respelled = [
        rename_concepts(expert, {name: cognitive_map.canonical_name(name) for name in expert.concepts})
        for expert in cognitive_map.experts
    ]
    return cognitive_map.replace(experts=respelled) if respelled else cognitive_map


def _matrix_text(cognitive_map: CognitiveMap) -> str:
    rows = (
        " ".join(repr(weight) if weight else "0" for weight in row.tolist()) for row in cognitive_map.weights
    )
    return "\n".join(rows) + "\n"


def _concept_entry(cognitive_map: CognitiveMap, name: str) -> str | dict[str, Any]:
    at = serialize_position(cognitive_map.positions[name]) if name in cognitive_map.positions else None
    known = {"at": at, "group": cognitive_map.groups.get(name), "notes": cognitive_map.notes.get(name)}
    details = {key: value for key, value in known.items() if value}
    return {"name": name, **details} if details else name


def _scenario_entry(cognitive_map: CognitiveMap, name: str) -> dict[str, Any]:
    entry = {"name": name, "clamp": dict(cognitive_map.scenarios[name])}
    own = cognitive_map.scenario_recipes.get(name)
    return entry | {"recipe": own.non_defaults()} if own else entry


def _typed_field(plain: Mapping[str, Any], key: str, shape: type) -> Any:
    part = plain.get(key, shape())
    if not isinstance(part, shape):
        message = _("“{key}” of a map must be a list.") if shape is list else _("“{key}” must be a table.")
        raise ModelError(message.format(key=key))
    return part
