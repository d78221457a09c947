import re
from pathlib import Path

import apstudio as ap
from apstudio.model.words import WORDS
from apstudio.program import limits, source
from apstudio.program.calls import SPECIAL_FUNCTIONS
from apstudio.program.functions import FUNCTIONS
from apstudio.program.methods import METHOD_NAMES

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "language.md").read_text(encoding="utf-8")


def test_the_tables_of_words_are_the_declared_ones():
    """A kind's own words may stand on that kind's page."""
    lines = {line for page in DOCS.glob("*.md") for line in page.read_text(encoding="utf-8").splitlines()}
    assert {f"| `{word.name}{word.signature}` | {word.help} |" for word in WORDS.values()} - lines == set()


def test_every_function_and_method_is_listed():
    assert {*FUNCTIONS, *SPECIAL_FUNCTIONS, *METHOD_NAMES} <= set(re.findall(r"`(\w+)`", MANUAL))


def test_the_limits_are_stated():
    stated = set(re.findall(r"\d[\d,]*\d", MANUAL.partition("## Limits")[2]))
    names = (
        "MOST_STEPS",
        "MOST_CALLS",
        "MOST_ITEMS",
        "MOST_TEXT",
        "MOST_DIGITS",
        "MOST_CELLS",
        "HEAVIEST_VALUE",
    )
    assert {f"{getattr(limits, name):,}" for name in names} | {f"{source.MOST_CHARACTERS:,}"} <= stated


def test_the_first_example_runs():
    project = ap.Project(program=re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1])
    project.add("Coder", "coder")
    project.add("Memory", "associative")
    project.link("Coder", "Memory")
    assert ap.validate(project) == []
    simulation = ap.Simulation(project, on_print=None)
    simulation.run("test_a_part_recalls_the_whole")
    simulation.run()
    assert simulation.output == ["stable ['oval']"]
