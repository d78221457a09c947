"""What differs on Windows, on a Mac, in a container and on another CPU. Other systems imitate the cause."""

import errno
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from PySide6.QtGui import QFontMetrics, QRawFont

import apstudio as ap
from apstudio.analysis.sweep import csv_file, sweep
from apstudio.app import platform_support
from apstudio.formats import files
from apstudio.model import system_memory
from apstudio.style import code_font
from tests.structures import coder_and_field

GB = 10**9


@pytest.fixture
def held_open(monkeypatch):
    """Return a context in which another program has the file open, so that Windows cannot replace it."""
    if sys.platform == "win32":
        return lambda path: path.open("rb")
    held, replace, open_path = set(), Path.replace, Path.open

    def refuse(path):
        raise PermissionError(errno.EACCES, "Access is denied", str(path))

    @contextmanager
    def held_open(path):
        held.add(path)
        yield
        held.remove(path)

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(Path, "replace", lambda old, new: refuse(new) if new in held else replace(old, new))
    monkeypatch.setattr(
        Path,
        "open",
        lambda path, mode="r", *rest, **options: (
            refuse(path) if path in held and "a" in mode else open_path(path, mode, *rest, **options)
        ),
    )
    return held_open


@pytest.mark.parametrize("name", ["p.aps", "p.apstate"])
def test_saving_onto_an_open_file_names_it_and_works_once_it_is_closed(held_open, tmp_path, name):
    sim = ap.Simulation(coder_and_field(neurons=256, assembly=16))
    ap.save(sim, tmp_path / "p.aps")
    sim.project.configure(title="Second")
    with held_open(tmp_path / name), pytest.raises(ap.FileError, match=f"“{name}” seems to be open"):
        ap.save(sim, tmp_path / "p.aps")
    ap.save(sim, tmp_path / "p.aps")
    assert ap.resume(tmp_path / "p.aps").project.title == "Second"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["p.aps", "p.apstate"]


def test_a_sweep_goes_on_while_its_file_is_open_and_loses_no_row(held_open, tmp_path, monkeypatch):
    monkeypatch.setattr(csv_file, "_RETRY_SECONDS", 0.3)
    project = coder_and_field(neurons=256, assembly=16, program="def main(case):\n    return case")
    out = tmp_path / "out.csv"
    call = {"grid": {"case": range(6)}, "out": out, "run": False}
    steps = sweep(project, **call).steps(workers=1)
    next(step for step in steps if step.done == 2)
    with held_open(out):
        assert next(step for step in steps if "Close “out.csv”" in step.note).done == 6
    list(steps)
    resumed = sweep(project, **call)
    assert [row["result"] for row in resumed.rows] == list(range(6))
    with held_open(out), pytest.raises(ap.FileError, match="open in another program"):
        resumed.run(progress=False)


def test_redirected_output_is_utf8_in_any_locale(tmp_path):
    ap.save(
        ap.Project(program="def main():\n    print('ёж ≥ 2')\n    assert False, 'уж'"), tmp_path / "p.aps"
    )
    legacy = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": ""}
    command = [sys.executable, "-m", "apstudio", "run", tmp_path / "p.aps"]
    done = subprocess.run(command, env=os.environ | legacy, capture_output=True, encoding="utf-8")
    assert done.stdout == "ёж ≥ 2\n"
    assert "уж" in done.stderr


def test_offscreen_text_has_letters(qapp):
    glyphs = QRawFont.fromFont(qapp.font()).glyphIndexesForString("AzЖя")
    assert len(set(glyphs) - {0}) == 4
    code = QFontMetrics(code_font())
    assert code.horizontalAdvance("iii") == code.horizontalAdvance("WWW")
    assert code.tightBoundingRect("a").height() < code.tightBoundingRect("A").height()


def test_offscreen_qt_is_pointed_to_the_fonts_of_windows(qapp, monkeypatch):
    chosen = []
    app = SimpleNamespace(platformName=lambda: "offscreen", font=qapp.font, setFont=chosen.append)
    monkeypatch.setattr(platform_support, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(platform_support, "os", SimpleNamespace(environ={"SYSTEMROOT": "Windows"}))
    monkeypatch.setattr(platform_support.QFont, "insertSubstitutions", lambda *names: None)
    platform_support.set_up_offscreen_fonts(app)
    assert Path(platform_support.os.environ["QT_QPA_FONTDIR"]) == Path("Windows/Fonts")
    assert chosen[0].family() == "Segoe UI"


def test_kernels_compiled_for_another_cpu_do_not_count():
    code = "from apstudio.runtime.kernel_cache import is_compiled; print(is_compiled())"
    for setting, answer in [({}, "True"), ({"NUMBA_CPU_NAME": "generic"}, "False")]:
        printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | setting, text=True)
        assert printed.strip() == answer


@pytest.mark.parametrize(
    ("membership", "contents", "expected"),
    [
        (
            "0::/job/step",
            {
                "job/step/memory.max": "max",
                "job/memory.max": 4 * GB,
                "job/memory.current": 3 * GB,
                "job/memory.stat": f"anon 5\ninactive_file {GB}",
            },
            (4 * GB, 2 * GB),
        ),
        (
            "5:cpu,cpuacct:/docker/1f\n4:memory:/docker/1f",
            {
                "memory/memory.limit_in_bytes": 2 * GB,
                "memory/memory.usage_in_bytes": GB,
                "memory/memory.stat": "total_inactive_file 0",
            },
            (2 * GB, GB),
        ),
        ("0::/", {"memory.max": 99 * GB, "memory.current": GB, "memory.stat": "anon 5"}, (64 * GB, 50 * GB)),
        (None, {}, (64 * GB, 50 * GB)),
    ],
    ids=["cgroups v2", "cgroups v1", "a limit above the computer's memory", "no cgroups"],
)
def test_memory_is_limited_by_a_container(tmp_path, monkeypatch, membership, contents, expected):
    for name, content in (contents | {"cgroup": membership} if membership else {}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(system_memory, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(system_memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=64 * GB, available=50 * GB))
    assert (system_memory.total_memory(), system_memory.available_memory()) == expected
