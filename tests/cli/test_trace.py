import csv
import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from vcd.reader import TokenKind, tokenize

import apstudio as ap
from apstudio.formats import trace_file
from apstudio.formats.trace_file import write_trace
from apstudio.simulation.tracing import HistoryReader, proceed_with_trace

FOOTBALL = Path(__file__).parents[2] / "projects" / "football.aps"


@pytest.fixture(scope="module")
def football():
    sim = ap.Simulation(ap.load(FOOTBALL), on_print=None)
    sim.run()
    return sim


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def changes_in(path):
    """For each variable's full name, its values by the time at which they began."""
    scope, names, changes, time = [], {}, {}, 0
    with path.open("rb") as file:
        for kind, _span, data in tokenize(file):
            if kind is TokenKind.SCOPE:
                scope.append(data.ident)
            elif kind is TokenKind.UPSCOPE:
                scope.pop()
            elif kind is TokenKind.VAR:
                names[data.id_code] = ".".join((*scope, data.reference))
            elif kind is TokenKind.CHANGE_TIME:
                time = data
            elif kind.name.startswith("CHANGE_"):
                changes.setdefault(names[data.id_code], {})[time] = data.value
    return changes


def test_the_three_formats_hold_what_the_run_did(cli, tmp_path, football):
    for suffix in ("csv", "NPZ", "vcd"):
        done = cli("run", FOOTBALL, "--trace", tmp_path / f"t.{suffix}")
        assert (done.status, done.out) == (0, "".join(f"{line}\n" for line in football.output))
    rows, arrays, waves = (
        rows_of(tmp_path / "t.csv"),
        np.load(tmp_path / "t.NPZ"),
        changes_in(tmp_path / "t.vcd"),
    )
    assert [int(row["clock"]) for row in rows] == arrays["clock"].tolist() == list(range(119))
    for node in ("FeatureCoder", "Buffer", "Objects"):
        spikes = np.split(arrays[f"{node}.active"], arrays[f"{node}.count"].cumsum()[:-1])
        count = None
        for clock, row in enumerate(rows):
            football.seek(clock)
            assert (
                json.loads(row[f"{node}.active"]) == spikes[clock].tolist() == football.active(node).tolist()
            )
            best = [*arrays["names"], ""][arrays[f"{node}.best"][clock]]
            assert row[f"{node}.best"] == best == (football.best(node) or "")
            count = waves[f"nodes.{node}.count"].get(clock, count)
            assert int(row[f"{node}.count"]) == count == football.count(node)
    assert rows[1]["signals"] == "present(FeatureCoder): round"
    assert arrays["signal_names"][arrays["signals"][2]].tolist() == ["learn(Features)"]
    assert list(waves["signals.learn_Features"].items())[:3] == [(0, "0"), (2, "1"), (3, "0")]


def test_a_history_is_read_as_the_run_was_and_left_as_it_is(tmp_path, football):
    live = ap.Simulation(ap.load(FOOTBALL), on_print=None)
    live.start()
    proceed_with_trace(live, tmp_path / "live.csv")
    football.seek(40)
    revisions = football.state().revisions
    reader = HistoryReader(football)
    batches = iter(lambda: reader.next_batch(football), [])
    write_trace(tmp_path / "after.csv", reader.trace_data(frame for batch in batches for frame in batch))
    assert (tmp_path / "after.csv").read_bytes() == (tmp_path / "live.csv").read_bytes()
    assert (football.clock, football.latest, football.state().revisions) == (40, 118, revisions)


def test_a_run_longer_than_its_history_is_whole_and_stays_within_memory(tmp_path, project, monkeypatch):
    monkeypatch.setattr(trace_file, "_MAX_BYTES_WAITING", 2**16)
    program = "def main():\n    for i in range(1200):\n        present(CU, i % 5), force(AF, range(1000))"
    sim = ap.Simulation(ap.load(project(program)), history_bytes=2**17)
    sim.start()
    sim.proceed(10)
    tracemalloc.start()
    proceed_with_trace(sim, tmp_path / "t.npz")
    _now, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    arrays = np.load(tmp_path / "t.npz")
    assert sim.earliest > 400
    assert arrays["clock"].tolist() == list(range(10, 1201))
    assert arrays["signals"].sum(axis=1).min() == 2
    assert peak < arrays["AF.active"].nbytes / 2


def test_names_stay_text(cli, tmp_path, project):
    names = ["=1+1", " @x", 'a,"b"\nc', "круг $end"]
    path = project(f"def main():\n    for name in {names!r}:\n        present(CU, name)")
    cli("run", path, "--trace", tmp_path / "t.csv")
    assert [row["CU.best"] for row in rows_of(tmp_path / "t.csv")] == ["", "'=1+1", "' @x", *names[2:]]
    cli("run", path, "--trace", tmp_path / "t.vcd")
    assert "sкруг\\x20$end " in (tmp_path / "t.vcd").read_text("utf-8")


def test_other_kinds_give_their_numbers(cli, tmp_path):
    project = ap.Project(program='def main():\n    with clamp(Map, "a b", 1):\n        idle(3)')
    project.add("Map", "map", map=ap.CognitiveMap(["a b", "a-b"], [[0, -1], [0, 0]]))
    ap.save(project, tmp_path / "m.aps")
    for suffix in ("csv", "npz", "vcd"):
        assert cli("run", tmp_path / "m.aps", "--trace", tmp_path / f"t.{suffix}").status == 0
    arrays, waves = np.load(tmp_path / "t.npz"), changes_in(tmp_path / "t.vcd")
    assert (arrays["Map.names"].tolist(), arrays["Map.values"][-1].tolist()) == (["a b", "a-b"], [1, -1])
    assert float(rows_of(tmp_path / "t.csv")[-1]["Map[a-b]"]) == -1
    assert [*waves["nodes.Map.values.a_b_1"].values()][-1] == -1


def test_a_failed_run_leaves_its_trace(cli, tmp_path, project):
    path = project('def main():\n    present(CU, "a")\n    idle()\n    assert count(CU) == 5')
    assert cli("run", path, "--trace", tmp_path / "t.csv").status == 1
    assert [row["CU.count"] for row in rows_of(tmp_path / "t.csv")] == ["0", "32", "0"]


@pytest.mark.parametrize(
    ("name", "reason"), [("p.aps", ".csv, .npz or .vcd"), ("no/t.csv", "another folder")]
)
def test_a_bad_target_is_refused_before_the_run(cli, tmp_path, project, name, reason):
    path = project('def main():\n    print("ran")')
    done = cli("run", path, "--trace", tmp_path / name)
    assert (done.status, done.out, list(tmp_path.iterdir())) == (2, "", [path])
    assert reason in done.err


def test_an_interrupted_run_leaves_the_old_file(tmp_path, project):
    def interrupt(line):
        raise KeyboardInterrupt

    path = project("def main():\n    idle(5)\n    print()")
    (tmp_path / "t.csv").write_text("old")
    sim = ap.Simulation(ap.load(path), on_print=interrupt)
    sim.start()
    with pytest.raises(KeyboardInterrupt):
        proceed_with_trace(sim, tmp_path / "t.csv")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["p.aps", "t.csv"]
    assert (tmp_path / "t.csv").read_text() == "old"
