"""The manual's examples run, and its references agree with the declarations."""

import re
import shlex
import shutil
import socket
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest
from typer.main import get_command

import apstudio as ap
from apstudio.cli import app
from apstudio.model.builtins import BUILTINS
from apstudio.model.kinds import KINDS
from apstudio.model.options import DataOption
from apstudio.program.compiler import list_procedures
from apstudio.program.library.methods import METHOD_NAMES
from apstudio.program.library.python_builtins import FUNCTIONS
from apstudio.program.lowering.calls import SPECIAL_FORMS

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
ANIMALS = "name,coat,home,food\notter,fur,river,fish\nowl,feathers,wood,mice\n"


def text(page):
    return (DOCS / page).read_text("utf-8")


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


class Reader:
    """Tries the blocks of one page in turn, in the working folder."""

    def __init__(self, cleanup):
        self._cleanup, self._variables = cleanup, {}
        with socket.create_server(("127.0.0.1", 0)) as server:
            self._port = str(server.getsockname()[1])

    def python(self, block):
        if re.search(r"^def (main|test_\w+)\(", block, re.MULTILINE):
            self._program(block)
        else:
            exec(block, self._variables)

    def toml(self, block):
        Path("block.aps").write_text(block if block.startswith("format") else f"format = 1\n{block}", "utf-8")
        project = ap.load("block.aps")
        assert [problem for problem in ap.validate(project) if problem.severity == "error"] == []
        sim = ap.Simulation(project)
        if project.program:
            sim.run()
        sim.tick()

    def sh(self, block):
        for line in block.splitlines():
            self._command(line)

    def console(self, block):
        line, _newline, shown = block.removeprefix("$ ").partition("\n")
        assert self._command(line) == shown

    def _program(self, block):
        project = ap.Project(program=block)
        project.add("CU1", "coder")
        project.add("AF1", "associative")
        project.link("CU1", "AF1")
        assert ap.validate(project) == []
        printed = []
        for procedure in list_procedures(block):
            ap.Simulation(project, on_print=printed.append).run(procedure.name)
        assert printed == re.findall(r"print\(.*# (.*)", block)

    def _command(self, line):
        match shlex.split(line.replace("8786", self._port), comments=True):
            case ["apstudio", *words]:
                done = subprocess.run(_module("apstudio", *words), capture_output=True, encoding="utf-8")
                assert done.returncode == 0, (line, done.stderr)
                return done.stdout
            case ["dask", "scheduler", *words]:
                self._serve("dask", "scheduler", "--port", self._port, *words)
            case ["dask", *words]:
                self._serve("dask", *words)
            case ["cp", source, target]:
                shutil.copy(source, target)
            # These would run the tests themselves, take minutes or change the checkout.
            case ["make", target]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text("utf-8")
            case [python, "-m", module, *_words] if python.endswith("python"):
                assert find_spec(module)
            case _:
                pytest.fail(f"No way to try {line!r}")
        return None

    def _serve(self, *words):
        server = psutil.Popen(_module(*words))

        def stop():
            for process in (server, *server.children(recursive=True)):
                process.kill()
            server.wait()

        self._cleanup.callback(stop)


def _module(*words):
    return [sys.executable, "-m", *words]


@pytest.fixture
def reader(tmp_path, monkeypatch):
    """In a folder with the examples, and with the files that the manual takes to be the reader's own."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "projects", "projects")
    Path("my-animals.csv").write_text(ANIMALS, "utf-8")
    shutil.copy("projects/fruit.csv", ".")
    ap.write_map(ap.CognitiveMap.from_links([("Rain", "Crops", 0.8)]), "experts.xlsx")
    with ExitStack() as cleanup:
        yield Reader(cleanup)


@each_page([page for page in PAGES if BLOCK.search(text(page))])
def test_the_examples_run(page, reader):
    for language, block in BLOCK.findall(text(page)):
        if language != "text":
            getattr(reader, language or "sh")(block)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page(PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", BLOCK.sub("", text(page))):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), (target, anchor)


def test_the_readme_lists_every_page():
    listed = re.findall(r"\| \[.*?\]\(docs/(.*?)\)", text(PAGES[0]))
    assert sorted(DOCS / name for name in listed) == PAGES[1:]


def test_one_command_redraws_every_picture(tmp_path):
    subprocess.run([sys.executable, DOCS / "redraw.py", tmp_path], check=True)
    shown = {name for page in PAGES for name in re.findall(r"images/([\w-]+\.\w+)", text(page))}
    for folder in (tmp_path, DOCS / "images"):
        assert {path.name for path in folder.iterdir()} == shown


def test_the_tables_of_words_are_the_declared_ones():
    lines = {line for page in PAGES for line in text(page).splitlines()}
    assert {f"| `{word.name}{word.signature}` | {word.help} |" for word in BUILTINS.values()} - lines == set()


def test_every_function_and_method_is_listed():
    assert {*FUNCTIONS, *SPECIAL_FORMS, *METHOD_NAMES} <= set(re.findall(r"`(\w+)`", text("language.md")))


@pytest.mark.parametrize("kind", KINDS.values(), ids=list(KINDS))
def test_the_options_of_a_kind_are_the_declared_ones(kind):
    cell = re.search(rf"^\| `{kind.name}` \|(.*?)\|", text("file-format.md"), re.MULTILINE)[1]
    stated = re.findall("`(.*?)`", cell)
    assert [each.split()[0] for each in stated] == [option.name for option in kind.options]
    defaults = {option.name: option.default for option in kind.options if not isinstance(option, DataOption)}
    assert tomllib.loads("\n".join(each for each in stated if "=" in each)) == defaults


def test_every_command_is_listed():
    listed = re.findall(r"^\| `apstudio (\w+)", text("command-line.md"), re.MULTILINE)
    assert {"open", *listed} == set(get_command(app).commands)
