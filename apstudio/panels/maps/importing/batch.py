"""Reading several sources as one import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from apstudio.app.import_source import ImportSource
from apstudio.errors import FileError
from apstudio.formats.cells.options import GUESS, AmbiguityError, ReadOptions
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.files.findings import Findings, NotAMapError
from apstudio.networks.maps.files.reading import import_source
from apstudio.networks.maps.names import distinct_names


@dataclass
class Batch:
    scale: Mapping[str, float]
    options: ReadOptions
    findings: Findings
    """The guesses that the preview shows: those of the first doubtful source, or else of the first source."""
    doubt: AmbiguityError | None = None
    maps: list[CognitiveMap] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    terms: dict[str, float] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    tables: list[ImportSource] = field(default_factory=list)
    """The sources that hold cells but no map. Each is among the errors too."""

    @property
    def only_tables(self) -> bool:
        return not self.maps and not self.doubt and len(self.tables) == len(self.errors)


def read_batch(
    sources: Sequence[ImportSource], scale: Mapping[str, float], options: ReadOptions = GUESS
) -> Batch:
    """Read each source. One that fails does not keep the others out."""
    all_findings = [Findings(scale, options) for _source in sources]
    batch = Batch(scale, options, all_findings[0])
    for source, findings in zip(sources, all_findings, strict=True):
        try:
            found = import_source(source.path or source.text, findings)
        except AmbiguityError as error:
            message = source.shortened(f"{error.place}: {error.doubt}")
            if batch.doubt:
                batch.errors.append(message)
            else:
                batch.findings, batch.doubt = findings, AmbiguityError(message, error.option, error.values)
            continue
        except FileError as error:
            batch.errors.append(source.shortened(str(error)))
            if isinstance(error, NotAMapError):
                batch.tables.append(source)
            continue
        batch.maps += found.maps
        batch.notes += (f"{source.title}: {note}" if len(sources) > 1 else note for note in found.notes)
        batch.terms |= found.terms
    names = distinct_names(each.name for each in batch.maps)
    batch.maps = [each.replace(name=name) for each, name in zip(batch.maps, names, strict=True)]
    return batch
