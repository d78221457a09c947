from textwrap import dedent, indent

import pytest

import apstudio as ap


def _project(program):
    project = ap.Project(neurons=512, assembly=16, program=dedent(program).lstrip("\n"))
    for node, kind in {"CU": "coder", "AF": "associative", "BF": "buffer", "DF": "difference"}.items():
        project.add(node, kind)
    project.link("CU", "AF")
    project.link("AF", "BF")
    project.link("BF", "DF")
    project.link("BF", "AF", effect="inhibit")
    project.link("DF", "DF", shift=1)
    project.link("DF", "DF", shift="cross")
    return project


@pytest.fixture(scope="session")
def project_with():
    """A small structure with this program."""
    return _project


@pytest.fixture(scope="session")
def simulation_of():
    return lambda program: ap.Simulation(_project(program), on_print=None, on_warning=None)


@pytest.fixture(scope="session")
def as_main():
    """Lines as the body of main, which puts the first of them on line 2."""
    return lambda body: "def main():\n" + indent(dedent(body).strip("\n"), "    ") + "\n"
