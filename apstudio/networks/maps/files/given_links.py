"""Building a map from the links that a file lists."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.findings import Findings, check_counts
from apstudio.networks.maps.names import name_key


class GivenLink(NamedTuple):
    """One link, as one row gives it. Without an effect it only names a concept."""

    place: str
    cause: str
    effect: str
    weight: float
    note: str = ""


def map_of_links(
    given: Iterable[GivenLink], source: str, findings: Findings, concepts: Sequence[str] = ()
) -> CognitiveMap:
    by_key = {name_key(name): name for name in concepts}
    by_spelling = {"": ""}
    links: dict[tuple[str, str], GivenLink] = {}
    repeated = []
    for link in given:
        for end in (link.cause, link.effect):
            if end not in by_spelling:
                by_spelling[end] = by_key.setdefault(name_key(end), end)
                check_counts(source, concepts=len(by_key))
        if not (link.effect and link.weight):
            continue
        first = links.setdefault((by_spelling[link.cause], by_spelling[link.effect]), link)
        if first.weight != link.weight:
            message = _(
                "The link from “{cause}” to “{effect}” is given twice, as {first:g} and {second:g}. Keep one."
            ).format(cause=link.cause[:60], effect=link.effect[:60], first=first.weight, second=link.weight)
            raise file_error(source, message, link.place)
        if first is not link:
            repeated.append(f"{link.cause} → {link.effect}")
    findings.note(_("Links that are given twice count once: {names}."), repeated)
    respelled = (spelling for spelling, name in by_spelling.items() if spelling != name)
    findings.note(_("Read as a concept that differs only in case or spacing: {names}."), respelled)
    return CognitiveMap.from_links(
        ((*ends, link.weight) for ends, link in links.items()),
        by_key.values(),
        link_notes={ends: link.note for ends, link in links.items() if link.note},
    )
