import ast
import random
from collections import Counter
from pathlib import Path

import pytest

import apstudio as ap
from apstudio.model.source_lines import comments, procedure_headers
from apstudio.program.chart import editing, refactoring
from apstudio.program.chart.actions import ControlSignal, from_typed, to_typed
from apstudio.program.chart.editing import Position, joined_lines
from apstudio.program.chart.reading import Span, read_chart
from apstudio.program.chart.signals import signals_of
from apstudio.program.lowering.parser import parse

EXAMPLES = sorted((Path(__file__).parents[2] / "projects").glob("*.aps"))
MESSY = '''\
NAMES = ["#1", 'it\\'s']  # not (a bracket

def messy(имя, *rest,  # the header's comment
          **options):
    """Say what it does.

    def fake():
    """
    # About the first clock.
    present(CU, "круглый # ring"), reset(field=BF)  # first
    (learn(AF, label=имя),  # inside
     send("AF", BF, shift=0))

    for each in rest: present(CU, each); learn(AF)  # inline
    note = """two
  # lines"""
    with hold(AF), \\
            reset(BF):
# at the margin
        settle(AF)
        if count(AF): idle(3)
        elif best(AF) == "a:b":
            pass
        else:
            tabbed()  # a call
    while count(AF) > 0:
        idle()
    else:
        reset(AF)
    return best(AF)

def tabbed():
\tfor i in range(2):
\t\treset(AF)\t# tabs
\tidle()

def short(): reset(AF); idle(2)

def empty():
    "Only a docstring."
'''
PRESENT, LEARN = ControlSignal("present", "CU"), ControlSignal("learn", "AF")


def tiny(program):
    project = ap.Project(neurons=1024, assembly=32, program=program)
    for node_id, kind in (("CU", "coder"), ("AF", "associative"), ("BF", "buffer")):
        project.add(node_id, kind)
    project.link("CU", "AF")
    project.link("AF", "BF")
    return project


def projects():
    return [*map(ap.load, EXAMPLES), tiny(MESSY)]


def picture(chart):
    """For each column: its code unless it is a clock, its signals, and the loops and branches around it."""
    return [
        (
            "" if column.kind == "clock" else joined_lines(column.code),
            frozenset((a.signal, a.arguments) for s in (column, *column.ancestors()) for a in s.actions),
            tuple(
                joined_lines(block.code) for block in column.ancestors() if block.kind in ("loop", "branch")
            ),
        )
        for column in chart.columns
    ]


def test_every_procedure_shows_with_a_column_for_each_simple_statement():
    for project in projects():
        definitions = [each for each in ast.parse(project.program).body if isinstance(each, ast.FunctionDef)]
        assert list(procedure_headers(project.program)) == [each.name for each in definitions]
        for definition in definitions:
            chart = read_chart(project, definition.name)
            body = definition.body[ast.get_docstring(definition) is not None :]
            nodes = [node for each in body for node in ast.walk(each) if isinstance(node, ast.stmt)]
            assert chart.error_line is None
            assert [each.line for each in chart.columns] == sorted(
                node.lineno for node in nodes if not hasattr(node, "body")
            )


def test_columns_have_their_kinds_and_spellings_share_a_row():
    chart = read_chart(tiny(MESSY), "messy")
    kinds = "clock clock clock clock other wait wait other call clock clock other"
    assert [column.kind for column in chart.columns] == kinds.split()
    rows = ["present(CU)", "reset(BF)", "learn(AF)", "send(AF, BF)", "hold(AF)", "reset(AF)"]
    assert list(map(str, chart.signals)) == rows
    assert [(block.first, block.last) for block in chart.blocks[:3]] == [(2, 3), (5, 8), (6, 6)]


