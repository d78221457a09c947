import pytest
from PySide6.QtWidgets import QDoubleSpinBox, QLabel, QLineEdit, QSpinBox

import apstudio as ap
from apstudio.panels.next_clock.action_rows import ActionRow, parse_names
from apstudio.panels.next_clock.panel import MAX_ROWS
from apstudio.text_utils import join_items
from tests.canvas.hand import gate_point


def test_signals_last_one_clock_and_come_again(tiny):
    tiny.type(tiny.find(QLineEdit, "CU", "names"), "big, blue")
    assert {name for name, share in tiny.press("run.step").activity["CU"].best_matches} == {"big", "blue"}
    assert tiny.press("run.step").activity["CU"].count == 0
    tiny.press("run.again")
    assert tiny.find(QLineEdit, "CU", "names").text() == "big, blue"
    assert tiny.press("run.step").activity["CU"].count > 32
    assert [chip.text() for chip in tiny.chips("CU")][:2] == ["big", "blue"]


@pytest.mark.parametrize(("manner", "count", "share"), [("In part", 8, 0.25), ("With noise", 32, 0.75)])
def test_a_name_is_presented_in_part_or_with_noise(tiny, manner, count, share):
    tiny.choose(manner, "CU", "manner")
    tiny.pick("CU", "red")
    tiny.type(tiny.find(QSpinBox, "CU", "percent"), "25")
    coder = tiny.press("run.step").activity["CU"]
    assert (coder.count, coder.best_matches[0]) == (count, ("red", pytest.approx(share, abs=0.04)))


def test_a_click_on_a_gate_opens_the_link_for_one_clock(tiny):
    link = tiny.document.project.links[1]
    tiny.teach()
    tiny.click(tiny.canvas.viewport(), gate_point(tiny.canvas, link.serial))
    snapshot = tiny.press("run.step")
    assert link.serial in snapshot.open_links
    assert snapshot.activity["BF"].count == 32
    assert link.serial not in tiny.press("run.step").open_links


def test_ticks_hold_normalize_and_reset(tiny):
    tiny.pick("CU", "round")
    tiny.press("run.step")
    tiny.pick("CU", "red")
    tiny.tick("AF", "hold")
    assert tiny.press("run.step").activity["AF"].count > 55
    tiny.tick(f"link {tiny.document.project.links[1].serial}")
    tiny.tick("BF", "normalize")
    assert tiny.press("run.step").activity["BF"].count == 32
    tiny.tick("BF", "reset")
    assert tiny.press("run.step").activity["BF"].count == 0


def test_teach_takes_the_label_once(tiny):
    tiny.tick("AF", "learn")
    tiny.type(tiny.find(QLineEdit, "AF", "label"), "ball")
    snapshot = tiny.teach()
    assert (snapshot.clock, snapshot.learned, snapshot.warnings) == (2, {"AF"}, ())
    assert ("ball", 1) in snapshot.activity["AF"].best_matches
    tiny.tick("AF", "learn")
    assert tiny.find(QLineEdit, "AF", "label").text() == ""


def test_teach_takes_a_list_of_names_one_by_one(tiny):
    tiny.type(tiny.find(QLineEdit, "CU", "names"), "round, red, sweet")
    snapshot = tiny.press("run.teach")
    assert (snapshot.clock, snapshot.warnings, snapshot.activity["AF"].count) == (6, (), 32)
    for name in ("round", "red", "sweet"):
        tiny.run.step_by_hand([ap.reset("AF")], [ap.present("CU", name, part=0.5)])
        assert tiny.press("run.step").activity["AF"].best_matches[0] == (name, 1)


def test_teach_gives_no_label_to_several_names(tiny):
    tiny.type(tiny.find(QLineEdit, "CU", "names"), "round, red")
    tiny.tick("AF", "learn")
    tiny.type(tiny.find(QLineEdit, "AF", "label"), "ball")
    assert tiny.press("run.teach").clock == 0
    assert "one assembly" in tiny.find(QLabel, "next_clock", "refusal").text()


def test_negative_reinforcement_unlearns(tiny):
    tiny.teach()
    assert tiny.press("run.step").activity["AF"].count == 32
    tiny.tick("AF", "learn")
    tiny.type(tiny.find(QDoubleSpinBox, "AF", "reinforcement"), "-1")
    assert tiny.press("run.step").activity["AF"].count == 0


