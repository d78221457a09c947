import time

import pytest

import apstudio as ap
from apstudio.runtime import kernel_cache
from apstudio.runtime.raster import RasterRequest
from apstudio.simulation.live.simulation_thread import SimulationThread
from apstudio.simulation.live.snapshot import TraceRequest

TEACH_ROUND = [ap.present("FeatureCoder", "round")], [ap.learn("Features")]


@pytest.fixture
def football(football_path):
    return ap.load(football_path)


@pytest.fixture
def runner(football):
    runner = SimulationThread()
    runner.open(football)
    yield runner
    runner.close()


def wait_for(condition):
    while not condition():
        time.sleep(0.002)


def settled(runner):
    wait_for(lambda: not runner.busy)
    return runner.snapshot


def test_a_procedure_runs_to_its_end_and_says_so(runner):
    runner.start("main", clocks=None)
    seen = settled(runner)
    assert (seen.clock, seen.status, seen.procedure, seen.lines_printed) == (118, "paused", None, 2)
    assert [message.text for message in runner.take_messages()] == ["main finished at clock 118."]
    assert (seen.unsaved_learning, seen.unsaved_manual_nodes) == (True, frozenset())


def test_quick_steps_add_up_and_go_back_and_forth(runner):
    runner.set_speed(100)
    runner.start("main", clocks=1)
    for _ in range(4):
        runner.advance(1)
    ahead = settled(runner)
    runner.back(3)
    assert (settled(runner).clock, runner.snapshot.latest) == (2, 5)
    runner.advance(3)
    assert (settled(runner).clock, runner.snapshot.line, runner.snapshot.activity) == (
        5,
        ahead.line,
        ahead.activity,
    )


@pytest.mark.parametrize(
    "body", ["while True:\n        idle()", "idle(10**6)\n    idle(10**6)", "while True:\n        x = 1"]
)
def test_stop_always_works(runner, football, body):
    football.program = f"def main():\n    {body}\n"
    runner.edit(football)
    runner.start("main", clocks=None)
    wait_for(lambda: runner.snapshot.status == "running")
    runner.stop()
    assert (settled(runner).procedure, runner.take_messages()) == (None, [])


def test_an_error_is_a_message_and_takes_no_clock(runner, football):
    football.program = "def main():\n    learn(Featurs)\n"
    runner.edit(football)
    runner.start("main", clocks=None)
    assert settled(runner).clock == 0
    assert [(message.kind, message.line) for message in runner.take_messages()] == [("error", 2)]


def test_learning_outlives_an_invalid_structure_and_is_saved_from_it(runner, football, tmp_path):
    runner.tick_manually(*TEACH_ROUND)
    assert settled(runner).unsaved_manual_nodes == {"Features"}
    with football.transaction() as changes:
        football.link("Buffer", "Buffer", shift="cross")
        football.neurons = 16385
    runner.edit(football)
    runner.advance(1)
    assert (settled(runner).status, runner.snapshot.clock) == ("invalid", 2)
    runner.save(football, tmp_path / "odd.aps").result()
    runner.open(football, tmp_path / "odd.aps")
    football.revert(changes)
    runner.edit(football)
    assert (settled(runner).learned, runner.snapshot.unsaved_learning) == ({"Features"}, False)


def test_clearing_activity_and_forgetting_are_apart(runner):
    runner.tick_manually(*TEACH_ROUND)
    runner.clear_activity()
    assert (settled(runner).activity["Features"].count, runner.snapshot.learned) == (0, {"Features"})
    runner.forget_learning()
    assert (settled(runner).clock, runner.snapshot.learned) == (0, frozenset())


