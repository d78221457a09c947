"""Reading several sources as one import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from apstudio.app.import_source import Source
from apstudio.errors import FileError
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.files import NotAMapError, import_maps, import_pasted
from apstudio.networks.maps.names import distinct_names


@dataclass
class Batch:
    scale: Mapping[str, float]
    maps: list[CognitiveMap] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    terms: dict[str, float] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    tables: list[Source] = field(default_factory=list)
    """The sources that hold cells but no map. Each is among the errors too."""

    @property
    def only_tables(self) -> bool:
        return not self.maps and len(self.tables) == len(self.errors)


def read_batch(sources: Sequence[Source], scale: Mapping[str, float]) -> Batch:
    """One bad file does not keep the others out."""
    batch = Batch(scale)
    for source in sources:
        try:
            found = (
                import_maps(source.path, scale=scale)
                if source.path
                else import_pasted(source.text, scale=scale)
            )
        except FileError as error:
            batch.errors.append(source.shortened(str(error)))
            if isinstance(error, NotAMapError):
                batch.tables.append(source)
            continue
        batch.maps += found.maps
        batch.notes += (
            [f"{source.title}: {note}" for note in found.notes] if len(sources) > 1 else found.notes
        )
        batch.terms |= found.terms
    names = distinct_names(chart.name for chart in batch.maps)
    batch.maps = [chart.replace(name=name) for chart, name in zip(batch.maps, names, strict=True)]
    return batch
