"""Updates the catalogue of translations from the source. Only developers run it."""

from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from apstudio.examples import example_texts, series_names

SOURCE = Path(__file__).parent / "ru" / "LC_MESSAGES" / "apstudio.po"
COMPILED = SOURCE.with_suffix(".mo")
_PACKAGE = Path(__file__).parents[1]
_MARKERS = {"_": None, "N_": None, "ngettext": (1, 2)}


def read() -> Catalog:
    with SOURCE.open("rb") as file:
        return read_po(file, abort_invalid=True)


def extract_messages() -> Catalog:
    template = Catalog()
    for file, _line, text, _comments, _context in extract_from_dir(_PACKAGE, keywords=_MARKERS):
        template.add(text, locations=[(Path(file).as_posix(), 0)])
    for path, title_and_description in example_texts().items():
        for text in (*title_and_description, *series_names(path)):
            template.add(text, locations=[(f"projects/{path.name}", 0)])
    return template


def updated_catalogue() -> Catalog:
    catalogue = read()
    catalogue.update(extract_messages(), no_fuzzy_matching=True, update_creation_date=False)
    for message in catalogue:
        # Babel takes the "% o" of "50% of" for a printf field, and the source has none.
        message.flags.discard("python-format")
    return catalogue


def texts(catalogue: Catalog) -> list[Message]:
    """Return the catalogue's messages, without its header entry."""
    return [message for message in catalogue if message.id]


def forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    """Return a text as a list of one item, or a plural text as the list of its forms."""
    return [text] if isinstance(text, str) else list(text or [""])


def unfinished_messages(catalogue: Catalog) -> list[Message]:
    return [message for message in texts(catalogue) if message.fuzzy or not all(forms(message.string))]


def compiled(catalogue: Catalog) -> bytes:
    buffer = BytesIO()
    write_mo(buffer, catalogue)
    return buffer.getvalue()


def write(catalogue: Catalog) -> None:
    with SOURCE.open("wb") as file:
        write_po(file, catalogue, width=110, ignore_obsolete=True, include_lineno=False)
    COMPILED.write_bytes(compiled(read()))
