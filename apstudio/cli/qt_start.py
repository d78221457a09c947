"""Starts Qt and, if that fails, finds and explains the cause."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from apstudio.cli import console
from apstudio.errors import Error
from apstudio.i18n import _

_DISPLAYS = {"xcb": "DISPLAY", "wayland": "WAYLAND_DISPLAY"}
_NOT_FOUND = re.compile(r"^\s*(\S+) => not found", re.MULTILINE)
_NO_CONNECTION = re.compile("connect to display|create wl_display")
_IRREGULAR_PACKAGES = {"libglib-2.0": "libglib2.0-0", "libgthread-2.0": "libglib2.0-0", "libz": "zlib1g"}


def start_qt(file: Path | None, offscreen: bool = False) -> None:
    """Create the QApplication. `file` is used only in the commands that an error message suggests."""
    platform = "offscreen" if offscreen else os.environ.get("QT_QPA_PLATFORM", "")
    has_display = sys.platform in ("win32", "darwin") or any(map(os.environ.get, _DISPLAYS.values()))
    if not has_display and (platform or "xcb").startswith(tuple(_DISPLAYS)):
        raise Error(_explain_failure(file, platform, ""))
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401 - QtWidgets loads the system's graphics libraries
    except ImportError as error:
        raise Error(_explain_failure(file, platform, str(error), can_draw=False)) from None
    from apstudio.app.application import create_application

    messages: list[str] = []

    def handle_message(kind: QtCore.QtMsgType, _context: object, text: str) -> None:
        if kind == QtCore.QtMsgType.QtFatalMsg:
            # Qt aborts the process as soon as this returns, and no exception gets past it.
            console.print_error(
                _explain_failure(file, platform, " ".join(messages) or text, can_draw=not offscreen)
            )
            os._exit(console.BAD_INPUT)
        messages.append(text)

    earlier = QtCore.qInstallMessageHandler(handle_message)
    try:
        create_application(*(("-platform", platform) if offscreen else ()))
    finally:
        QtCore.qInstallMessageHandler(earlier)
    for message in messages:
        console.print_error(message)


def _explain_failure(file: Path | None, platform: str, qt_message: str, can_draw: bool = True) -> str:
    """Return a message that says why Qt cannot start, and lists the commands that work without a window.

    `qt_message` is quoted only if no other cause is found, because Qt always blames libxcb-cursor.
    """
    platforms = [platform] if platform else [name for name in _DISPLAYS if os.environ.get(_DISPLAYS[name])]
    displays = [_DISPLAYS[name] for name in platforms if name in _DISPLAYS]
    for_drawing = _missing_libraries("QtWidgets.*.so")
    missing = for_drawing.union(
        *(_missing_libraries(f"Qt/plugins/platforms/libq{name}*.so") for name in platforms)
    )
    if not qt_message:
        cause = _("There is no display, so the window cannot open.")
    elif missing:
        cause = _format_missing(sorted(missing))
    elif displays and _NO_CONNECTION.search(qt_message):
        cause = _(
            "The window cannot open: no display answers at {settings}. "
            "Start apstudio from your desktop, or over ssh with -X."
        ).format(settings=", ".join(f"{name}={os.environ.get(name, '')}" for name in displays))
    else:
        cause = _("Qt, which draws the window, cannot start: {reason}").format(reason=qt_message)
    commands = ["run {}", "test {}", "check {}"]
    if can_draw and not for_drawing:
        commands += ["screenshot {} OUT.png", "export {} OUT.svg"]
    lines = (f"  apstudio {command.format(file or 'FILE')}" for command in commands)
    return "\n".join((cause, _("These commands need no window:"), *lines))


def _missing_libraries(pattern: str) -> set[str]:
    """Return all the system libraries that PySide6's files matching `pattern` need and cannot find."""
    spec, ldd = find_spec("PySide6"), shutil.which("ldd")
    files = list(Path(spec.origin).parent.glob(pattern)) if spec and spec.origin else []
    # Only Linux has ldd. On other systems PySide6 includes all the libraries that it needs.
    if not (ldd and files):
        return set()
    listing = subprocess.run([ldd, *files], capture_output=True, text=True, errors="replace").stdout
    return set(_NOT_FOUND.findall(listing))


def _format_missing(libraries: list[str]) -> str:
    text = _("Qt, which draws the window, needs libraries that this computer lacks: {libraries}.")
    if shutil.which("apt-get"):
        command = "sudo apt-get install " + " ".join(dict.fromkeys(map(_debian_package, libraries)))
        remedy = _("Install them with: {command}").format(command=command)
    else:
        remedy = _("Install them with your system's package manager.")
    return f"{text.format(libraries=', '.join(libraries))}\n{remedy}"


def _debian_package(library: str) -> str:
    """Return the Debian package of a library: libxcb-cursor.so.0 is in libxcb-cursor0."""
    name, _so, version = library.lower().partition(".so.")
    return _IRREGULAR_PACKAGES.get(name) or name + ("-" if name[-1].isdigit() else "") + version
