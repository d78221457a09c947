import pytest


@pytest.fixture
def football(user, football_path):
    user.open(football_path)
    user.full_speed()
    user.press("run.run")
    return user