def test_a_raster_has_a_band_for_each_assembly_and_loses_no_spike(runner):
    runner.set_trace_request(TraceRequest((RasterRequest("Features", pinned=("flat",), rows=16),)))
    runner.tick_manually(
        *TEACH_ROUND, [ap.reset("Features")], [ap.present("FeatureCoder", "round", part=0.5)], []
    )
    runner.tick_manually([ap.reset("Features")], [ap.force("Features", [16383])])
    flat, round_, rest = settled(runner).trace.rasters[0].bands
    assert [flat.name, round_.name, rest.name] == ["flat", "round", None]
    assert round_.overlap.tolist() == [0, 1, 1, 0, 0.5, 1, 0, 0]
    assert (rest.spikes.shape, rest.spikes.sum(), rest.spikes[-1, -1]) == ((16, 8), 1, True)


def test_a_pinned_number_outside_the_coders_range_gets_an_empty_band(runner):
    project = ap.Project(neurons=4096, assembly=64)
    project.add("Heat", "number", lowest=0, highest=40)
    runner.open(project)
    runner.set_trace_request(TraceRequest((RasterRequest("Heat", pinned=("Heat=99",)),)))
    runner.tick_manually([ap.present("Heat", 20)])
    seen = settled(runner)
    assert (seen.clock, runner.take_messages()) == (1, [])
    pinned, presented, _rest = seen.trace.rasters[0].bands
    assert (pinned.name, pinned.overlap.tolist()) == ("Heat=99", [0, 0])
    assert (presented.name, presented.overlap.tolist()) == ("Heat=20", [0, 1])


def test_work_can_be_saved_during_the_first_compile(football, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(kernel_cache, "cache_folder", kernel_cache.cache_folder.__wrapped__)
    runner = SimulationThread()
    runner.open(football)
    runner.save(football, tmp_path / "early.aps").result()
    status = runner.snapshot.status
    runner.close()
    assert (status, ap.load(tmp_path / "early.aps").title) == ("compiling", football.title)


def test_saving_at_an_earlier_clock_keeps_what_was_saved_later(runner, football, tmp_path):
    runner.tick_manually(*TEACH_ROUND)
    runner.save(football, tmp_path / "run.aps").result()
    later = (tmp_path / "run.apstate").read_bytes()
    runner.seek(0)
    runner.save(football, tmp_path / "run.aps").result()
    assert (tmp_path / "run.old-1.apstate").read_bytes() == later
    assert "kept in “run.old-1.apstate”" in runner.take_messages()[0].text


def test_teaching_that_was_stepped_back_stays_unsaved(runner, football, tmp_path):
    runner.tick_manually(*TEACH_ROUND)
    runner.seek(0)
    runner.save(football, tmp_path / "run.aps").result()
    assert (settled(runner).unsaved_future_nodes, runner.snapshot.unsaved_learning) == ({"Features"}, True)


def test_recovered_learning_is_unsaved_and_spares_a_damaged_original(runner, football, tmp_path):
    runner.tick_manually(*TEACH_ROUND)
    runner.save(football, tmp_path / "copy.aps").result()
    ap.save(football, tmp_path / "own.aps")
    (tmp_path / "own.apstate").write_bytes(b"damaged")
    runner.open(football, tmp_path / "copy.aps")
    runner.mark_recovered(tmp_path / "own.aps")
    assert (settled(runner).unsaved_manual_nodes, runner.snapshot.unsaved_learning) == ({"Features"}, True)
    runner.save(football, tmp_path / "own.aps").result()
    assert (tmp_path / "own.old-1.apstate").read_bytes() == b"damaged"


def test_neither_a_step_nor_closing_waits_for_the_delayed_rebuild_of_a_large_project(
    runner, football, monkeypatch
):
    monkeypatch.setattr("apstudio.simulation.live.simulation_thread._REBUILD_DELAY_SECONDS", 10**5)
    for number in range(250):
        football.add(f"B{number}", "buffer")
    runner.edit(football)
    runner.tick_manually([ap.force("B249", range(5))])
    assert settled(runner).activity["B249"].count == 5
    runner.edit(football)
    runner.close()
