"""apstudio as users install it. This downloads its libraries, so only `make test-wheel` runs it."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLES = sorted(
    path.name for path in (ROOT / "projects").iterdir() if path.suffix in (".aps", ".csv", ".npz")
)
STRAYS = ["projects/football.apstate", "projects/football.old-1.apstate", "projects/notes.txt"]
PIP = ["-m", "pip", "--quiet", "--disable-pip-version-check"]

pytestmark = [
    pytest.mark.skipif(not os.environ.get("APSTUDIO_TEST_WHEEL"), reason="make test-wheel runs this"),
    pytest.mark.timeout(900),
]

OPEN_THE_WINDOW = """
import json, os, sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication
from apstudio.cli import main

def look():
    window = next(each for each in app.topLevelWidgets() if each.inherits("QMainWindow"))
    icons = [action.icon() for action in window.findChildren(QAction) if not action.icon().isNull()]
    pictures = [icon.pixmap(24).toImage() for icon in icons]
    drawn = sum(any(bytes(picture.constBits())) for picture in pictures)
    menus = [action.text() for action in window.menuBar().actions()]
    print(json.dumps({"title": window.windowTitle(), "icons": len(icons), "drawn": drawn, "menus": menus}))
    window.close()

app = QApplication([])
QTimer.singleShot(0, look)
main(["football"])
"""


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Installation:
    """An environment of its own, whose user has a new home and cannot write to the package's folder."""

    def __init__(self, folder):
        venv.create(folder / "env", with_pip=True)
        self.programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        self.home = folder / "home"
        self.home.mkdir()
        self.package = None

    def install(self, source):
        self.allow_writing(True)
        output(self.programs / "python", *PIP, "uninstall", "--yes", "apstudio", cwd=self.home)
        output(self.programs / "python", *PIP, "install", source, cwd=self.home)
        self.package = Path(self.python("import apstudio; print(apstudio.__path__[0])").strip())
        self.allow_writing(False)

    def allow_writing(self, allowed):
        for path in [self.package, *self.package.rglob("*")] if self.package else []:
            path.chmod(0o755 if allowed else 0o555)

    def run(self, program, *words, **settings):
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("APSTUDIO_", "PYTHON", "XDG_", "NUMBA_", "LANG", "LC_"))
        }
        own = {"HOME": str(self.home), "QT_QPA_PLATFORM": "offscreen", "PYTHONUTF8": "1"}
        # Without this capability even root heeds a file's mode.
        humbled = (
            ["setpriv", "--bounding-set=-dac_override"] if os.name == "posix" and not os.getuid() else []
        )
        return output(
            *humbled, self.programs / program, *words, env=inherited | own | settings, cwd=self.home
        )

    def python(self, code, **settings):
        return self.run("python", "-c", code, **settings)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy of the checkout in which someone has worked with the examples."""
    folder = tmp_path_factory.mktemp("build")
    shutil.copytree(ROOT, folder / "source", ignore=shutil.ignore_patterns(".venv", ".git", ".*_cache"))
    for stray in STRAYS:
        (folder / "source" / stray).write_text("stray")
    output(sys.executable, *PIP, "wheel", "--no-deps", "--wheel-dir", folder, folder / "source")
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("installed"))
    yield installation
    installation.allow_writing(True)
    shutil.rmtree(installation.programs.parent)


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, environment, wheel):
    if request.param == "git" and not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this is no git checkout")
    environment.install(wheel if request.param == "wheel" else f"git+{ROOT.as_uri()}")
    return environment


def test_the_wheel_holds_the_examples_and_no_stray_file(wheel):
    with ZipFile(wheel) as archive:
        files = [Path(name) for name in archive.namelist() if ".dist-info/" not in name]
    assert sorted(file.name for file in files if file.parent == Path("apstudio/projects")) == EXAMPLES
    assert {file.parts[0] for file in files} == {"apstudio"}
    assert [file for file in files if "__pycache__" in file.parts] == []


def test_the_package_is_read_only_and_away_from_the_checkout(installed):
    assert not installed.package.is_relative_to(ROOT)
    if os.name == "posix":
        with pytest.raises(AssertionError, match="PermissionError"):
            installed.python(f"open({str(installed.package / 'probe')!r}, 'w')")


def test_the_examples_are_found_and_pass_their_tests(installed):
    found = installed.python("from apstudio.examples import examples; print(*examples(), sep='\\n')")
    paths = [Path(line) for line in found.splitlines()]
    assert {path.parent for path in paths} == {installed.package / "projects"}
    assert installed.run("apstudio", "check", *paths).count("no problems") == len(paths)
    each_family = ("football", "hopfield", "cognitive-map", "formal-neuron")
    tested = installed.run("apstudio", "test", *(path for path in paths if path.stem in each_family))
    assert tested.count(" 0 failed") == len(each_family)


def test_the_examples_are_listed_run_by_name_and_copied(installed, tmp_path):
    listed = [line.split()[0] for line in installed.run("apstudio", "examples").splitlines()]
    assert sorted(f"{name}.aps" for name in listed) == [name for name in EXAMPLES if name.endswith(".aps")]
    assert "football" in installed.run("apstudio", "run", "football")
    assert installed.run("apstudio", "map", "infer", "cognitive-map")
    installed.run("apstudio", "export", "football", tmp_path / "diagram.svg")
    installed.run("apstudio", "examples", "--copy", tmp_path / "mine")
    assert sorted(path.name for path in (tmp_path / "mine").iterdir()) == EXAMPLES
    installed.run("apstudio", "run", tmp_path / "mine" / "football.aps", "--save")
    assert (tmp_path / "mine" / "football.apstate").exists()


def test_the_window_opens_with_its_icons(installed):
    seen = json.loads(installed.python(OPEN_THE_WINDOW))
    assert seen["title"].startswith("football")
    assert seen["drawn"] == seen["icons"] > 10


def test_the_window_speaks_russian(installed):
    assert (
        "&Файл" in json.loads(installed.python(OPEN_THE_WINDOW, LANGUAGE="ru", LANG="ru_RU.UTF-8"))["menus"]
    )


def test_the_window_runs_an_example(installed):
    installed.run("apstudio", "screenshot", "football", "a.png", "--run", "main")
    assert (installed.home / "a.png").read_bytes().startswith(b"\x89PNG")
