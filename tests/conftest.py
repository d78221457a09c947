import gc
import os
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["APSTUDIO_LANGUAGE"] = "en"

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
TESTS_RUN = count()
_BLOCK_FOLDERS = count()


@pytest.fixture(autouse=True, scope="session")
def kernels():
    """So that no test meets the first compile by the chance of its place in the order."""
    from apstudio.runtime import kernel_cache

    if not kernel_cache.is_compiled():
        kernel_cache.compile_now()


@pytest.fixture(autouse=True)
def blocks_folder(tmp_path_factory, monkeypatch):
    """An empty folder of blocks, in place of the user's."""
    folder = tmp_path_factory.getbasetemp() / "blocks" / str(next(_BLOCK_FOLDERS))
    monkeypatch.setenv("APSTUDIO_BLOCKS", str(folder))
    return folder


@pytest.fixture(autouse=True)
def collect_between_tests():
    """As in the window, no other thread may collect a Qt object."""
    gc.disable()
    yield
    gc.collect(1 if next(TESTS_RUN) % 25 else 2)


@pytest.fixture
def football_path():
    return ROOT / "projects" / "football.aps"


@pytest.fixture
def public_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside the project")
    return folder


@pytest.fixture(scope="session")
def qapp(qapp):
    from apstudio.app.platform_support import set_up_offscreen_fonts

    set_up_offscreen_fonts(qapp)
    return qapp
