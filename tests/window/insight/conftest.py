from pathlib import Path

import pytest


@pytest.fixture
def football(user):
    user.open(Path(__file__).parents[3] / "projects" / "football.aps")
    user.full_speed()
    user.press("run.run")
    return user
