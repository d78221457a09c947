"""The work that a run skips: resting components, unread rows and unwritten synapses."""

import sys

import numpy as np
import psutil
import pytest

import apstudio as ap
from apstudio.model.tables import Table
from apstudio.networks.memories.attractor_memory import AttractorMemory

PATTERNS = {"a": [1, 1, 1, 1, -1, -1, -1, -1], "b": [1, -1, 1, -1, 1, -1, 1, -1]}


def hopfield_pair():
    project = ap.Project(neurons=256, assembly=8, program="def main():\n    return settle(H)\n")
    project.add("AF", "associative")
    for node in ("H", "Other"):
        project.add(node, "hopfield", neurons=8, patterns=PATTERNS)
    return project


def test_a_resting_component_is_not_stepped(monkeypatch):
    sim, stepped, step = ap.Simulation(hopfield_pair()), [], AttractorMemory.step
    for _clock in range(5):
        sim.tick()
    monkeypatch.setattr(
        AttractorMemory, "step", lambda self, *given: stepped.append(self.node.id) or step(self, *given)
    )
    sim.tick(ap.force("AF", [1, 2]))
    assert stepped == []
    sim.tick(ap.cue("H", "a", noise=0.125))
    assert sim.run() == "stable"
    assert sim.best("H") == "a"
    assert set(stepped) == {"H"}
    assert sim.run() == "stable"


def test_stepping_back_and_links_wake_a_component():
    project = hopfield_pair()
    project.link("H", "Other", open="always")
    sim = ap.Simulation(project)
    sim.tick(ap.cue("H", "b", noise=0.125))
    for _attempt in range(2):
        for _clock in range(9):
            sim.tick()
        assert (sim.overlap("H", "b"), sim.overlap("Other", "b")) == (1, 1)
        sim.seek(1)


TABLE_PROGRAM = """
def main():
    rows("t")[0]["size"] = -1
    rows("t")[:1][0].clear()
    rows("t").pop()["size"] = -1
    objects("t")[0][1].clear()
    objects("t").pop()[1].clear()
    total = sum(rows("t")[i]["size"] for i in range(len(rows("t"))))
    return total, objects("t")[0], objects("t")[-1:]
"""


def test_a_table_is_read_once_and_never_shared(monkeypatch):
    project, reads, records = ap.Project(program=TABLE_PROGRAM), [], Table.records
    monkeypatch.setattr(Table, "records", lambda table: reads.append(table) or records(table))
    sim = ap.Simulation(project)
    for count in (3000, 10):
        table = Table(("name", "size"), tuple((f"row {size}", str(size)) for size in range(count)))
        project.set_table("t", table)
        sim.edit(project)
        assert sim.run() == (sum(range(count)), table.objects()[0], table.objects()[-1:])
    assert len(reads) == 2
    assert sim.scheduler.interpreter.work < 10**5


@pytest.mark.skipif(sys.platform != "linux", reason="It is about Linux's huge pages.")
def test_nearly_empty_fields_take_little_memory(tmp_path):
    project, fields = ap.Project(), [f"F{number}" for number in range(20)]
    for field in fields:
        project.add(field, "associative")
    pattern, sim = np.arange(128) * 128, ap.Simulation(project)
    before = psutil.Process().memory_info().rss
    sim.tick(*(ap.force(field, pattern) for field in fields))
    sim.tick(*map(ap.learn, fields))
    ap.save(sim, tmp_path / "a.aps")
    loaded = ap.resume(tmp_path / "a.aps")
    assert psutil.Process().memory_info().rss - before < 10 * 2**25
    assert loaded.recall("F19", [pattern[:64]])[0].tolist() == pattern.tolist()