def test_teach_says_why_it_cannot(tiny):
    def refusal():
        clock = tiny.run.snapshot.clock
        assert tiny.press("run.teach").clock == clock
        return tiny.find(QLabel, "next_clock", "refusal").text()

    gate = f"link {tiny.document.project.links[1].serial}"
    assert "nothing to teach" in refusal()
    tiny.tick(gate)
    assert "reach no field" in refusal()
    tiny.pick("CU", "round")
    tiny.tick("AF", "reset")
    assert "told to reset" in refusal()
    tiny.tick("AF", "reset")
    tiny.press("run.step")
    tiny.tick(gate)
    assert "only “BF”" in refusal()


@pytest.mark.parametrize(("keep", "count"), [(False, 0), (True, 32)])
def test_signals_repeat_in_a_run_only_if_kept(tiny, keep, count):
    tiny.full_speed()
    if keep:
        tiny.tick("keep")
    tiny.pick("CU", "round")
    snapshot = tiny.press("run.some")
    assert (snapshot.clock, snapshot.activity["CU"].count) == (10, count)


def test_armed_signals_follow_renaming_and_deleting(tiny):
    tiny.pick("CU", "round")
    tiny.tick("BF", "reset")
    tiny.tick(f"link {tiny.document.project.links[1].serial}")
    tiny.select("CU")
    tiny.enter("id", "Eye")
    tiny.select("BF")
    tiny.keys("Del")
    assert tiny.press("run.step").activity["Eye"].count == 32
    assert tiny.output == ""


def test_clear_keeps_learning_and_forget_asks(tiny):
    tiny.teach()
    snapshot = tiny.press("run.clear")
    assert (snapshot.activity["AF"].count, snapshot.learned) == (0, {"AF"})
    tiny.answers = ["Cancel"]
    assert tiny.press("run.forget").learned == {"AF"}
    tiny.answers = ["Discard"]
    snapshot = tiny.press("run.forget")
    assert (snapshot.clock, snapshot.learned) == (0, frozenset())


def test_an_edit_asks_before_it_loses_unsaved_teaching(tiny):
    tiny.teach()
    tiny.answers = ["Cancel"]
    tiny.enter("seed", "2")
    assert "AF" in tiny.asked[0]
    assert (tiny.document.project.seed, tiny.find(QLineEdit, "seed").text()) == (1, "1")
    assert tiny.wait().learned == {"AF"}
    tiny.press("file.save")
    tiny.enter("seed", "2")
    assert (tiny.document.project.seed, tiny.wait().learned) == (2, frozenset())


def test_a_large_structure_has_no_beginners_hint_and_few_rows_among_them_the_selected(user, tmp_path):
    project = ap.Project(neurons=64, assembly=4)
    for number in range(200):
        project.add(f"F{number}", "buffer", at=(number % 20 * 250, number // 20 * 150))
    ap.save(project, tmp_path / "large.aps")
    user.open(tmp_path / "large.aps")
    user.find(ActionRow, "F0")
    assert sum(row.isVisible() for row in user.window.findChildren(ActionRow)) == MAX_ROWS
    assert "Select a node" in user.hint
    user.canvas.reveal(node="F150")
    user.tick("F150", "reset")
    assert "Press Step" in user.hint
    assert user.press("run.step").activity["F150"].verbs == ("reset",)


def test_names_with_commas_and_quotes_survive_the_box():
    names = ("a, b", 'say "x"', "круглый")
    assert parse_names(join_items(names)) == names
    assert parse_names(" a ,, b,a") == ("a", "b")


@pytest.mark.parametrize(
    ("lowest", "highest", "samples"),
    [
        (-99.9, 150, ["-49.92", "0.06", "50.04", "100.02"]),
        (1_000_000, 1_000_005, ["1000001", "1000002", "1000003", "1000004"]),
        (1e9, 1e9 + 1e-6, ["1000000000"]),
    ],
)
def test_a_number_coder_offers_numbers_that_differ(user, lowest, highest, samples):
    project = ap.Project(neurons=1024, assembly=32)
    project.add("NC", "number", lowest=lowest, highest=highest)
    user.document.open(project)
    assert [chip.text() for chip in user.chips("NC") if chip.isCheckable()] == samples
    user.type(user.find(QLineEdit, "NC", "names"), f"{lowest:.1f}")
    assert user.press("run.step").activity["NC"].count == 32
