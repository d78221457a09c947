import apstudio as ap


def choose(bench, node):
    menu = bench.plots.toolbar.nodes_menu
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == node).trigger()
    bench.settle()


def test_an_empty_project_says_what_to_do_until_a_field_is_drawn(open_bench):
    bench = open_bench(ap.Project())
    assert bench.plots.placeholder.isVisible()
    assert "palette" in bench.plots.placeholder.text()
    bench.project.add("AF", "associative")
    bench.edited()
    assert bench.lanes() == ["AF"]
    assert not bench.plots.placeholder.isVisible()
    assert "Step" in bench.plots.toolbar.hover_label.text()


def test_new_fields_appear_up_to_four(bench):
    for number in range(5):
        bench.project.add(f"BF{number}", "buffer")
        bench.edited()
    assert bench.lanes() == ["DF", "BF0", "BF1", "BF2"]


def test_a_renamed_node_keeps_its_lane_and_a_deleted_one_returns_with_undo(bench):
    bench.plots.show_node("CU")
    bench.project.rename("CU", "Eye")
    bench.edited()
    assert bench.lanes() == ["Eye", "DF"]
    with bench.project.transaction() as changes:
        bench.project.remove("Eye")
    bench.edited()
    assert bench.lanes() == ["DF"]
    bench.project.revert(changes)
    bench.edited()
    bench.take([ap.present("Eye", "round")])
    assert bench.ink("Eye", "round", bench.runner.snapshot.clock).min() > 0.95


def test_a_node_taken_out_in_the_menu_stays_out(bench):
    choose(bench, "DF")
    bench.edited()
    assert bench.plots.request.rasters == ()
    assert "Nodes" in bench.plots.placeholder.text()
    choose(bench, "CU")
    assert bench.lanes() == ["CU"]


def test_lanes_that_do_not_fit_scroll_and_the_ruler_stays_under_them(bench):
    for number in range(15):
        bench.project.add(f"BF{number}", "buffer")
    bench.edited()
    for number in range(15):
        bench.plots.show_node(f"BF{number}")
    bench.settle()
    first, last = bench.plots.lanes[0], bench.plots.lanes[-1]
    assert first.margin.visibleRegion().isEmpty()
    assert last.margin.visibleRegion().boundingRect().height() == last.height()
    assert bench.plots.ruler.width() == last.plot.width()
