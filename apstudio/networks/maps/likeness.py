"""Names that probably mean one concept. They are only ever suggested: joining is the user's decision."""

import re
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from itertools import chain
from typing import NamedTuple

from apstudio.networks.maps.cognitive_map import CognitiveMap

_ALIKE = 0.8
_CANDIDATES = 8
_COMMON_TRIGRAM = 200
_LONGEST_COMPARED = 200


class NearDuplicate(NamedTuple):
    name: str
    like: str
    """The spelling that more experts used, or that came first."""
    likeness: float


def near_duplicates(chart: CognitiveMap) -> list[NearDuplicate]:
    """The likeliest first. Names that one expert uses side by side, or with other numbers, are different."""
    users: dict[str, set[int]] = defaultdict(set)
    for number, expert in enumerate(chart.experts):
        for name in expert.concepts:
            users[name].add(number)
    forms = {name: _forms(name) for name in chart.concepts}
    by_trigram: dict[tuple[str, ...], list[str]] = defaultdict(list)
    found = []
    for name in sorted(chart.concepts, key=lambda name: -len(users[name])):
        padded, numbers = f" {forms[name][1]} ", re.findall(r"\d+", name)
        trigrams = dict.fromkeys((padded[at : at + 3], *numbers) for at in range(len(padded) - 2))
        holders = [by_trigram[trigram] for trigram in trigrams]
        shared = Counter(chain.from_iterable(each for each in holders if len(each) < _COMMON_TRIGRAM))
        scored = [
            NearDuplicate(name, other, max(map(_likeness, forms[name], forms[other])))
            for other, _count in shared.most_common(_CANDIDATES)
            if users[name].isdisjoint(users[other])
        ]
        if scored and (best := max(scored, key=lambda pair: pair.likeness)).likeness >= _ALIKE:
            found.append(best)
        else:
            for each in holders:
                each.append(name)
    return sorted(found, key=lambda pair: -pair.likeness)


def _forms(name: str) -> tuple[str, str]:
    """Its words as written and in alphabetical order, so that “war threat” meets “threat of war”."""
    words = re.findall(r"\w+", name[:_LONGEST_COMPARED].casefold().replace("ё", "е")) or [name]
    return " ".join(words), " ".join(sorted(words))


def _likeness(one: str, other: str) -> float:
    matcher = SequenceMatcher(None, one, other, autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= _ALIKE else 0.0
