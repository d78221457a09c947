import numpy as np
import pytest

import apstudio as ap

QUIET = {"on_print": None, "on_warning": None}
NO_HOLD = "with hold(Objects):", "if True:"


@pytest.fixture
def project(football_path):
    return ap.load(football_path)


def edited(project, old, new):
    copy = project.copy()
    assert old in copy.program
    copy.program = copy.program.replace(old, new, 1)
    return copy


def run(project, *calls):
    sim = ap.Simulation(project, **QUIET)
    for call in calls or [("main",)]:
        sim.run(*call)
    return sim


def test_the_winner_and_a_loser_are_explained_by_the_cue(project):
    sim = run(project, ("teach",), ("gather", ["round", "leather outside"]), ("recognize",))
    cue = sim.active("Buffer")
    counts = {name: np.isin(cue, neurons).sum() for name, neurons in sim.assemblies("Objects")}
    clock, won = sim.clock, sim.explain_assembly("Objects")
    assert (won.name, won.won, won.overlaps, won.cue_size) == ("football", True, counts, len(cue))
    assert won.margin == counts["football"] - sorted(counts.values())[-2] > 0
    [source] = won.sources
    assert str(source.link) == "Buffer → Objects"
    assert [(str(each.link), each.assembly) for each in source.sources] == [
        ("Features → Buffer", "round"),
        ("Features → Buffer", "leather outside"),
    ]
    sim.tick(ap.reset("Objects"))
    lost = sim.explain_assembly("Objects", "orange", clock)
    assert (lost.won, lost.rival, lost.margin) == (False, "football", counts["orange"] - counts["football"])
    assert "“orange” lost to “football”" in str(lost)
    assert f"“football” last fired here in full at clock {clock}" in str(sim.explain_assembly("Objects"))
    assert sim.clock == clock + 1
    with pytest.raises(ap.ActionError, match="orange"):
        sim.explain_assembly("Objects", "ornge")


def test_a_shifted_cue_and_an_inhibited_favourite():
    project = ap.Project(neurons=4096, assembly=64)
    for node, kind in (("CU", "coder"), ("BF", "buffer"), ("AF", "associative")):
        project.add(node, kind)
    project.link("CU", "BF")
    project.link("BF", "AF", shift=5)
    sim = ap.Simulation(project, **QUIET)
    for name in ("a", "b"):
        sim.tick(ap.reset("BF"), ap.reset("AF"))
        sim.tick(ap.present("CU", name))
        sim.tick(ap.send("BF", "AF"))
        sim.tick(ap.learn("AF", label=name.upper()))
    sim.tick(ap.reset("BF"), ap.reset("AF"))
    sim.tick(ap.present("CU", "a", part=0.6))
    sim.tick(ap.present("CU", "b", part=0.3))
    sim.tick(ap.send("BF", "AF"))
    sim.tick(ap.suppress("AF", sim.assembly("AF", "A")))
    lost = sim.explain_assembly("AF", "A")
    assert (lost.winner, lost.margin > 0) == ("B", True)
    assert "suppress inhibited 64 of its neurons" in str(lost)
    first, second = lost.sources[0].sources
    assert (first.assembly, first.overlaps["A"]) == ("a", first.neurons)
    assert (second.assembly, second.overlaps["B"]) == ("b", second.neurons)


def test_every_clock_of_every_field_can_be_explained(project):
    sim = run(project)
    for clock in range(0, sim.clock + 1, 3):
        for node in project.nodes:
            answer = sim.explain_assembly(node.id, clock=clock)
            assert answer.causes or answer.cue_clock
            assert all(0 <= cause.clock <= clock for cause in answer.causes if cause.clock is not None)


@pytest.mark.parametrize(
    ("old", "new", "words", "line"),
    [
        ("        normalize(Buffer)\n", "", "not normalized", "learn(Objects, label=name)"),
        (*NO_HOLD, "fades while it is decoded", "inhibit(Buffer, Objects)"),
        ("    return best(field)", "    idle()\n    return best(field)", "fades", "inhibit(Buffer, Objects)"),
        ("        learn(Objects, label=name)\n", "", "has learned nothing", "settle(Objects)"),
    ],
)
def test_a_slip_is_reported_at_its_line_and_clock(project, old, new, words, line):
    sim = run(edited(project, old, new))
    warning = next(each for each in sim.warnings if words in each.message)
    assert warning.node == "Objects"
    assert sim.project.program.split("\n")[warning.line - 1].strip() == line
    sim.seek(warning.clock - 1)
    assert sim.line == warning.line


