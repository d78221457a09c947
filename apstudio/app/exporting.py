"""Exporting: choosing the file, writing it and saying how that went."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from apstudio.app import dialogs
from apstudio.app.session import Session
from apstudio.errors import FileError
from apstudio.formats.files import write_file
from apstudio.i18n import N_, _
from apstudio.plots import image_export

_PICTURES = {".png": N_("PNG image (*.png)"), ".svg": N_("SVG drawing (*.svg)")}


def choose_file(session: Session, title: str, name: str, formats: Mapping[str, str]) -> Path | None:
    """`formats` are untranslated filters by suffix. A name typed with no suffix gets the chosen filter's."""
    suffixes = {_(caption): suffix for suffix, caption in formats.items()}
    # What follows a dot in the name would pass for a suffix.
    return dialogs.choose_new_file(session.window, title, session.folder / name.replace(".", "-"), suffixes)


def choose_target(session: Session, title: str, stem: str, formats: Mapping[str, str]) -> Path | None:
    """The name offered is the project's and the stem."""
    return choose_file(session, title, f"{session.name}-{stem}", formats)


def write_aside(session: Session, path: Path, write: Callable[[], object]) -> None:
    """Off the GUI thread. It says how that went."""
    session.background_tasks.write(
        write, lambda _written: tell_exported(session, path), partial(tell_failed, session, path)
    )


def save_picture(session: Session, stem: str, parts: Sequence[image_export.Part]) -> None:
    if not parts:
        session.status.emit(_("Nothing is plotted there yet, so there is no picture to export."))
        return
    # Drawn first: the run goes on behind the dialog.
    drawn = {".png": image_export.png(parts), ".svg": image_export.svg(parts)}
    if (path := choose_target(session, _("Export a picture"), stem, _PICTURES)) is None:
        return
    try:
        if (data := drawn.get(path.suffix.lower())) is None:
            raise FileError(_("A picture is written as .png or .svg. End its name with one of these."))
        write_file(path, data)
    except FileError as error:
        tell_failed(session, path, str(error))
    else:
        tell_exported(session, path)


def tell_exported(session: Session, path: Path) -> None:
    session.status.emit(_("Exported to {path}").format(path=path))


def tell_failed(session: Session, path: Path, reason: str) -> None:
    dialogs.report(session.window, _("“{name}” was not written.").format(name=path.name), reason)
