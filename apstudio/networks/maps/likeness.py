"""Find concept names that probably mean the same. They are only suggested, never merged unasked."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import chain
from typing import NamedTuple

from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.merging import mentions

_MIN_SIMILARITY = 0.8
_CANDIDATES = 8
_COMMON_TRIGRAM = 200
_MAX_COMPARED_LENGTH = 200
_SAME_WORDS, _ONE_MORE_WORD = 0.75, 0.6
_STEM_LENGTH = 7
_ENDING = re.compile(r"(?<=\w{3})(ies|(?<!s)s|y|ами|ями|ого|его|ов|ев|ых|их|[аеиоуыьэюяй]{1,2})$")
_FILLERS = (
    "a an the of for in on to and abundance availability available amount level number population quantity "
    "rate size stock supply presence total overall "
    "в на и для уровень количество численность объем доступность наличие число размер запас популяция общий"
)
"""Articles, prepositions and words for a quantity, which are ignored when concept names are compared."""
_NEGATIONS = {"no", "non", "not", "lack", "loss", "without", "не", "нет", "без"}


class NearDuplicate(NamedTuple):
    name: str
    like: str
    """The name to merge `name` into: of the two, the one that more experts used, or else the earlier."""
    likeness: float


def near_duplicates(cognitive_map: CognitiveMap, *, used_together: bool = False) -> list[NearDuplicate]:
    """Return the pairs of names that are spelled alike or share their main words, most similar first.

    Names with different numbers are never paired. Names that one expert uses side by side are paired only if
    `used_together` is true, and come last.
    """
    users = {name: set(experts) for name, experts in mentions(cognitive_map).items()}
    pairs = {frozenset(pair[:2]): pair for pair in _pairs_sharing_words(users)}
    pairs |= {frozenset(pair[:2]): pair for pair in similar_spellings(cognitive_map)}
    ranked = sorted(pairs.values(), key=lambda pair: -pair.likeness)
    apart = [pair for pair in ranked if users[pair.name].isdisjoint(users[pair.like])]
    together = [pair for pair in ranked if users[pair.name] & users[pair.like]]
    return apart + together if used_together else apart


def _pairs_sharing_words(users: dict[str, set[str]]) -> Iterator[NearDuplicate]:
    """Yield the pairs of concept names that have the same main words, or differ by one extra word.

    `users` maps each concept's name to the experts who used it.
    """
    fillers = set(map(_stem, _FILLERS.split()))
    ranks = {name: rank for rank, name in enumerate(sorted(users, key=lambda name: -len(users[name])))}
    first: dict[frozenset[str], str] = {}
    for name in ranks:
        words = frozenset(map(_stem, _normal_forms(name)[0].split())) - fillers
        if words and first.setdefault(words, name) != name:
            yield NearDuplicate(name, first[words], _SAME_WORDS)
    for words, name in first.items():
        for word in sorted(words - _NEGATIONS):
            if (other := first.get(words - {word})) and not re.search(r"\d", word):
                like, rarer = sorted((name, other), key=ranks.__getitem__)
                yield NearDuplicate(rarer, like, _ONE_MORE_WORD)


def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:_STEM_LENGTH] if word.isalpha() else word


def similar_spellings(cognitive_map: CognitiveMap) -> list[NearDuplicate]:
    """Return the pairs of names that differ in a few letters or word order, unless one expert uses both."""
    users = {name: set(experts) for name, experts in mentions(cognitive_map).items()}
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
    """Return the name's lowercase words in their own order, and sorted so that word order is ignored."""
    folded = unicodedata.normalize("NFKC", name[:_MAX_COMPARED_LENGTH]).casefold().replace("ё", "е")
    words = re.findall(r"\w+", folded) or [name]
    return " ".join(words), " ".join(sorted(words))


def _similarity(one: str, other: str) -> float:
    matcher = SequenceMatcher(None, one, other, autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= _MIN_SIMILARITY else 0.0
