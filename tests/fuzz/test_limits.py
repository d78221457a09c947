"""The page of limits is true, and files past them are refused within 2 GB and 10 s of processor time."""

import io
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
import xlsxwriter

from apstudio.formats.cells import sheets
from apstudio.formats.projects import toml_text

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"

CONSTANTS = {
    "Project: Bytes of the file": "formats.projects.storage:MAX_BYTES",
    "Project: Values": "formats.projects.toml_text:MAX_VALUES",
    "Project: Digits": "formats.projects.toml_text:MAX_DIGITS",
    "Project: Backslashes": "formats.projects.toml_text:MAX_BACKSLASHES",
    "Project: Nodes": "model.diagram:MAX_NODES",
    "Project: Links": "model.diagram:MAX_LINKS",
    "Project: Neurons": "model.elements:MAX_NEURONS",
    "Project: Characters": "model.scopes:MAX_CHARACTERS",
    "Project: Nesting": "formats.projects.toml_text:MAX_DEPTH",
    "Project: Bytes that": "model.memory_limits:MAX_FOOTPRINT",
    "Learned state: Bytes": "formats.projects.state_file:MAX_BYTES",
    "Learned state: Bytes of its manifest": "formats.projects.state_file:MAX_MANIFEST_BYTES",
    "Imported file: Bytes": "formats.cells.sheets:MAX_BYTES",
    "Imported file: Bytes of a workbook": "formats.cells.workbook:MAX_UNPACKED",
    "Imported file: Cells": "formats.cells.sheets:MAX_CELLS",
    "Imported file: Maps": "networks.maps.files.context:MAX_MAPS",
    "Cognitive map: Concepts": "networks.maps.links:MAX_CONCEPTS",
    "Cognitive map: Size": "networks.maps.links:MAX_MAGNITUDE",
    "Hopfield net, BAM: Patterns": "networks.memories.pattern_matrix:MAX_VALUES",
    "Hopfield net, BAM: Weights": "networks.memories.builtins:MAX_WEIGHTS",
    "Formal net: Parts": "networks.formal.net:MAX_PARTS",
    "Formal net: Fibres": "networks.formal.net:MAX_FIBRES",
    "Formal net: Tiers": "networks.formal.parts:MAX_TIERS",
    "Formal net: Characters": "networks.formal.parts:MAX_NAME_LENGTH",
    "Formal net: Size": "networks.formal.parts:MAX_MAGNITUDE",
    "Formal diagrams: Letters": "networks.formal.diagrams.limits:MAX_LETTERS",
    "Formal diagrams: Letters of a word, for": "networks.formal.diagrams.limits:MAX_LETTERS_OF_CYCLES",
    "Formal diagrams: Clocks": "networks.formal.diagrams.limits:MAX_TIME",
    "Formal diagrams: Cells at": "networks.formal.diagrams.limits:MAX_CELLS",
    "Formal diagrams: Words": "networks.formal.diagrams.limits:MAX_STEPS",
    "Formal diagrams: Neurons": "networks.formal.diagrams.limits:MAX_NEURONS_TOGETHER",
    "Formal diagrams: States": "networks.formal.diagrams.whole_net:_MAX_VALUES",
    "Formal diagrams: Cells of": "networks.formal.diagrams.svg:MAX_DRAWN_CELLS",
    "Program: Nesting of its text": "program.lowering.parser:MAX_SYNTAX_DEPTH",
    "Program: Steps": "program.library.limits:MAX_STEPS",
    "Program: Calls": "program.library.limits:MAX_CALL_DEPTH",
    "Program: Items of a list": "program.library.limits:MAX_ITEMS",
    "Program: Characters of a text": "program.library.limits:MAX_TEXT",
    "Program: Digits": "program.library.limits:MAX_DIGITS",
    "Program: Size of the numbers": "program.library.limits:MAX_RANGE_BOUND",
    "Program: Width": "program.library.conversions:MAX_FIELD_WIDTH",
    "Program: Nesting of a value": "program.library.limits:MAX_VALUE_DEPTH",
    "Program: Items, with all nested": "program.library.limits:MAX_VALUE_CELLS",
    "Program: Items in all": "program.library.limits:MAX_CELLS",
    "Program: Items handled": "program.library.limits:MAX_CELLS_AT_ONCE",
    "Program: Seconds": "program.library.limits:MAX_STEP_SECONDS",
    "Program: Characters printed": "program.library.limits:MAX_PRINTED",
    "Program: Points": "program.builtins.queries:MAX_POINTS",
    "Program: Clocks of one `settle`": "program.builtins.clocks:MAX_SETTLING_CLOCKS",
    "Program: Clocks of one `idle`": "model.actions:MAX_CLOCKS",
}

# One thread, since each of OpenBLAS's reserves address space, and a computer may have many cores.
CAPPED = """
import os, resource
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
from apstudio.cli import main
main()
"""


