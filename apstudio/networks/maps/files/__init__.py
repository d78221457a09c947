"""Reading and writing the files of cognitive maps."""

from apstudio.networks.maps.files.context import ImportNote, MapImport, NotAMapError
from apstudio.networks.maps.files.reading import import_maps, import_pasted, read_maps
from apstudio.networks.maps.files.writing import ExportWarning, export_warning, write_map

__all__ = [
    "ExportWarning",
    "ImportNote",
    "MapImport",
    "NotAMapError",
    "export_warning",
    "import_maps",
    "import_pasted",
    "read_maps",
    "write_map",
]
