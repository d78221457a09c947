import pytest

import apstudio as ap
from tests.structures import coder_and_field


@pytest.fixture
def capacity(football_path):
    return ap.load(football_path.with_name("capacity.aps"))


@pytest.fixture
def with_program():
    def with_program(program):
        return coder_and_field(neurons=256, assembly=16, program=program)

    return with_program