def test_asking_before_teaching_is_a_slip_unless_the_question_is_repeated(project):
    asking = '    name_of(["round"])\n'
    project.program += f"\ndef early():\n{asking}    teach()\n\ndef twice():\n    early()\n{asking}"
    assert [each.node for each in run(project, ("early",)).warnings] == ["Objects"]
    assert run(project, ("twice",)).warnings == []


def test_slips_by_hand_and_what_only_looks_like_them(project):
    sim = ap.Simulation(project, **QUIET)
    for name in ("round", "oval"):
        sim.tick(ap.present("FeatureCoder", name))
        sim.tick(ap.learn("Features"), ap.send("Features", "Buffer"))
    sim.tick(ap.send("Buffer", "Objects"))
    assert sim.warnings == []
    sim.idle(3)
    sim.tick(ap.send("Buffer", "Objects"))
    sim.tick(ap.learn("Objects"))
    assert [(each.clock, each.message[:12]) for each in sim.warnings] == [
        (6, "A cue reache"),
        (10, "“Objects” le"),
    ]
    # Inhibiting a winner that was not sent down asks for the next best, and is no decoding.
    sim = run(project, ("teach",), ("gather", ["round"]), ("recognize",))
    sim.tick(ap.inhibit("Buffer", "Objects"), clocks=3)
    assert sim.warnings == []


def test_the_first_departure_is_the_first_differing_clock(project):
    old = run(project)
    reference = ap.Reference(old)
    assert reference.compare(project) is None
    wrong = edited(project, *NO_HOLD)
    departure, new = reference.compare(wrong), run(wrong)
    assert reference.compare(new) == departure
    for clock in range(departure.clock + 1):
        old.seek(clock)
        new.seek(clock)
        differing = [n.id for n in project.nodes if list(old.active(n.id)) != list(new.active(n.id))]
        assert differing == (["Objects"] if clock == departure.clock else [])
    assert departure.node == "Objects"
    assert "Only the reference has hold(Objects)" in str(departure)


def test_a_reference_repeats_learning_calls_failures_and_manual_clocks(project):
    sim = run(project, ("teach",))
    project.link("Names", "Features")
    sim.edit(project)
    sim.run("name_of", ["oval"])
    with pytest.raises(ap.ProgramError):
        sim.run("gather", 5)
    sim.start("features_of", ["orange"])
    sim.proceed(4)
    sim.tick(ap.present("FeatureCoder", "flat"), ap.send("Names", "Buffer"), clocks=2)
    sim.proceed()
    sim.back(3)
    sim.idle(1200)
    sim.run("name_of", ["flat"])
    reference = ap.Reference(sim)
    project.rename("Buffer", "Mixer")
    assert reference.first > 0
    assert reference.compare(project) is None
    endless = edited(
        project,
        "    return take(Names)",
        "    while 'flat' in features:\n        idle()\n    return take(Names)",
    )
    assert reference.compare(endless).clock > sim.clock - 10
    failing = reference.compare(
        edited(project, "def name_of(features):", "def name_of(features):\n    assert 0")
    )
    assert (failing.clock, failing.nodes) == (reference.first, ())


def test_other_kinds_are_compared_too(football_path):
    project = ap.load(football_path.with_name("hopfield.aps"))
    reference = ap.Reference(run(project))
    assert reference.compare(project) is None
    project.seed += 1
    assert "values differ" in str(reference.compare(project))


def test_breakpoints_follow_edits_and_are_saved(project, tmp_path):
    project.set_breakpoints([9, 10])
    project.program = "# One more line.\n" + project.program
    ap.save(project, path := tmp_path / "a.aps")
    assert ap.load(path).breakpoints == (10, 11)
    path.write_text(path.read_text("utf-8").replace("[10, 11]", '["ten"]'), "utf-8")
    with pytest.raises(ap.FileError, match="line numbers"):
        ap.load(path)


def test_a_nearly_whole_assembly_counts_as_its_last_firing():
    project = ap.Project(neurons=4096, assembly=64)
    project.add("AF", "associative")
    sim = ap.Simulation(project, **QUIET)
    sim.tick(ap.force("AF", range(64)))
    sim.tick(ap.learn("AF", label="cat"))
    sim.tick(ap.reset("AF"))
    sim.tick(ap.force("AF", range(62)))
    sim.tick(ap.reset("AF"))
    assert "“cat” last fired here in full at clock 4" in str(sim.explain_assembly("AF", "cat"))
