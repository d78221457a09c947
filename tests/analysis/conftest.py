import pytest

import apstudio as ap


@pytest.fixture
def capacity(football_path):
    return ap.load(football_path.with_name("capacity.aps"))


@pytest.fixture
def with_program():
    def with_program(program):
        project = ap.Project(neurons=256, assembly=16, program=program)
        project.add("CU", "coder")
        project.add("AF", "associative")
        project.link("CU", "AF")
        return project

    return with_program