def random_edit(rng, chart, signals):
    """Make an edit. Return the text, the columns that it touches, and a check of the new picture."""
    old = picture(chart)
    first = rng.randrange(len(old))
    span = Span(first, min(first + rng.choice([0, 0, 1, 3]), len(old) - 1))
    inside, signal = slice(span.first, span.last + 1), rng.choice(signals)
    at = rng.randrange(len(old))
    position = rng.choice([None, Position(Span(at, at)), Position(Span(at, at), after=True)])
    neighbour = [len(old) - 1 if position is None else at]

    def codes(columns):
        return [code for code, _signals, _blocks in columns if code != "pass"]

    def own(chart):
        return [(each.code, each.actions) for each in chart.columns if each.code != "pass"]

    match rng.choice(["raise", "raise", "lower", "insert", "delete", "move", "wrap", "unwrap"]):
        case "raise":
            arguments = (("names", '"a # b"'),) if signal.verb == "present" else ()
            expected = list(old)
            for index in span.columns:
                code, raised, blocks = old[index]
                if chart.columns[index].takes_clocks and signal not in dict(raised):
                    expected[index] = code, raised | {(signal, arguments)}, blocks
            text = editing.raise_signal(chart, span, signal, arguments)
            return text, span.columns, lambda new: picture(new) == expected
        case "lower":
            signal = rng.choice(list(chart.signals) or signals)

            def others(columns):
                return [(a, {each for each in b if each[0] != signal}, c) for a, b, c in columns]

            def is_lowered(new):
                gone = not any(column.raised_by(signal) for column in new.columns[inside])
                return gone and others(picture(new)) == others(old)

            return editing.lower_signal(chart, span, signal), span.columns, is_lowered
        case "insert":
            index = editing.insertion_index(chart, position)

            def is_inserted(new):
                rest = picture(new)
                return rest.pop(index)[0] == "idle(77)" and rest in (old, old[:index] + old[index + 1 :])

            return editing.insert(chart, position, "idle(77)"), neighbour, is_inserted
        case "delete":
            kept = [each for each in old[: span.first] + old[span.last + 1 :] if each[0] != "pass"]
            text = editing.delete(chart, span)
            return text, span.columns, lambda new: [c for c in picture(new) if c[0] != "pass"] == kept
        case "move":
            index = editing.insertion_index(chart, position)
            order = sorted(range(len(old)), key=lambda i: index - 0.5 if i in span.columns else i)
            expected = codes(old[i] for i in order)

            def is_moved(new):
                same = Counter(each[1] for each in own(new)) == Counter(each[1] for each in own(chart))
                return same and codes(picture(new)) == expected

            return editing.move(chart, span, position), [*span.columns, *neighbour], is_moved
        case "unwrap" if loops := [block for block in chart.blocks if block.kind == "loop"]:
            span = chart.span_of(loop := rng.choice(loops))
            expected = [
                Counter(blocks) - Counter([joined_lines(loop.code)] * (i in span.columns))
                for i, (*_, blocks) in enumerate(old)
            ]
            text = editing.unwrap(chart, span)
        case _:
            header = "for k in range(2):"
            expected = [
                Counter(blocks) + Counter([header] * (i in span.columns))
                for i, (*_, blocks) in enumerate(old)
            ]
            text = editing.wrap(chart, span, header)

    def has_blocks(new):
        drawn = picture(new)
        return [each[:2] for each in drawn] == [each[:2] for each in old] and [
            Counter(each[2]) for each in drawn
        ] == expected

    return text, span.columns, has_blocks


def untouched_lines(chart, columns):
    """The lines outside the touched columns and the blocks around them, and outside the comments above."""
    lines, touched = chart.text.split("\n"), set()
    for index in columns:
        column = chart.columns[index]
        for each in (column, *column.ancestors()):
            moves_body = each.kind == "with" or all(i in columns for i in (each.first, each.last))
            last = each.end_line if moves_body else each.source.last_line
            touched.update(range(each.line, last + 1))
    return [line for n, line in enumerate(lines, 1) if n not in touched and line.strip()[:1] not in "#"]


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_draw_the_intended_chart_and_leave_the_rest_of_the_text(seed):
    rng, made, refusals = random.Random(seed), 0, set()
    for project in [*projects(), *[tiny(MESSY)] * 12]:
        signals = [
            s for s in signals_of(project, project.nodes) if s.target or s.verb in "present reset hold"
        ]
        for name in procedure_headers(project.program) if signals else ():
            chart = read_chart(project, name)
            for _edit in range(6):
                if not chart.columns:
                    chart = read_chart(project, name, editing.insert(chart, None, "idle()"))
                try:
                    text, columns, is_intended = random_edit(rng, chart, signals)
                except ap.ProgramError as error:
                    refusals.add(error.message.split(".")[0])
                    continue
                ast.parse(text)
                new = read_chart(project, name, text)
                assert new.error_line is None, text
                assert is_intended(new), (chart.text, text)
                assert Counter(comments(text)) == Counter(comments(chart.text)), text
                remaining = iter(text.split("\n"))
                assert all(line in remaining for line in untouched_lines(chart, columns)), (chart.text, text)
                assert ("two\n  # lines" in text) == ("note = " + 3 * chr(34) in text)
                chart, made = new, made + 1
    assert made > 600
    assert refusals <= {"These columns cross the edge of a block", "This block has several branches"}


def test_a_recording_becomes_a_procedure_with_parameters():
    project = tiny(
        "def taught():\n    present(CU, \"round\")  # cue\n    learn(AF, label='round')\n    reset(AF)\n"
    )
    chart = read_chart(project, "taught")
    assert refactoring.make_parameter(chart, "round", "name") == (
        "def taught(name='round'):\n    present(CU, name)  # cue\n    learn(AF, label=name)\n    reset(AF)\n"
    )
    project.program = refactoring.wrap_in_loop(chart, Span(0, 2), "name", "names", "round")
    sim = ap.Simulation(project)
    sim.run("taught", ["a", "b"])
    sim.run("taught")
    assert sim.clock == 9
    for taken in ("AF", "for", "2x"):
        with pytest.raises(ap.ProgramError, match=taken):
            refactoring.add_parameter(chart, taken)
    assert "*rest,  # the header's comment\n          x, **options):" in refactoring.add_parameter(
        read_chart(tiny(MESSY), "messy"), "x"
    )
    assert "def tabbed(x=None):" in refactoring.add_parameter(read_chart(tiny(MESSY), "tabbed"), "x")


