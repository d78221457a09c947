"""What all readers of cognitive maps share: an import's options, its notes to the user and its result."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from apstudio.errors import FileError
from apstudio.formats.cells.options import GUESS, ReadOptions
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap, distinct_names, name_key, normalize_name
from apstudio.networks.maps.links import MAX_CONCEPTS

LAYOUTS = ("matrix", "links", "survey")
MAX_MAPS = 2_000
_MAX_LISTED = 8


class NotAMapError(FileError):
    """Raised, as (place, reason), for a readable sheet that holds no cognitive map, such as a data table."""

    def __str__(self) -> str:
        return ": ".join(self.args)


class ImportNote(UserWarning):
    """Warns of something in a map's file that was left out, renamed or assumed."""


@dataclass(frozen=True)
class MapImport:
    maps: list[CognitiveMap]
    notes: list[str]
    """A sentence for the user about each thing in the file that was left out, renamed or assumed."""
    terms: dict[str, float]
    """The words for strengths in the file, such as H for High, with the weight that each was given."""
    options: ReadOptions
    """The reading options, given or guessed, that were used for the file's first map."""


@dataclass
class ImportContext:
    """The options for reading one file of maps, and the guesses and notes that its readers have made."""

    scale: Mapping[str, float]
    """The strengths that the user gave to linguistic terms, such as High."""
    options: ReadOptions = GUESS
    wanted: Collection[str] = ()
    """The maps that the caller will keep, or () for all. All are read, but other sheets' errors are noted."""
    used: dict[str, Any] = field(default_factory=dict)
    """The value, given or guessed, of each reading option that the readers have used so far."""
    choices: dict[str, list[str]] = field(default_factory=dict)
    """The values that this file allows for each reading option, such as its sheets or its headers."""
    notes: list[str] = field(default_factory=list)
    terms: dict[str, float] = field(default_factory=dict)
    source: str = ""
    """The file's path, or a name for pasted text, with which error messages start."""
    sheet: str = ""
    """The name of the sheet that is being read. `note` puts it in front of each note."""

    def record(self, **options: object) -> None:
        """Note reading options in `used`. One already noted keeps its value, from the file's first map."""
        self.used = options | self.used

    def note(self, message: str, names: Iterable[str] | None = None) -> None:
        """Add a note for the user. Any `names` fill its `{names}` field, and an empty list adds no note."""
        if names is not None:
            if not (text := format_names(names)):
                return
            message = message.format(names=text)
        self.notes.append(f"{self.sheet}: {message}" if self.sheet else message)

    def make_unique(self, names: Sequence[str]) -> list[str]:
        """Return the concept names with repeated and empty ones numbered, and tell the user in a note."""
        given = distinct_names(names)
        renamed = (new for old, new in zip(names, given, strict=True) if normalize_name(old) != new)
        self.note(_("Concepts with no name of their own were given one: {names}."), renamed)
        return given


def format_names(names: Iterable[str]) -> str:
    distinct = dict.fromkeys(names)
    text = ", ".join(_("“{name}”").format(name=name[:60]) for name in islice(distinct, _MAX_LISTED))
    if len(distinct) > _MAX_LISTED:
        return _("{names} and {count:,} more").format(names=text, count=len(distinct) - _MAX_LISTED)
    return text


def check_counts(place: str, concepts: int = 0, maps: int = 0) -> None:
    if concepts > MAX_CONCEPTS:
        raise file_error(place, _("A map can have at most {most:,} concepts.").format(most=MAX_CONCEPTS))
    if maps > MAX_MAPS:
        raise file_error(place, _("A file can hold at most {most:,} maps.").format(most=MAX_MAPS))


class FileLink(NamedTuple):
    """A link as a file gives it. If `effect` is empty, it only declares the concept `cause`."""

    place: str
    cause: str
    effect: str
    weight: float
    note: str = ""

    @property
    def title(self) -> str:
        return f"{self.cause} → {self.effect}"

    def reversed(self) -> "FileLink":
        return self._replace(cause=self.effect, effect=self.cause)


def map_of_links(
    given: Iterable[FileLink], source: str, context: ImportContext, concepts: Sequence[str] = ()
) -> CognitiveMap:
    """Build a cognitive map from a file's links, and raise `FileError` if a link has two different weights.

    Repeated links, and names that differ only in case or spacing, are merged and noted in `context`.
    """
    by_key = {name_key(name): name for name in concepts}
    by_spelling = {"": ""}
    links: dict[tuple[str, str], FileLink] = {}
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
            repeated.append(link.title)
    context.note(_("Links that are given twice count once: {names}."), repeated)
    respelled = (spelling for spelling, name in by_spelling.items() if spelling != name)
    context.note(_("Read as a concept that differs only in case or spacing: {names}."), respelled)
    return CognitiveMap.from_links(
        ((*ends, link.weight) for ends, link in links.items()),
        by_key.values(),
        link_notes={ends: link.note for ends, link in links.items() if link.note},
    )
