import pytest

import apstudio as ap


def places(project, containing):
    return [problem.place for problem in ap.validate(project) if containing in problem.message]


def test_football_is_clean(football_path):
    assert ap.validate(ap.load(football_path)) == []


def test_all_errors_are_listed_in_order_before_warnings(project_with):
    project = project_with("""
        def main():
            present(CU, "a"), learn(AF)
            if unknown:
                send(DF, AF)
        x = nothing()
    """)
    project.neurons = 511
    assert [(problem.severity, problem.place) for problem in ap.validate(project)] == [
        ("error", "link DF → DF (shift cross)"),
        ("error", "program line 3"),
        ("error", "program line 4"),
        ("error", "program line 5"),
        ("warning", "program line 2"),
    ]


def test_a_link_that_the_program_never_opens(project_with):
    project = project_with("def main(field):\n    send(AF, field), send(DF, DF, 1)")
    assert places(project, "never opens") == ["link BF → DF", "link BF ⊸ AF", "link DF → DF (shift cross)"]
    project.program = "def main(a, b):\n    send(a, b), inhibit(*a)"
    assert places(project, "never opens") == []


@pytest.mark.parametrize("program", ["", "# to be written", "def main(:"])
def test_links_are_not_blamed_without_a_sound_program(project_with, program):
    assert places(project_with(program), "never opens") == []


def test_a_field_that_nothing_can_reach(project_with):
    project = project_with("")
    project.add("Lone", "buffer")
    project.add("After", "buffer")
    project.link("Lone", "After")
    project.link("AF", "Lone", effect="inhibit")
    assert places(project, "Nothing can reach") == ["node Lone", "node After"]
    project.program = "def main():\n    force(After, [1])"
    assert places(project, "Nothing can reach") == ["node Lone"]
    project.program = "def main(field):\n    force(field, [1])"
    assert places(project, "Nothing can reach") == []


@pytest.mark.parametrize(
    ("body", "warned"),
    [
        ("present(CU, str(1)), learn(AF)", True),
        ("learn(AF), force(AF, mask('a'))", True),
        ("present(CU, 'a')\nlearn(AF), send(AF, BF)", False),
        ("with present(CU, 'a'):\n    idle()\n    learn(AF)", False),
    ],
)
def test_learning_on_the_line_that_brings_the_pattern(project_with, as_main, body, warned):
    assert places(project_with(as_main(body)), "Move learn") == ["program line 2"] * warned


def test_a_half_typed_program_gives_problems_and_never_raises(football_path):
    project = ap.load(football_path)
    whole = project.program
    for cut in range(0, len(whole), 13):
        project.program = whole[:cut] + whole[cut + 3 :]
        lines = [problem.line for problem in ap.validate(project) if problem.severity == "error"]
        assert all(1 <= line <= whole.count("\n") + 1 for line in lines)