def test_the_page_agrees_with_the_constants():
    rows = re.findall(r"^\| (.+?) \| (.+) \| ([\d,]+) \|$", PAGE.read_text("utf-8"), re.MULTILINE)
    for (owner, what, stated), (start, constant) in zip(rows, CONSTANTS.items(), strict=True):
        assert f"{owner}: {what}".startswith(start)
        assert int(stated.replace(",", "")) == resolve_name(f"apstudio.{constant}"), start


def nodes(count, kind, options=""):
    return "".join(f'[nodes.N{number}]\nkind = "{kind}"\n{options}\n' for number in range(count))


def names(count):
    return str([f"c{number}" for number in range(count)])


def far_cell():
    with xlsxwriter.Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    return packed.getvalue()


def inflating():
    archive = ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("xl/workbook.xml", "w") as member:
        member.writelines([bytes(10**6)] * 301)
    return packed.getvalue()


PROJECTS = {
    "nodes": (lambda: nodes(20_001, "buffer"), "at most 20,000 nodes"),
    "keys": (lambda: "".join(f"k{number}=1\n" for number in range(6_000_000)), "5,500,000 values"),
    "headers": (lambda: "".join(f"[k{number}]\n" for number in range(2_000_000)), "5,500,000 values"),
    "values": (lambda: "title = [" + "1," * 30_000_000 + "]", "5,500,000 values"),
    "empty lists": (lambda: "title = [" + "[]," * 20_000_000 + "]", "5,500,000 values"),
    "escapes": (lambda: 'program = "' + '\\"' * 30_000_000 + '"', "10,000,000 backslashes"),
    "digits": (lambda: "seed = 1." + "1" * 30_000_000, "Line 2 has a number of more than 4,000"),
    "neurons": (lambda: "neurons = 1000001", "to 1,000,000"),
    "synapses": (lambda: "neurons = 1000000\n" + nodes(1, "associative", 'synapses = "counting"'), "GB"),
    "concepts": (lambda: nodes(1, "map", f"map.concepts = {names(10_001)}"), "10,000 concepts"),
    "scenario": (lambda: nodes(1, "map", 'map.scenarios = [{name = "a", clamp = "b"}]'), "levels by concept"),
    "parts": (lambda: nodes(1, "formal", f"net.neurons = {names(5_001)}"), "5,000 parts"),
    "brackets": (lambda: "title = " + "[" * 100_000, "nested too deeply"),
    "dots": (lambda: "a." * 100_000 + "a = 1", "nested too deeply"),
    "dashes": (lambda: "-." * 100_000, "nested too deeply"),
    "dots in braces": (lambda: "title = " + ("{" + "a." * 90 + "a = ") * 40 + "1" + "}" * 40, "too deeply"),
    "wide fields": (lambda: "neurons = 1000000\n" + nodes(5_000, "buffer"), "250 MB"),
    "wide coders": (lambda: "neurons = 1000000\n" + nodes(2_000, "number"), "250 MB"),
    "wide memories": (lambda: nodes(1_000, "hopfield", "neurons = 1000000"), "250 MB"),
    "program": (lambda: "program = '''" + "x = 1\n" * 100_000 + "'''", "too long"),
}
IMPORTS = {
    "cells": (lambda: (b"," * 999 + b"\n") * 5_201, "5,200,000 cells"),
    "far cell": (far_cell, "5,200,000 cells"),
    "unpacked": (inflating, "300 MB"),
    "concepts": (lambda: b"from,to,weight\n" + b"".join(b"a,c%d,1\n" % n for n in range(10_001)), "10,000"),
}

capped = pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap on memory")


def refusal(*words):
    done = subprocess.run([sys.executable, "-c", CAPPED, *words], capture_output=True, encoding="utf-8")
    assert done.returncode == 2, done.stderr
    assert str(words[-1]) in done.stderr
    return done.stderr


def test_the_limit_on_values_leaves_room_for_the_largest_import():
    assert toml_text.MAX_VALUES > sheets.MAX_CELLS * 1.05


@capped
@pytest.mark.parametrize(("text", "message"), PROJECTS.values(), ids=PROJECTS)
def test_a_project_past_a_limit(tmp_path, text, message):
    (tmp_path / "a.aps").write_text("format = 1\n" + text())
    assert message in refusal("check", tmp_path / "a.aps")


@capped
@pytest.mark.parametrize(("content", "message"), IMPORTS.values(), ids=IMPORTS)
def test_an_import_past_a_limit(tmp_path, content, message):
    (tmp_path / "a.xlsx").write_bytes(content())
    assert message in refusal("map", "show", tmp_path / "a.xlsx")


@capped
@pytest.mark.parametrize(("command", "message"), [(["check"], "200 MB"), (["map", "show"], "120 MB")])
def test_a_file_larger_than_the_memory(tmp_path, command, message):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(3 * 2**30)
    assert message in refusal(*command, tmp_path / "huge")
