import pytest

import apstudio as ap
from apstudio.runtime.raster import RasterRequest
from apstudio.simulation.live import snapshot
from apstudio.simulation.live.snapshot import TraceRequest
from tests.structures import coder_and_field


@pytest.mark.parametrize(
    ("clocks", "seconds", "running", "names"),
    [
        (10, 0.1, True, ["first", None]),
        (10, 0.3, True, ["second", None]),
        (10, 0.1, False, ["second", None]),
        (5, 0.1, True, ["first", "second", None]),
    ],
)
def test_bands_are_held_only_briefly_while_whole_views_race_past(
    monkeypatch, clocks, seconds, running, names
):
    sim, tracer = ap.Simulation(coder_and_field()), snapshot.SnapshotBuilder()

    def raster_after(name, clocks, now, running):
        monkeypatch.setattr(snapshot, "monotonic", lambda: now)
        sim.tick(ap.present("CU", name), clocks=clocks)
        return tracer.trace(sim, TraceRequest((RasterRequest("CU"),), clocks=10), running).rasters[0]

    raster_after("first", 10, 100, True)
    bands = raster_after("second", clocks, 100 + seconds, running).bands
    assert [band.name for band in bands] == names
    assert sum(band.overlap[-1] * len(band.neurons) for band in bands) >= 127.9
