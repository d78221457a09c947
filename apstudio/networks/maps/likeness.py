"""Find concept names that probably mean the same. They are only suggested, never merged unasked."""

import re
import unicodedata
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from itertools import chain
from typing import NamedTuple

from apstudio.networks.maps.cognitive_map import CognitiveMap

_MIN_SIMILARITY = 0.8
_CANDIDATES = 8
_COMMON_TRIGRAM = 200
_MAX_COMPARED_LENGTH = 200


class NearDuplicate(NamedTuple):
    name: str
    like: str
    """The similar name to keep: the one that more experts used, or else the earlier one."""
    likeness: float


def near_duplicates(cognitive_map: CognitiveMap) -> list[NearDuplicate]:
    """Return the pairs of similar concept names, most similar first.

    Two names are never paired if one expert uses both, or if they contain different numbers.
    """
    users: dict[str, set[int]] = defaultdict(set)
    for number, expert in enumerate(cognitive_map.experts):
        for name in expert.concepts:
            users[name].add(number)
    forms = {name: _normal_forms(name) for name in cognitive_map.concepts}
    by_trigram: dict[tuple[str, ...], list[str]] = defaultdict(list)
    found = []
    for name in sorted(cognitive_map.concepts, key=lambda name: -len(users[name])):
        padded, numbers = f" {forms[name][1]} ", re.findall(r"\d+", name)
        trigrams = dict.fromkeys((padded[at : at + 3], *numbers) for at in range(len(padded) - 2))
        holders = [by_trigram[trigram] for trigram in trigrams]
        shared = Counter(chain.from_iterable(each for each in holders if len(each) < _COMMON_TRIGRAM))
        scored = [
            NearDuplicate(name, other, max(map(_similarity, forms[name], forms[other])))
            for other, _count in shared.most_common(_CANDIDATES)
            if users[name].isdisjoint(users[other])
        ]
        if scored and (best := max(scored, key=lambda pair: pair.likeness)).likeness >= _MIN_SIMILARITY:
            found.append(best)
        else:
            for each in holders:
                each.append(name)
    return sorted(found, key=lambda pair: -pair.likeness)


def _normal_forms(name: str) -> tuple[str, str]:
    """Return the name's words as written and sorted, so that “war threat” matches “threat of war”."""
    folded = unicodedata.normalize("NFKC", name[:_MAX_COMPARED_LENGTH]).casefold().replace("ё", "е")
    words = re.findall(r"\w+", folded) or [name]
    return " ".join(words), " ".join(sorted(words))


def _similarity(one: str, other: str) -> float:
    matcher = SequenceMatcher(None, one, other, autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= _MIN_SIMILARITY else 0.0
