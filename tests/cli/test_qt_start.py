"""Each case is a process of its own, since Qt ends the one in which it cannot start."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import PySide6
import pytest

pytestmark = pytest.mark.skipif(not shutil.which("ldd"), reason="only Linux has to provide Qt's libraries")

QT = Path(PySide6.__file__).parent / "Qt"


def needs_of(library):
    listing = subprocess.run(["ldd", library], capture_output=True, text=True).stdout
    return dict(re.findall(r"(\S+) => (\S+)", listing))


needs_xcb = pytest.mark.skipif(
    not shutil.which("ldd") or "not" in needs_of(QT / "plugins/platforms/libqxcb.so").values(),
    reason="this computer lacks the libraries for X11",
)


@pytest.fixture
def refusal(football_path, tmp_path):
    def refusal(*words, **settings):
        bare = {name: value for name, value in os.environ.items() if not name.endswith(("DISPLAY", "FORM"))}
        done = subprocess.run(
            [sys.executable, "-m", "apstudio", *(words or [football_path])],
            env=bare | {"LD_LIBRARY_PATH": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)} | settings,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 2, done.stderr
        assert "Traceback" not in done.stderr
        assert f"apstudio run {football_path}" in done.stderr
        return done.stderr

    return refusal


@pytest.fixture
def unserved(tmp_path):
    """A display's name that is the path of a socket, where there is none."""
    return str(tmp_path / "display")


@pytest.fixture
def lacking(tmp_path):
    """Puts first on the search path a copy of a library that asks for ones that do not exist."""

    def lacking(name, **renamed):
        content = Path(needs_of(QT / "plugins/platforms/libqxcb.so")[name]).read_bytes()
        for old, new in renamed.items():
            content = content.replace(f"lib{old}.so".encode(), f"lib{new}.so".encode())
        (tmp_path / name).write_bytes(content)

    return lacking


@needs_xcb
def test_a_display_that_nobody_serves_is_not_blamed_on_a_library(refusal, unserved):
    said = refusal(DISPLAY=unserved)
    assert f"no display answers at DISPLAY={unserved}" in said
    assert "cursor" not in said
    assert "apstudio screenshot" in said


@needs_xcb
def test_a_library_that_only_the_window_lacks(refusal, lacking, unserved):
    lacking("libxcb-keysyms.so.1", xcb="abc")
    said = refusal(DISPLAY=unserved)
    assert re.search(r"lacks: libabc\.so\.1\b", said)
    assert "cursor" not in said
    assert "apstudio screenshot" in said


@pytest.mark.parametrize("command", ["open", "screenshot", "export"])
def test_all_the_libraries_that_drawing_lacks(refusal, lacking, football_path, unserved, tmp_path, command):
    lacking("libEGL.so.1", GLdispatch="Absent-one")
    lacking("libfreetype.so.6", png16="two22")
    out = [] if command == "open" else [tmp_path / "out.png"]
    said = refusal(command, football_path, *out, DISPLAY=unserved)
    assert "libAbsent-one.so.0, libtwo22.so.16" in said
    assert not shutil.which("apt-get") or "install libabsent-one0 libtwo22-16" in said
    assert "apstudio screenshot" not in said


def test_any_other_cause_is_given_in_the_words_of_qt(refusal):
    assert '"misspelt"' in refusal(QT_QPA_PLATFORM="misspelt")