@pytest.mark.parametrize(
    ("typed", "codes"),
    [
        ("round, leather outside", ['"round"', '"leather outside"']),
        ('name, "name", *rest', ["name", '"name"', "*rest"]),
        ("t-shirt, it's, C#, 007, 1.5, -2", ['"t-shirt"', '"it\'s"', '"C#"', '"007"', "1.5", "-2"]),
        ('rest[0], "a, b", мяч, None', ["rest[0]", '"a, b"', '"мяч"', '"None"']),
        ("*sorted(rest, key=lambda n: n[1])", ["*sorted(rest, key=lambda n: n[1])"]),
    ],
)
def test_typed_words_are_names_unless_they_are_variables(typed, codes):
    variables = ("name", "rest")
    arguments = from_typed(PRESENT, {"names": typed}, variables)
    assert [code for _parameter, code in arguments] == codes
    assert from_typed(PRESENT, {"names": to_typed(arguments, "names", variables)}, variables) == arguments


def test_a_syntax_error_blocks_edits_of_its_own_procedure_only():
    project = tiny("def broken():\n    reset(AF)\n    present(CU,\n\ndef fine():\n    idle()\n")
    with pytest.raises(ap.ProgramError, match="Line 3"):
        editing.raise_signal(read_chart(project, "broken"), Span(0, 0), LEARN)
    assert editing.raise_signal(read_chart(project, "fine"), Span(0, 0), LEARN).endswith("    learn(AF)\n")


def test_a_long_program_is_parsed_in_pieces_to_the_same_tree():
    body = "".join(
        f"        x = ({n},\n  'a')  # {n}\n        if x: pass\n        else: x = 1\n" for n in range(300)
    )
    text = f"{MESSY * 20}def long():  # a\n    idle()\n    for i in y:\n{body}"
    text += f"    if y:\n{body}    else:\n{body}{MESSY}"
    assert ast.dump(parse(text), include_attributes=True) == ast.dump(
        ast.parse(text), include_attributes=True
    )
    with pytest.raises(ap.ProgramError, match="unindent") as caught:
        parse(text.replace("        x = (299", "      x = (299", 1))
    assert caught.value.line == text[: text.index("x = (299")].count("\n") + 1


def test_renaming_a_procedure_renames_its_calls_and_nothing_else():
    project = ap.Project()
    project.program = (
        'def step(n):\n    step(n - 1)\n\ndef main(step=1):\n    print("step(", step)  # step()\n'
    )
    project.program += "\ndef other():\n    step(2)\n"
    chart = read_chart(project, "step")
    expected = project.program.replace("step(n", "шаг(n").replace("step(2", "шаг(2")
    assert refactoring.replace_header(chart, "def шаг(n):") == expected
    with pytest.raises(ap.Error, match="already in use"):
        refactoring.replace_header(chart, "def other(n):")


@pytest.mark.parametrize(("span", "held"), [(Span(2, 3), [1, 2, 3]), (Span(0, 1), [0, 1, 2])])
def test_keeping_a_signal_on_extends_a_with_block_that_the_columns_overlap(span, held):
    project = tiny(
        "def main():\n    idle()\n    with hold(AF):\n        reset(BF)\n        learn(AF)\n    idle()\n"
    )
    hold = ControlSignal("hold", "AF")
    chart = read_chart(project, "main", editing.keep_signal_on(read_chart(project, "main"), span, hold))
    assert [column.first for column in chart.columns if column.raised_by(hold)] == held
    assert len(chart.blocks) == 1


def test_a_new_loop_cannot_reuse_the_variable_of_a_loop_inside_it():
    project = tiny('def main(rest):\n    idle()\n    for name in rest:\n        present(CU, name, "a")\n')
    chart = read_chart(project, "main")
    with pytest.raises(ap.ProgramError, match="already in use"):
        refactoring.wrap_in_loop(chart, Span(0, 1), "name", "names", "a")
    assert refactoring.wrap_in_loop(chart, Span(0, 0), "name", "rest").count("for name in rest:") == 2


@pytest.mark.parametrize("name", ["count", "len", "print", "next"])
def test_a_new_procedure_cannot_hide_a_function_that_the_program_calls(name):
    project = tiny('def main():\n    print(count(AF), len("a"), next(iter([1])))\n')
    with pytest.raises(ap.ProgramError, match="already in use"):
        refactoring.add_procedure(project, name)
